package dev.calve.internal.decode;

import dev.calve.internal.batch.TableRows;
import dev.calve.internal.column.StructColumn;
import dev.calve.internal.schema.convert.BadRecord;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The rows and the bad records that some of an input's records were decoded into.
 *
 * @param target the table that they were for, or the pattern if they named none
 * @param rows null if none of them fit
 * @param badRecords why each bad record cannot be written, by its index
 * @param read what a query read for them. Only one of their runs has it
 */
public record DecodedRun(
    String target,
    @Nullable TableRows rows,
    SortedMap<Integer, BadRecord> badRecords,
    @Nullable Read read) {

  /**
   * The records in the columns of a query's input, and the snapshots that they were looked up in.
   */
  record Read(Schema columns, StructColumn events, Set<String> lookups) {}

  public DecodedRun(
      String target, @Nullable TableRows rows, SortedMap<Integer, BadRecord> badRecords) {
    this(target, rows, badRecords, null);
  }

  /** Hands on bad records a few at a time, as each takes far more room once it is a reject. */
  static void emitBadRecords(
      String target,
      SortedMap<Integer, BadRecord> badRecords,
      Input input,
      Consumer<DecodedRun> out) {
    SortedMap<Integer, BadRecord> some = new TreeMap<>();
    for (Map.Entry<Integer, BadRecord> bad : badRecords.entrySet()) {
      some.put(bad.getKey(), bad.getValue());
      if ((long) some.size() * input.rejectOverhead() >= DecodePass.MOST_BYTES
          || bad.getKey().equals(badRecords.lastKey())) {
        out.accept(new DecodedRun(target, null, some));
        some = new TreeMap<>();
      }
    }
  }
}
