package dev.calve.internal.decode;

import dev.calve.internal.batch.Changes;
import dev.calve.internal.column.StructColumn;
import dev.calve.internal.ledger.rejects.Reason;
import dev.calve.internal.schema.Draft;
import dev.calve.internal.schema.WriteMode;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.schema.convert.Conversion;
import dev.calve.internal.schema.convert.SchemaRequests;
import dev.calve.internal.schema.convert.StructSlot;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntPredicate;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Decodes some records for one version of a table's schema, and notes the schema changes that they
 * need. It stops early rather than outgrow its memory.
 */
final class DecodePass {
  /** Columns are dense: a value takes about this much, even a null. */
  static final int VALUE_BYTES = 9;

  static final long MOST_BYTES = 16L << 20;

  private static final int SAMPLE_RECORDS = 128;

  final StructColumn rows;

  /** Empty if the rows are only appended. */
  final List<Changes> changes = new ArrayList<>();

  /** By the record's index. */
  final SortedMap<Integer, BadRecord> badRecords = new TreeMap<>();

  /** The bad records that would fit after a schema change, and the change that each needs. */
  final Map<Integer, SchemaRequests> needingChange = new LinkedHashMap<>();

  final SchemaRequests requests = new SchemaRequests();
  final Conversion conversion;

  /** Where among the indexes the next pass starts. */
  final int end;

  private final Input input;
  private final int[] indexes;
  private final int from;

  /** The records that are blank, or only remove a row. */
  private final BitSet rowless = new BitSet();

  DecodePass(
      Input input,
      int[] indexes,
      int from,
      Schema schema,
      Conversion conversion,
      String table,
      WriteMode requested) {
    this.input = input;
    this.indexes = indexes;
    this.from = from;
    this.conversion = conversion;
    conversion.leaveGaps();
    StructSlot row = StructSlot.forRows(schema, conversion);
    rows = row.rows();
    WriteMode mode = requested.resolve(schema, input.hasChanges());
    IntPredicate decoder;
    Input.Shortcut shortcut = Input.Shortcut.NONE;
    if (mode instanceof WriteMode.Upsert upsert) {
      if (upsert.keyIn(schema).isEmpty() && input.mirror() == null) {
        conversion.matchWholeRows(schema);
      }
      decoder = new ChangeDecoder(input, table, schema, upsert, row, conversion, changes);
    } else if (mode instanceof WriteMode.DropDuplicates drop) {
      decoder = new DedupeDecoder(input, drop.by(), schema, row, conversion, changes);
    } else if (mode instanceof WriteMode.ChangeLog) {
      decoder = new ChangeLogDecoder(input, row, conversion);
    } else {
      decoder = input.decoder(row);
      shortcut = input.shortcut(row);
    }
    int mostRows = (int) (1 + MOST_BYTES / VALUE_BYTES / row.width());
    int at = from;
    for (long bytes = 0; at < indexes.length && bytes < MOST_BYTES; at++) {
      makeRoom(rows, at - from, indexes.length - from);
      int taken = shortcut.take(indexes, at, (int) Math.min(indexes.length, (long) at + mostRows));
      if (taken > 0) {
        bytes += (long) taken * row.width() * VALUE_BYTES;
        at += taken - 1;
        continue;
      }
      int before = rows.size();
      BadRecord bad = decode(decoder, indexes[at], row.fieldCount() > 0);
      if (bad == null) {
        bytes += (long) (row.width() + conversion.values()) * VALUE_BYTES;
      } else {
        rows.truncate(before);
        badRecords.put(indexes[at], bad);
        bytes += input.rejectOverhead();
      }
    }
    rows.fillGaps();
    end = at;
  }

  /** Sizes the columns for all the records, once the first ones show how large a row is. */
  static void makeRoom(StructColumn rows, int done, int all) {
    if (done == SAMPLE_RECORDS) {
      rows.expect(done, all, MOST_BYTES);
    }
  }

  /** Tells a draft the columns that the records lacked. */
  void describe(Draft draft) {
    needingChange.keySet().forEach(index -> input.observe(index, draft));
    if (!needingChange.isEmpty() && !input.hasChanges()) {
      // An empty array or object asks for no column, but must fit one that others ask for.
      Arrays.stream(indexes, from, end)
          .filter(
              index ->
                  !rowless.get(index)
                      && !badRecords.containsKey(index)
                      && !needingChange.containsKey(index))
          .forEach(index -> input.observe(index, draft));
    }
    conversion.declared().forEach(draft::learn);
  }

  /** Gives the records that need a change the reason why it was not made, where one is known. */
  void explain(Function<SchemaRequests, Optional<String>> why) {
    needingChange.forEach(
        (index, needs) ->
            why.apply(needs)
                .ifPresent(
                    message ->
                        badRecords.computeIfPresent(
                            index, (any, bad) -> new BadRecord(bad.reason(), message))));
  }

  private @Nullable BadRecord decode(IntPredicate decoder, int index, boolean hasColumns) {
    conversion.startRecord();
    try {
      boolean added = decoder.test(index);
      if (conversion.needsSchemaChange()) {
        needingChange.put(index, conversion.requests());
        requests.addAll(conversion.requests());
      } else if (added && !hasColumns) {
        return new BadRecord(
            Reason.MISSING_VALUE,
            "Cannot write a record with no values while the table has no columns.");
      } else if (!added) {
        rowless.set(index);
      }
      return conversion.pendingRejection();
    } catch (BadRecord thrown) {
      return thrown;
    }
  }
}
