package dev.calve.internal.decode;

import dev.calve.internal.column.StructColumn;
import dev.calve.internal.config.Limits;
import dev.calve.internal.ledger.rejects.Reason;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.schema.convert.TypedColumns;
import dev.calve.internal.schema.query.From;
import dev.calve.internal.schema.query.Lookups;
import dev.calve.internal.schema.query.Query;
import java.util.BitSet;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A run of records as the rows that a query selects from: decoded for its input, and then joined.
 */
final class QueryRows extends RecordRows {
  final StructColumn rows;

  /** The rows that are deletes. */
  final BitSet deletes = new BitSet();

  /** The records that change a row by its key, and have none for the query to read. */
  final BitSet rowless;

  /** The run holds the records from this index up to {@link #end}, exclusive. */
  final int start;

  final int end;
  final DecodedRun.Read read;

  /** See {@link EventRows#whole}. */
  final @Nullable TypedColumns whole;

  /** For the rows of {@code events} from {@code from} up to {@code to}. */
  private QueryRows(EventRows events, int from, int to, From.Joined joined, DecodedRun.Read read) {
    super(new int[joined.rows().size()], new TreeMap<>());
    this.read = read;
    whole = to - from == events.indexes.length ? events.whole : null;
    rows = joined.rows();
    start = from == 0 ? events.start : events.indexes[from];
    end = to == events.indexes.length ? events.end : events.indexes[to];
    rowless = events.rowless.get(0, end);
    rowless.clear(0, start);
    badRecords.putAll(events.badRecords.subMap(start, end));
    joined.failures().forEach((row, why) -> badRecords.put(events.indexes[from + row], why));

    for (int row = 0; row < indexes.length; row++) {
      indexes[row] = events.indexes[from + joined.origins()[row]];
      deletes.set(row, events.deletes.get(from + joined.origins()[row]));
    }
  }

  static void forEach(
      Input input,
      Query query,
      DecodeSettings settings,
      Lookups lookups,
      Consumer<QueryRows> each) {
    EventRows.forEach(input, query, settings, events -> forEach(events, query, lookups, each));
  }

  static void forEach(EventRows events, Query query, Lookups lookups, Consumer<QueryRows> each) {
    join(events, 0, events.rows.size(), query, lookups, each);
  }

  /** Rejects the tombstones, for a query whose rows cannot be found by a message's key. */
  void rejectRowless(String why) {
    rowless.stream().forEach(index -> badRecords.put(index, new BadRecord(Reason.TOMBSTONE, why)));
  }

  /** Joins fewer events at a time until their rows fit in memory. */
  private static void join(
      EventRows events, int from, int to, Query query, Lookups lookups, Consumer<QueryRows> each) {
    StructColumn some = events.rows;
    if (to - from < some.size()) {
      some = StructColumn.of(query.input().columns());
      some.addAll(events.rows, from, to);
    }
    Optional<From.Joined> joined = query.from().join(some, lookups);
    if (joined.isEmpty() && to - from > 1) {
      join(events, from, (from + to) / 2, query, lookups, each);
      join(events, (from + to) / 2, to, query, lookups, each);
    } else {
      each.accept(
          new QueryRows(
              events,
              from,
              to,
              joined.orElseGet(() -> tooLarge(query)),
              new DecodedRun.Read(query.input(), some, lookups.takeSnapshots())));
    }
  }

  private static From.Joined tooLarge(Query query) {
    BadRecord why =
        new BadRecord(
            Reason.TOO_LARGE,
            "Cannot make more than %d MB of rows of one record with UNNEST and JOIN. Select fewer of its columns."
                .formatted(Limits.JOINED_BYTES >> 20));
    return new From.Joined(
        StructColumn.of(query.from().type().fields()), new int[0], Map.of(0, why));
  }
}
