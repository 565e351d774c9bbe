package dev.calve.internal.maintain;

import static java.util.Objects.requireNonNullElse;

import dev.calve.internal.table.FileCache;
import dev.calve.internal.table.Summaries;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.StreamSupport;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.PartitionMap;

/** A table's live files by partition, and its health, from one scan of its manifests. */
record FileInventory(TableHealth health, Collection<Partition> partitions) {
  /** A table with more files to compact than this takes several passes. */
  private static final int MOST_CANDIDATES = 50_000;

  /** The files of one partition value of one spec. */
  static final class Partition {
    /** The files that compaction may rewrite: those that are small or have deletes. */
    final List<PlannedFile> candidates = new ArrayList<>();

    long smallFiles;
    long rows;
    long deletedRows;
    long newestSequence;
    private final boolean isOwn;

    Partition(boolean isOwn) {
      this.isOwn = isOwn;
    }
  }

  /**
   * Lists candidates only for the partitions whose hash, which is the same in every process, is
   * {@code own}.
   */
  static FileInventory of(Table table, TableScan scan, long target, IntPredicate own) {
    PartitionMap<Partition> partitions = PartitionMap.create(table.specs());
    long[] sizes = new long[TableHealth.SIZE_BOUNDS.size()];
    long bytes = 0;
    int listed = 0;
    int mostSharedDeletes = 0;
    long withEqualityDeletes = 0;
    // Iceberg reads only two manifests at a time for each core.
    FileCache.fetchManifests(table);
    try (CloseableIterable<FileScanTask> tasks = scan.planFiles()) {
      for (FileScanTask task : tasks) {
        PlannedFile file = PlannedFile.of(task);
        Partition partition =
            partitions.computeIfAbsent(
                task.file().specId(),
                task.partition(),
                () ->
                    new Partition(
                        own.test(
                            (table.name() + "/" + task.spec().partitionToPath(task.partition()))
                                .hashCode())));
        partition.rows += file.rows();
        partition.deletedRows += file.deletedRows();
        partition.smallFiles += file.isSmall(target) ? 1 : 0;
        partition.newestSequence = Math.max(partition.newestSequence, file.sequence());
        for (DeleteFile deletes : task.deletes()) {
          partition.newestSequence =
              Math.max(
                  partition.newestSequence, requireNonNullElse(deletes.dataSequenceNumber(), 0L));
        }
        if (partition.isOwn
            && listed < MOST_CANDIDATES
            && file.canBeCopied()
            && (file.isSmall(target) || !task.deletes().isEmpty())) {
          partition.candidates.add(file);
          // A partition's first file does not count, or healthy partitions could fill the list.
          listed += partition.candidates.size() > 1 ? 1 : 0;
        }
        mostSharedDeletes = Math.max(mostSharedDeletes, file.sharedDeletes());
        if (task.deletes().stream()
            .anyMatch(delete -> delete.content() == FileContent.EQUALITY_DELETES)) {
          withEqualityDeletes++;
        }
        int bucket =
            Collections.binarySearch(TableHealth.SIZE_BOUNDS, task.file().fileSizeInBytes());
        sizes[bucket >= 0 ? bucket : -bucket - 1]++;
        bytes += task.file().fileSizeInBytes();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Collection<Partition> all = partitions.values();
    Snapshot current = table.currentSnapshot();
    return new FileInventory(
        new TableHealth(
            Arrays.stream(sizes).sum(),
            bytes,
            all.stream().mapToLong(each -> each.rows).sum(),
            target,
            all.stream().mapToLong(each -> each.smallFiles).sum(),
            all.stream().mapToLong(each -> each.smallFiles).max().orElse(0),
            Summaries.count(current, SnapshotSummary.TOTAL_DELETE_FILES_PROP),
            all.stream().mapToLong(each -> each.deletedRows).sum(),
            all.stream().mapToLong(each -> each.deletedRows).max().orElse(0),
            mostSharedDeletes,
            withEqualityDeletes,
            current == null ? 0 : current.allManifests(table.io()).size(),
            ManifestUpdates.small(table).size(),
            (int) StreamSupport.stream(table.snapshots().spliterator(), false).count(),
            Arrays.stream(sizes).boxed().toList()),
        all);
  }
}
