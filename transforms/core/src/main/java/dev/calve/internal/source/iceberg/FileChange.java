package dev.calve.internal.source.iceberg;

import dev.calve.internal.config.RefusedException;
import dev.calve.internal.datafile.rows.FileRows;
import dev.calve.internal.datafile.rows.StoredRows;
import java.util.stream.Stream;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Rows of one data file that a snapshot adds or takes away: those that are live under the delete
 * files of {@code task}, and not under those of {@code other}, less the {@code copied} ones.
 */
record FileChange(
    FileScanTask task, @Nullable FileScanTask other, boolean deletes, RoaringBitmap copied) {
  FileChange {
    String location = task.file().location();
    if (task.file().format() != FileFormat.PARQUET) {
      throw new RefusedException(
          "Cannot read " + location + ": only Parquet files are read. " + FileRows.RELOAD);
    }
    if (Stream.concat(Stream.of(task), Stream.ofNullable(other))
        .flatMap(each -> each.deletes().stream())
        .anyMatch(file -> file.content() == FileContent.EQUALITY_DELETES)) {
      throw new RefusedException(
          "Cannot read "
              + location
              + ": it has equality deletes. Compact them away with calve maintain, have the table's"
              + " writer use position deletes, and copy the table again.");
    }
  }

  FileChange(FileScanTask task, @Nullable FileScanTask other, boolean deletes) {
    this(task, other, deletes, new RoaringBitmap());
  }

  /** Whether the file itself comes or goes. */
  boolean isOfWholeFile() {
    return other == null;
  }

  FileChange without(RoaringBitmap positions) {
    return new FileChange(task, other, deletes, positions);
  }

  RoaringBitmap positions(Table table) {
    RoaringBitmap rows = RoaringBitmap.andNot(StoredRows.live(table, task), copied);
    return other == null ? rows : RoaringBitmap.andNot(rows, StoredRows.live(table, other));
  }
}
