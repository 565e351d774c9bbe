package dev.calve.internal.launcher.status;

import java.time.Instant;
import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * All that {@code status} shows. The records' names are the keys of its JSON, which programs rely
 * on.
 *
 * @param rowsExact false if other engines' deletes hide some of the {@code rows}
 * @param lastCommit the last change that was not maintenance, by any writer
 * @param completeUntilUnknown why there is no {@code completeUntil}
 * @param tables those that hold the rows, and then the rejects table
 */
public record Report(
    String table,
    Instant time,
    boolean healthy,
    List<Finding> findings,
    long rows,
    boolean rowsExact,
    long files,
    long bytes,
    int snapshots,
    @Nullable Instant lastCommit,
    @Nullable Instant completeUntil,
    @Nullable String completeUntilUnknown,
    List<SizeClass> fileSizes,
    String rejectsTable,
    long rejects,
    RecentRejects recentRejects,
    boolean unfinishedReplay,
    List<PipelineState> pipelines,
    List<TableState> tables) {

  /** The files that are larger than {@code above} bytes, and no larger than {@code upTo}. */
  record SizeClass(long above, @Nullable Long upTo, long files) {}

  /** Counts for the hour up to the last commit. {@code records} includes the rejected ones. */
  record RecentRejects(long records, long rejected, SortedMap<String, Long> reasons) {}

  /** {@code rolledBack} says that commits were undone, and their records are yet to come again. */
  record PipelineState(
      String id,
      long commits,
      @Nullable Instant lastCommit,
      @Nullable Long sourceLag,
      @Nullable Long commitDelayMs,
      boolean rolledBack,
      long archivedStreams,
      SortedMap<String, String> positions,
      SortedMap<String, Long> routedRows,
      @Nullable DatabaseState database) {}

  /** {@code mostSmallFiles} is the highest count in any one partition. */
  record TableState(
      String name,
      long rows,
      long files,
      long bytes,
      long targetFileSize,
      long smallFiles,
      long mostSmallFiles,
      long deleteFiles,
      long deletedRows,
      int manifests,
      int snapshots) {}
}
