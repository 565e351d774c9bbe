package dev.calve.internal.source.cdc;

import dev.calve.internal.format.Change.Operation;
import dev.calve.internal.format.mirror.Cells;
import dev.calve.internal.format.mirror.ChangeKey;
import dev.calve.internal.ledger.Bookmark;
import dev.calve.internal.ledger.CopyPart;
import dev.calve.internal.ledger.LogPoint;
import dev.calve.internal.ledger.mirror.TableLayout;
import dev.calve.internal.source.Cursor;
import dev.calve.internal.source.RawRecords;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The log reader's place, and the records up to it that are yet to be handed on. */
final class LogOutput {
  /** Changes are gathered for this long, so that small transactions share a chunk. */
  private static final long GATHER_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final String stream;
  private final RowChunk chunk = new RowChunk();
  private final List<Cursor.Polled> ready = new ArrayList<>();
  private Bookmark handedOn;
  private long handedOnAt = System.nanoTime();
  private long round;
  private LogPoint point;
  private long index;
  private long records;

  LogOutput(String stream, Bookmark from) {
    this.stream = stream;
    this.handedOn = from;
    this.round = from.round();
    this.point = from.point();
    this.index = from.index();
    this.records = from.records();
  }

  LogPoint point() {
    return point;
  }

  /** How many changes of the next transaction are done. */
  long index() {
    return index;
  }

  long round() {
    return round;
  }

  boolean hasReached(LogPoint head) {
    return !point.isBefore(head);
  }

  /** Moves to a place between two transactions. */
  void reach(LogPoint next) {
    point = next;
    index = 0;
  }

  /** Counts a change of the transaction, whether or not it makes a record. */
  void countChange() {
    index++;
  }

  /** Notes a decision, which has its chunk committed at once. */
  void beginRound() {
    round = Math.max(round + 1, System.currentTimeMillis());
  }

  void add(
      RowFormat format,
      Operation operation,
      ChangeKey.@Nullable Note note,
      @Nullable Cells before,
      @Nullable Cells after) {
    chunk.add(format, records++, operation, note, before, after);
  }

  void rejectLast(String message) {
    chunk.rejectLast(message);
  }

  void mark(TableLayout layout, CopyPart part) {
    chunk.mark(layout, part);
    beginRound();
  }

  /** Within a transaction a chunk ends only when it is full, and then the next ends with it. */
  boolean isDue(boolean isBetween, Bookmark.Notes notes) {
    if (!isBetween) {
      return isFull();
    }
    long waited = System.nanoTime() - handedOnAt;
    return round != handedOn.round()
        || handedOn.index() > 0
        || chunk.bytes() >= RawRecords.FULL_BYTES / 2
        || (chunk.isEmpty()
            ? waited >= IDLE_NANOS
                && !(point.equals(handedOn.point()) && notes.equals(handedOn.notes()))
            : waited >= GATHER_NANOS);
  }

  boolean isFull() {
    return chunk.bytes() >= RawRecords.FULL_BYTES;
  }

  /** Ends a chunk here. */
  void cut(String state, Bookmark.Notes notes) {
    Bookmark here = new Bookmark(round, point, index, ++records, state, notes);
    ready.add(
        new Cursor.Polled(stream, chunk.take(), here.toPosition(), round != handedOn.round()));
    handedOn = here;
    handedOnAt = System.nanoTime();
  }

  /** The chunks that have been cut. */
  List<Cursor.Polled> take() {
    List<Cursor.Polled> taken = List.copyOf(ready);
    ready.clear();
    return taken;
  }
}
