package dev.calve.internal.decode;

import dev.calve.internal.schema.convert.BadRecord;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** Rows that were made of a run of records, any number of each. */
class RecordRows {
  /** The index of each row's record, in ascending order. */
  final int[] indexes;

  /** By the record's index. */
  final SortedMap<Integer, BadRecord> badRecords;

  RecordRows(int[] indexes, SortedMap<Integer, BadRecord> badRecords) {
    this.indexes = indexes;
    this.badRecords = badRecords;
  }

  /** Notes why some rows were left out. Their records are rejected whole. */
  final void reject(Map<Integer, BadRecord> byRow) {
    new TreeMap<>(byRow).forEach((row, why) -> badRecords.putIfAbsent(indexes[row], why));
  }

  /** Whether a row's record has other rows too. */
  final boolean hasSiblings(int row) {
    return (row > 0 && indexes[row - 1] == indexes[row])
        || (row + 1 < indexes.length && indexes[row + 1] == indexes[row]);
  }

  final boolean isRejected(int row) {
    return !badRecords.isEmpty() && badRecords.containsKey(indexes[row]);
  }
}
