package dev.calve.bench.harness;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * Notes when a reader first sees each snapshot. A snapshot's own time is from before its commit.
 */
final class SnapshotWatcher implements AutoCloseable {
  static final Duration PERIOD = Duration.ofMillis(25);

  private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
  private final Map<Long, Instant> firstSeen = new ConcurrentHashMap<>();
  private final Future<?> polling;
  private volatile long rows;

  SnapshotWatcher(Table table) {
    polling = thread.scheduleAtFixedRate(() -> poll(table), 0, PERIOD.toMillis(), MILLISECONDS);
  }

  /** The rows that the snapshots seen so far have added. */
  long rows() throws ExecutionException, InterruptedException {
    if (polling.isDone()) {
      // Polling only ends by failing, and this throws the cause.
      polling.get();
    }
    return rows;
  }

  Map<Long, Instant> firstSeen() {
    return Map.copyOf(firstSeen);
  }

  @Override
  public void close() {
    thread.shutdown();
  }

  // A refresh is one query, and reads the metadata file only if it is a new one.
  private void poll(Table table) {
    table.refresh();
    Instant now = Instant.now();
    long all = rows;
    for (Snapshot snapshot : SnapshotUtil.currentAncestors(table)) {
      if (firstSeen.putIfAbsent(snapshot.snapshotId(), now) != null) {
        break;
      }
      all += added(snapshot);
    }
    rows = all;
  }

  /** Compaction adds files, but no rows. */
  static long added(Snapshot snapshot) {
    return snapshot.operation().equals(DataOperations.REPLACE)
        ? 0
        : PropertyUtil.propertyAsLong(snapshot.summary(), SnapshotSummary.ADDED_RECORDS_PROP, 0);
  }
}
