package dev.calve.internal.maintain;

import static java.util.stream.Collectors.toSet;

import dev.calve.internal.datafile.rows.LiveFiles;
import dev.calve.internal.datafile.rows.StoredRows;
import dev.calve.internal.schema.WriteSupport;
import dev.calve.internal.table.PinnedTable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the rows of one table that are past their {@link Retention}. It changes what the table
 * holds, so it runs with {@code --maintenance=off} too. Thread-safe.
 */
final class ExpiredRows {
  private static final double URGENCY = 2;
  private static final Duration MOST_DELAY = Duration.ofDays(1);
  private static final int BATCH_FILES = 2_000;
  private static final long BATCH_BYTES = 16L << 20;

  private final LiveFiles liveFiles = new LiveFiles();

  /** When the first row expires in files that were read in vain, as their bounds did not tell. */
  private final Map<String, Long> earliest = new ConcurrentHashMap<>();

  /**
   * Unless a user has asked, nothing is done until some row is well overdue, and only files with
   * such a row are copied. So a day's files go whole, and no file is copied at every pass.
   */
  synchronized List<Task> plan(
      MaintenanceSettings settings,
      PinnedTable table,
      Planner.Occasion occasion,
      long now,
      Set<String> busy) {
    RowExpiry expiry =
        Optional.ofNullable(settings.rowRetention())
            .flatMap(retention -> RowExpiry.of(retention, table))
            .orElse(null);
    if (expiry == null) {
      return List.of();
    }

    long overdue =
        occasion == Planner.Occasion.ASKED
            ? now
            : now - Math.min(MOST_DELAY.toMillis(), expiry.least().toMillis() / 10);
    List<FileScanTask> files = liveFiles.plan(table.table(), Set.of(expiry.time().fieldId()));
    earliest
        .keySet()
        .retainAll(files.stream().map(task -> task.file().location()).collect(toSet()));
    Predicate<DataFile> isOverdue =
        file -> earliest.getOrDefault(file.location(), expiry.earliestIn(file)) < overdue;
    if (files.stream().map(FileScanTask::file).noneMatch(isOverdue)) {
      return List.of();
    }

    List<List<FileScanTask>> batches = new ArrayList<>();
    long bytes = 0;
    for (FileScanTask task : files) {
      DataFile file = task.file();
      boolean goesWhole = expiry.latestIn(file) < now;
      if ((goesWhole || isOverdue.test(file)) && !busy.contains(file.location())) {
        if (batches.isEmpty()
            || bytes >= BATCH_BYTES
            || batches.get(batches.size() - 1).size() == BATCH_FILES) {
          batches.add(new ArrayList<>());
          bytes = 0;
        }
        batches.get(batches.size() - 1).add(task);
        bytes += goesWhole ? 0 : file.fileSizeInBytes();
      }
    }
    if (!batches.isEmpty()) {
      WriteSupport.checkTypes(table.name(), table.table().schema().columns());
    }
    return batches.stream()
        .<Task>map(batch -> new Task.Trim(table, expiry, batch, now, overdue, URGENCY))
        .toList();
  }

  /** The positions to remove from one of a task's files. */
  RoaringBitmap in(Task.Trim trim, FileScanTask task, Runnable pace) throws IOException {
    DataFile file = task.file();
    if (trim.expiry().latestIn(file) < trim.now()) {
      return RoaringBitmap.bitmapOfRange(0, file.recordCount());
    }
    Table table = trim.plannedOn().table();
    RoaringBitmap live = StoredRows.live(table, task);
    RoaringBitmap expired = new RoaringBitmap();
    long first = RowExpiry.NEVER;
    try (StoredRows rows = new StoredRows(table, task, trim.expiry().columns(), live)) {
      for (int position : live) {
        int row = rows.seek(position);
        long expiresAt = trim.expiry().ofRow(rows.batch(), row);
        first = Math.min(first, expiresAt);
        if (expiresAt < trim.now()) {
          expired.add(position);
        }
        pace.run();
      }
    }
    if (first < trim.overdue()) {
      return expired;
    }
    earliest.put(file.location(), first);
    return new RoaringBitmap();
  }
}
