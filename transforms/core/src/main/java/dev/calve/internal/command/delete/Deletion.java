package dev.calve.internal.command.delete;

import dev.calve.internal.commit.Committed;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.Parallel;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.config.Retry;
import dev.calve.internal.datafile.rows.Deletions;
import dev.calve.internal.datafile.rows.FileRows;
import dev.calve.internal.datafile.rows.LiveFiles;
import dev.calve.internal.datafile.rows.TableFiles;
import dev.calve.internal.ledger.History;
import dev.calve.internal.schema.WriteSupport;
import dev.calve.internal.table.Branch;
import dev.calve.internal.table.BranchCatalog;
import dev.calve.internal.table.CommitPriority;
import dev.calve.internal.table.Destination;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.SummaryKeys;
import dev.calve.internal.table.TableHandle;
import dev.calve.option.DeleteMode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Catalog;
import org.roaringbitmap.RoaringBitmap;

/**
 * Removes the rows that meet a condition, in one snapshot. Each attempt looks at the files of the
 * very metadata that it commits on, so no job or compaction can carry a row past it.
 */
public final class Deletion {
  final TableHandle handle;
  final Condition condition;
  final RowSearch search;
  private final String uuid;
  private final LiveFiles liveFiles = new LiveFiles();
  private final Deletions deletions = new Deletions();

  /** The rows of each attempt by its snapshot's id, as the catalog may not say that it landed. */
  private final Map<Long, Long> attempts = new HashMap<>();

  /** Checks the table and the condition, and changes nothing. */
  public Deletion(Supplier<Catalog> catalog, String name, String where) {
    if (name.endsWith(Destination.ARCHIVE_SUFFIX) || name.endsWith(Destination.SOURCE_SUFFIX)) {
      throw new BadOptionException(
          "Cannot delete from "
              + name
              + ": it holds a job's positions. Name a table of rows or of rejects.");
    }
    this.handle = new TableHandle(catalog, name);
    PinnedTable table = WriteSupport.check(Retry.run("open " + name, Retry.LAUNCH, handle::load));
    checkBranch(catalog.get(), table);
    this.uuid = table.uuid();
    this.condition = new Condition(where, table);
    this.search = new RowSearch(condition);
  }

  /** How many rows match. */
  public long count() {
    return count(CommitPriority.insist("read " + handle.name(), handle, this::mark));
  }

  /** Returns how many rows it removed. */
  public long run(DeleteMode mode) {
    // The long search comes first, so that an attempt reads only the files that are new.
    count();
    return CommitPriority.insist(
        "delete from " + handle.name(),
        handle,
        table -> {
          TableFiles files = mark(table);
          long rows = count(files);
          if (rows > 0) {
            SnapshotUpdate<?> update = files.toUpdate(mode);
            History.summaries(table).forEach(update::set);
            SummaryKeys.unchanged(table.table()).forEach(update::set);
            update.set(SummaryKeys.VERSION, Committed.release());
            update.set(SummaryKeys.ROWS, "0");
            update.set(SummaryKeys.REMOVED_ROWS, String.valueOf(rows));
            table.commit(
                update,
                made -> {
                  attempts.put(made.snapshotId(), rows);
                  return Map.of();
                });
          }
          return attempts.entrySet().stream()
              .filter(attempt -> table.table().snapshot(attempt.getKey()) != null)
              .mapToLong(Map.Entry::getValue)
              .sum();
        });
  }

  /** The files that have had matching rows, with those that are still live marked as removed. */
  private TableFiles mark(PinnedTable pinned) {
    if (!pinned.uuid().equals(uuid)) {
      throw new RefusedException(
          "Cannot delete from " + pinned.name() + ": it was re-created meanwhile. Run this again.");
    }
    Table table = pinned.table();
    List<FileScanTask> tasks = new ArrayList<>(liveFiles.plan(table, Set.of()));
    Parallel.forEach(tasks, Parallel.CPU_THREADS, task -> search.in(table, task));
    tasks.removeIf(task -> search.in(table, task).areNone());
    TableFiles files = new TableFiles(table, tasks, List.of(), deletions);
    for (FileScanTask task : tasks) {
      Condition.Matches matches = search.in(table, task);
      FileRows rows = files.get(task.file().location());
      if (RoaringBitmap.intersects(matches.failed(), rows.live())) {
        throw new RefusedException(
            "Cannot delete from %s: --where fails on a row of %s, so nothing was deleted. %s"
                .formatted(pinned.name(), task.file().location(), matches.why()));
      }
      rows.remove(RoaringBitmap.and(matches.rows(), rows.live()));
    }
    return files;
  }

  private static long count(TableFiles files) {
    return files.all().stream().mapToLong(FileRows::removedCount).sum();
  }

  private static void checkBranch(Catalog catalog, PinnedTable table) {
    TableMetadata metadata = table.metadata();
    if (catalog instanceof BranchCatalog view) {
      if (metadata.ref(view.branch().name()) == null) {
        throw new BadOptionException(
            "Cannot delete from %s: it has no branch %s."
                .formatted(table.name(), view.branch().name()));
      }
      return;
    }
    for (Branch branch : Branch.in(metadata)) {
      if (branch.descendsFromMain(metadata, table.table().snapshot(branch.name()))) {
        throw new BadOptionException(
            ("Cannot delete from %s: after a commit to main, its branch %s could not be published."
                    + " Give --branch=%2$s, and then run calve publish.")
                .formatted(table.name(), branch.name()));
      }
    }
  }
}
