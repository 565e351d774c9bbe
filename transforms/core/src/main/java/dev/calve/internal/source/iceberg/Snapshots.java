package dev.calve.internal.source.iceberg;

import static java.util.Objects.requireNonNullElse;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.ledger.Origin;
import dev.calve.internal.table.Summaries;
import dev.calve.internal.table.SummaryKeys;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/** Looks up snapshots in a source table's history. */
final class Snapshots {
  /** Stands for the table before its first snapshot. */
  static final long NONE = Origin.NO_SNAPSHOT;

  /**
   * In the summary of a snapshot whose ancestors a purge expires: the ids of those since which a
   * chain has had nothing to read. A chain that stands at one of them goes on from here.
   */
  static final String UNCHANGED_SINCE = "calve.unchanged-since";

  private Snapshots() {}

  static long id(@Nullable Snapshot snapshot) {
    return snapshot == null ? NONE : snapshot.snapshotId();
  }

  /** A number in a snapshot's summary, or 0. */
  static long total(Snapshot snapshot, String key) {
    return Summaries.count(snapshot, key);
  }

  /** Whether it only rearranges rows, or removes those that a chain is meant to keep. */
  static boolean isMaintenance(Snapshot snapshot) {
    return DataOperations.REPLACE.equals(snapshot.operation())
        || Summaries.of(snapshot).containsKey(SummaryKeys.MAINTENANCE);
  }

  static List<Long> unchangedSince(Snapshot snapshot) {
    String ids = Summaries.of(snapshot).get(UNCHANGED_SINCE);
    return ids == null ? List.of() : Stream.of(ids.split(",")).map(Long::valueOf).toList();
  }

  /** Whether a chain finds nothing to read in it. */
  static boolean isUnchanged(Snapshot snapshot) {
    return isMaintenance(snapshot)
        || (isCalves(snapshot)
            && DataOperations.APPEND.equals(snapshot.operation())
            && total(snapshot, SnapshotSummary.ADDED_FILES_PROP) == 0);
  }

  static boolean isCalves(Snapshot snapshot) {
    return Summaries.of(snapshot).containsKey(SummaryKeys.VERSION);
  }

  /** The parent of one of the current snapshot's ancestors. */
  static long before(Table table, long id) {
    if (!SnapshotUtil.currentAncestorIds(table).contains(id)) {
      throw new BadOptionException(
          "Cannot start from snapshot %d: it is not in the history of %s, or has expired."
              .formatted(id, table.name()));
    }
    return requireNonNullElse(table.snapshot(id).parentId(), NONE);
  }

  /** The newest ancestor of {@code head} that is older than a time. */
  static long lastBefore(Table table, long head, long millis) {
    long id = head;
    while (id != NONE) {
      Snapshot snapshot = table.snapshot(id);
      if (snapshot == null) {
        throw new BadOptionException(
            "Cannot start from %s: the history of %s has expired up to there. Give a later --startFrom, or earliest."
                .formatted(Instant.ofEpochMilli(millis), table.name()));
      }
      if (snapshot.timestampMillis() < millis) {
        break;
      }
      id = requireNonNullElse(snapshot.parentId(), NONE);
    }
    return id;
  }

  /** The snapshots from {@code base}, which may have expired, to the current one. Oldest first. */
  static Deque<Snapshot> after(Table table, long base) {
    Deque<Snapshot> later = new ArrayDeque<>();
    for (long id = id(table.currentSnapshot()); id != base; ) {
      Snapshot snapshot = table.snapshot(id);
      if (snapshot == null || (snapshot.parentId() == null && !isFirst(snapshot))) {
        throw gone(table, base);
      }
      later.addFirst(snapshot);
      id =
          unchangedSince(snapshot).contains(base)
              ? base
              : requireNonNullElse(snapshot.parentId(), NONE);
    }
    return later;
  }

  static RefusedException gone(Table table, long base) {
    return new RefusedException(
        ("Cannot read what has changed in %s since %s: that history has expired, or the table was"
             + " rolled back or replaced. Copy it again, into a new --table. To keep more history,"
             + " raise --maxSnapshots and --snapshotRetention on the job that writes it.")
            .formatted(table.name(), base == NONE ? "it was created" : "snapshot " + base));
  }

  /** Some tools clear the parent's id when they expire it, so the totals have to agree as well. */
  private static boolean isFirst(Snapshot snapshot) {
    return total(snapshot, SnapshotSummary.ADDED_FILES_PROP)
            == total(snapshot, SnapshotSummary.TOTAL_DATA_FILES_PROP)
        && total(snapshot, SnapshotSummary.DELETED_FILES_PROP) == 0;
  }
}
