package dev.calve.internal.decode;

import dev.calve.internal.column.StructColumn;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.format.Change;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.schema.convert.Conversion;
import dev.calve.internal.schema.convert.StructSlot;
import dev.calve.internal.schema.convert.TypedColumns;
import dev.calve.internal.schema.query.Query;
import dev.calve.internal.schema.query.SourceColumns;
import java.util.BitSet;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A run of records as rows of a query's or a mapper's input. It stops early rather than outgrow its
 * memory.
 */
final class EventRows {
  final StructColumn rows;

  /** The index of each row's record. */
  final int[] indexes;

  /** The rows that are deletes. */
  final BitSet deletes = new BitSet();

  /** The records that change a row by its key, and have none for the query to read. */
  final BitSet rowless = new BitSet();

  /** By the record's index. */
  final SortedMap<Integer, BadRecord> badRecords = new TreeMap<>();

  /** The run holds the records from this index up to {@link #end}, exclusive. */
  final int start;

  final int end;

  /** The same records in their table's own columns, if they were decoded for those. */
  final @Nullable TypedColumns whole;

  /** For all of an input's records, each of which has a row. */
  EventRows(StructColumn rows, TypedColumns whole) {
    this.rows = rows;
    this.whole = whole;
    this.indexes = IntStream.range(0, rows.size()).toArray();
    this.start = 0;
    this.end = rows.size();
  }

  private EventRows(Input input, int start, Schema columns, Conversion conversion) {
    StructSlot row = StructSlot.forRows(columns, conversion);
    IntPredicate decoder = input.decoder(row);
    IntStream.Builder origins = IntStream.builder();
    rows = row.rows();
    int at = start;
    for (long bytes = 0; at < input.size() && bytes < DecodePass.MOST_BYTES; at++) {
      DecodePass.makeRoom(rows, at - start, input.size() - start);
      int before = rows.size();
      conversion.startRecord();
      try {
        Change change = input.change(at);
        if (change != null
            && !input.hasWholeRows()
            && (change.after() == null || change.operation() == Change.Operation.TRUNCATE)) {
          rowless.set(at);
        } else if (decoder.test(at)) {
          origins.add(at);
          deletes.set(before, change != null && change.after() == null);
        }
        bytes += (long) (row.width() + conversion.values()) * DecodePass.VALUE_BYTES;
      } catch (BadRecord bad) {
        rows.truncate(before);
        badRecords.put(at, bad);
        bytes += input.rejectOverhead();
      }
    }
    this.indexes = origins.build().toArray();
    this.start = start;
    this.whole = null;
    this.end = at;
  }

  static void forEach(Input input, Query query, DecodeSettings settings, Consumer<EventRows> each) {
    StructType columns = input.tableColumns();
    if (columns != null && input.size() > 0) {
      SourceColumns.refusal(query, columns)
          .ifPresent(
              why -> {
                throw new RefusedException(why);
              });
    }
    forEach(
        input,
        query.input(),
        () -> Conversion.forQuery(settings.epochUnit(), settings.format().text().dateOrder()),
        each);
  }

  static void forEach(
      Input input, Schema columns, Supplier<Conversion> conversion, Consumer<EventRows> each) {
    for (int from = 0; from < input.size(); ) {
      EventRows events = new EventRows(input, from, columns, conversion.get());
      each.accept(events);
      from = events.end;
    }
  }
}
