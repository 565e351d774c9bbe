package dev.calve.internal.source.iceberg;

import dev.calve.internal.ledger.LedgerView;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.source.Cursor;
import dev.calve.internal.source.RawRecords;
import dev.calve.internal.source.StreamReader;
import dev.calve.internal.table.Replacements;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * Reads the changes of each snapshot in turn, as a {@link ChangeRun}. A position's proof is the id
 * of the last snapshot that is read in full, and after a dot that of the one which is under way.
 * That ends in {@link #NO_COPIES}, unless release 0.1.0 began it and so passed copied rows on.
 */
final class TailReader implements StreamReader {
  private static final String NO_COPIES = ".net";

  private final SourceTable source;
  private final TableConnector connector;
  private final List<String> backfill;
  private Position position;
  private long base;
  private Deque<Snapshot> unread = new ArrayDeque<>();
  private @Nullable ChangeRun run;
  private boolean mayStart;
  private long listedAt;
  private long drainedAt;

  /** {@code origin} is the snapshot after which the stream begins. */
  TailReader(
      SourceTable source,
      TableConnector connector,
      List<String> backfill,
      long origin,
      Position from) {
    this.source = source;
    this.connector = connector;
    this.backfill = backfill;
    this.position = from;
    this.base = baseOf(from, origin);
  }

  /** The last snapshot that is read in full at a position. */
  static long baseOf(Position position, long origin) {
    return position.isStart() ? origin : Long.parseLong(position.proof().split("\\.", -1)[0]);
  }

  /** Waits for the backfill to commit, as a row must be in the target before a change to it is. */
  @Override
  public void follow(LedgerView ledger) {
    mayStart = backfill.stream().allMatch(shard -> ledger.of(shard).isEnd());
  }

  @Override
  public Cursor.@Nullable Polled poll() throws IOException {
    if (unread.isEmpty()
        && System.currentTimeMillis() - listedAt >= connector.pollInterval().toMillis()) {
      list();
    }
    Snapshot snapshot = unread.peekFirst();
    if (snapshot == null) {
      drainedAt = listedAt;
      return null;
    } else if (!mayStart) {
      return null;
    }
    String withCopies = base + "." + snapshot.snapshotId();
    String underWay = position.proof().equals(withCopies) ? withCopies : withCopies + NO_COPIES;
    if (run == null) {
      Table table = source.load();
      if (table.snapshot(snapshot.snapshotId()) == null) {
        // After a purge there may be a way past it. If not, this fails.
        list();
        return null;
      } else if (position.proof().contains(".") && !position.proof().equals(underWay)) {
        throw Snapshots.gone(table, base);
      }
      run =
          new ChangeRun(
              source,
              source.changes(
                  table, snapshot, position.proof().equals(underWay), underWay.equals(withCopies)),
              Replacements.of(table).schema(),
              position);
    }
    RawRecords records = run.next();
    position =
        run.position().withProof(run.isDone() ? Long.toString(snapshot.snapshotId()) : underWay);
    if (run.isDone()) {
      base = unread.removeFirst().snapshotId();
      run = null;
      drainedAt = unread.isEmpty() ? listedAt : drainedAt;
    }
    return new Cursor.Polled(connector.tail(), records, position);
  }

  @Override
  public boolean isAtEnd() {
    return connector.isBounded() && listedAt > 0 && unread.isEmpty();
  }

  @Override
  public long drainedAt() {
    return drainedAt;
  }

  @Override
  public long backlogBytes() {
    return (run == null ? 0 : run.unreadBytes())
        + unread.stream()
            .skip(1)
            .mapToLong(snapshot -> Snapshots.total(snapshot, SnapshotSummary.ADDED_FILE_SIZE_PROP))
            .sum();
  }

  @Override
  public void close() throws IOException {
    if (run != null) {
      run.close();
    }
  }

  private void list() {
    listedAt = System.currentTimeMillis();
    unread = Snapshots.after(source.load(), base);
    Long end = connector.end();
    while (end != null && !unread.isEmpty() && unread.getLast().snapshotId() != end) {
      unread.removeLast();
    }
  }
}
