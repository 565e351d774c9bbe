package dev.calve.internal.source.cdc;

import dev.calve.internal.format.Change.Operation;
import dev.calve.internal.format.mirror.Cells;
import dev.calve.internal.format.mirror.ChangeKey;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.ledger.mirror.NumberSize;
import dev.calve.internal.ledger.mirror.RangePosition;
import dev.calve.internal.ledger.mirror.TableCopy;
import dev.calve.internal.ledger.mirror.TableLayout;
import dev.calve.internal.ledger.mirror.TableName;
import dev.calve.internal.source.Cursor;
import dev.calve.internal.source.RawRecords;
import dev.calve.internal.source.cdc.database.Session;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads one range of a copy. It takes a slice at a time, each in a short transaction of its own, so
 * that it holds up neither a migration nor the server's clean-up for long.
 */
final class RangeReader {
  private static final int FIRST_SLICE_ROWS = 2_000;
  private static final int MOST_SLICE_ROWS = 500_000;
  private static final long SLICE_BYTES = 64L << 20;

  final TableCopy copy;
  private final TableChoice choice;
  private final TableName table;
  private final RowFormat format;
  private final String stream;
  private final @Nullable List<String> upTo;
  private final ChangeKey.@Nullable Note note;
  private final Cells cells = new Cells();

  private @Nullable List<String> after;
  private long count;
  private boolean isStopped;

  private Session.@Nullable Rows slice;
  private int sliceLimit = FIRST_SLICE_ROWS;
  private long sliceRows;
  private long sliceBytes;

  RangeReader(
      TableChoice choice,
      TableName table,
      RowFormat format,
      TableCopy copy,
      int range,
      Position from) {
    RangePosition start = RangePosition.of(from);
    this.choice = choice;
    this.table = table;
    this.format = format;
    this.copy = copy;
    this.stream = copy.streams().get(range);
    this.upTo = range < copy.splits().size() ? copy.splits().get(range) : null;
    this.after = start.after() != null || range == 0 ? start.after() : copy.splits().get(range - 1);
    this.count = start.rows();
    this.isStopped = from.isEnd() || start.wider() != null;
    this.note =
        format.layout.target().mode() == TableLayout.Mode.APPEND
            ? ChangeNotes.of(
                choice.database().url(),
                table,
                Instant.ofEpochMilli(copy.startedAt()),
                Map.of("snapshot", "true"))
            : null;
  }

  boolean isStopped() {
    return isStopped;
  }

  /** Whether its session is in the middle of a query. */
  boolean isInSlice() {
    return slice != null;
  }

  /** After a failure it goes on from its last chunk, in another session. */
  void forgetSlice() {
    slice = null;
  }

  /** The next chunk. */
  Cursor.Polled poll(Session session) {
    Session.Rows rows = slice != null ? slice : beginSlice(session);
    slice = rows;
    RowChunk chunk = new RowChunk();
    long next = count;
    if (note != null && next == 0 && after == null) {
      chunk.add(format, next++, Operation.TRUNCATE, note, null, null);
    }
    long before = sliceRows;
    boolean hasMore = true;
    while (chunk.bytes() < RawRecords.FULL_BYTES && (hasMore = rows.next(cells))) {
      Map<Integer, NumberSize> wider = format.outgrownBy(cells);
      if (wider != null) {
        isStopped = true;
        return new Cursor.Polled(
            stream, RawRecords.none(), new RangePosition(count, null, wider).toPosition(), true);
      }
      chunk.add(format, next++, Operation.SNAPSHOT, note, null, cells);
      sliceRows++;
      sliceBytes += cells.limit();
    }
    after = sliceRows == before ? after : place(rows);
    count = next;
    if (!hasMore) {
      slice = null;
      isStopped = copy.order() == TableCopy.Order.SNAPSHOT || sliceRows < sliceLimit;
      sliceLimit =
          (int) Math.max(1, Math.min(MOST_SLICE_ROWS, SLICE_BYTES * sliceRows / (1 + sliceBytes)));
    }
    RawRecords records = chunk.take();
    records.rebaseAll(Position.of(0, 0));
    return new Cursor.Polled(
        stream,
        records,
        isStopped ? RangePosition.end(count) : new RangePosition(count, after, null).toPosition());
  }

  private Session.Rows beginSlice(Session session) {
    sliceRows = 0;
    sliceBytes = 0;
    return choice.read(
        session,
        table,
        format.layout.definition(),
        copy.order() == TableCopy.Order.SNAPSHOT
            ? new Session.All()
            : new Session.Slice(copy.order(), after, upTo, sliceLimit));
  }

  private List<String> place(Session.Rows rows) {
    return copy.order() == TableCopy.Order.KEY
        ? RowReads.keyOf(cells, format.layout.definition())
        : rows.place();
  }
}
