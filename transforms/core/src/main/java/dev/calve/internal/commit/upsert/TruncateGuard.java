package dev.calve.internal.commit.upsert;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.calve.internal.batch.Changes;
import dev.calve.internal.batch.Changes.Step;
import dev.calve.internal.batch.RowKey;
import dev.calve.internal.column.BytesColumn;
import dev.calve.internal.config.StoredJson;
import dev.calve.internal.ledger.Ledger;
import dev.calve.internal.ledger.StreamKind;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.ResettableProperties;
import dev.calve.internal.table.Summaries;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a source's truncate may empty the table, and which changes it has overtaken.
 * Streams commit in any order, so this tracks the origins of the table's changes, and places a
 * truncate among them by its time and log position.
 */
final class TruncateGuard {
  private static final int VERSION = 1;

  /** When and where a source made a change. What is not known is {@link #UNKNOWN}. */
  record Point(String stream, long millis, long position) {
    static final long UNKNOWN = RowKey.NO_VERSION;

    boolean isBefore(Point other) {
      return millis != other.millis
          ? millis != UNKNOWN && millis < other.millis
          : position != UNKNOWN && position < other.position;
    }

    /** A connector sends changes again after a crash, but files are applied as they are. */
    boolean isRepeatedAfter(Point other) {
      return StreamKind.of(stream) != StreamKind.FILE
          && position != UNKNOWN
          && position < other.position;
    }

    /** Input with no positions has an empty stream name, and no order. */
    boolean isInOrderWith(Point other) {
      return !stream.isEmpty() && stream.equals(other.stream);
    }
  }

  /** The table's property. Each snapshot's summary has a copy without {@code snapshot}. */
  record Stored(
      @Nullable String table,
      boolean hasOtherTables,
      @Nullable Point newest,
      @Nullable Point newestElsewhere,
      @Nullable Point truncated,
      Ledger.@Nullable SnapshotMark snapshot) {}

  /** The first source table that changes came from. */
  private @Nullable String table;

  private boolean hasOtherTables;
  private @Nullable Point newest;

  /** The newest change from any other stream than that of {@link #newest}. */
  private @Nullable Point newestElsewhere;

  /** The last truncate that was applied. */
  private @Nullable Point truncated;

  private boolean isChanged;
  private String stream = "";
  private boolean isFirstTable;

  /** When and where the current change was made, if its run says so. */
  private @Nullable Point current;

  TruncateGuard(PinnedTable pinned) {
    Stored stored = parse(pinned, pinned.metadata().properties());
    if (stored != null && stored.snapshot != null && stored.snapshot.isUndoneIn(pinned)) {
      stored = beforeRollback(pinned, stored);
    }
    if (stored != null) {
      table = stored.table;
      hasOtherTables = stored.hasOtherTables;
      newest = stored.newest;
      newestElsewhere = stored.newestElsewhere;
      truncated = stored.truncated;
    }
  }

  void startRun() {
    current = null;
  }

  /** Reads a step that gives the origin or the position of the changes after it. */
  void note(Changes run, int index) {
    BytesColumn keys = run.keys();
    if (run.step(index) == Step.ORIGIN) {
      String[] lines = new String(requireNonNull(keys.copy(index)), UTF_8).split("\n", 2);
      stream = lines[0];
      table = table == null && !lines[1].isEmpty() ? lines[1] : table;
      isFirstTable = lines[1].isEmpty() || lines[1].equals(table);
      hasOtherTables |= !isFirstTable;
      isChanged = true;
    } else if (run.step(index) == Step.POSITION) {
      long position =
          keys.length(index) == 0
              ? Point.UNKNOWN
              : ByteBuffer.wrap(keys.data()).getLong(keys.start(index));
      current = new Point(stream, run.version(index), position);
    }
  }

  /** The log position of the current change. */
  long logPosition() {
    return current == null ? Point.UNKNOWN : current.position;
  }

  /** False if the current change was made before a truncate that has overtaken it. */
  boolean admit(Step step) {
    Point point = current;
    if (point == null) {
      return true;
    }
    if (truncated != null
        && isFirstTable
        && point.isBefore(truncated)
        && (!point.isInOrderWith(truncated) || point.isRepeatedAfter(truncated))) {
      return false;
    }
    // Deletes are not tracked: applying a truncate after a later delete loses nothing.
    if (step == Step.DELETE || step == Step.DELETE_EQUAL) {
      return true;
    }
    boolean isNewest = newest == null || isNewer(point, newest);
    boolean isElsewhere = newest != null && !newest.stream.equals(point.stream);
    if (isNewest) {
      newestElsewhere = isElsewhere ? newest : newestElsewhere;
      newest = point;
    } else if (isElsewhere && (newestElsewhere == null || isNewer(point, newestElsewhere))) {
      newestElsewhere = point;
    }
    return true;
  }

  /**
   * Accepts the current change, a truncate, if every row of the table is from its source table and
   * came before it.
   */
  boolean admitTruncate() {
    Point point = requireNonNull(current);
    boolean isSafe =
        !hasOtherTables
            && Stream.of(newest, newestElsewhere)
                .allMatch(
                    seen -> seen == null || seen.isInOrderWith(point) || seen.isBefore(point));
    if (isSafe) {
      truncated = point;
      newest = null;
      newestElsewhere = null;
    }
    return isSafe;
  }

  /** Whether the current change is the truncate that was applied last, sent again. */
  boolean isLastTruncate() {
    return current != null && current.position != Point.UNKNOWN && current.equals(truncated);
  }

  void saveTo(PinnedTable pinned, SnapshotUpdate<?> update) {
    if (isChanged) {
      update.set(ResettableProperties.ORIGINS, toJson(null));
      pinned.setWithSnapshot(
          ResettableProperties.ORIGINS, made -> toJson(Ledger.SnapshotMark.of(made)));
    }
  }

  private String toJson(Ledger.@Nullable SnapshotMark snapshot) {
    return StoredJson.write(
        VERSION, new Stored(table, hasOtherTables, newest, newestElsewhere, truncated, snapshot));
  }

  private static @Nullable Stored parse(PinnedTable pinned, Map<String, String> properties) {
    String json = properties.getOrDefault(ResettableProperties.ORIGINS, "");
    return json.isBlank()
        ? null
        : StoredJson.read("the origins of " + pinned.name(), VERSION, Stored.class, json);
  }

  /** A property does not roll back, so the nearest ancestor's summary counts instead. */
  private static Stored beforeRollback(PinnedTable pinned, Stored undone) {
    for (Snapshot ancestor : SnapshotUtil.currentAncestors(pinned.table())) {
      Stored stored = parse(pinned, Summaries.of(ancestor));
      if (stored != null) {
        return stored;
      }
    }
    return new Stored(undone.table, undone.hasOtherTables, null, null, null, null);
  }

  private static boolean isNewer(Point one, Point other) {
    return one.millis != other.millis ? one.millis > other.millis : one.position > other.position;
  }
}
