package dev.calve.internal.maintain;

import java.util.List;
import org.apache.iceberg.Table;

/**
 * How a table's current snapshot stands against the targets that start maintenance.
 *
 * @param smallFiles the files under three quarters of the target size, not counting deleted rows
 * @param mostSmallFiles in one partition
 * @param deletedRows the rows that position deletes and deletion vectors of single files hide
 * @param mostDeletedRows in one partition
 * @param mostSharedDeletes the most delete files on one data file, counting those that may cover
 *     several data files
 * @param filesWithEqualityDeletes the data files to which equality deletes apply
 * @param smallManifests the data manifests that are worth merging
 * @param sizes how many data files are no larger than each of {@link #SIZE_BOUNDS}, and larger than
 *     the one before
 */
public record TableHealth(
    long files,
    long bytes,
    long rows,
    long targetFileSize,
    long smallFiles,
    long mostSmallFiles,
    long deleteFiles,
    long deletedRows,
    long mostDeletedRows,
    int mostSharedDeletes,
    long filesWithEqualityDeletes,
    int manifests,
    int smallManifests,
    int snapshots,
    List<Long> sizes) {
  public static final List<Long> SIZE_BOUNDS =
      List.of(64L << 10, 1L << 20, 8L << 20, 32L << 20, 128L << 20, 512L << 20, Long.MAX_VALUE);

  static final double SMALL_SHARE = 0.75;

  /** Maintenance starts at these limits, so a healthy table can be a little past them. */
  static final int MOST_SMALL_FILES = 32;

  /** As in Iceberg's own compaction. */
  static final double MOST_DELETED_SHARE = 0.3;

  /** No table that maintenance keeps up with has more. */
  public static final double UNHEALTHY_DELETED_SHARE = 0.4;

  private static final double FAR_BEHIND = 2;
  private static final long MANY_DELETED_ROWS = 1_000_000;

  static final int MOST_SMALL_MANIFESTS = 40;

  /** Whether compaction is so far behind that its CPU budget must give way. */
  boolean isFarBehind() {
    return mostSmallFiles > FAR_BEHIND * MOST_SMALL_FILES
        || (deletedShare() > UNHEALTHY_DELETED_SHARE && mostDeletedRows > MANY_DELETED_ROWS);
  }

  /** Reads all the manifests of the current snapshot. */
  public static TableHealth of(Table table, long targetFileSize) {
    return FileInventory.of(table, table.newScan(), targetFileSize, partition -> false).health();
  }

  public double deletedShare() {
    return deletedRows / (double) Math.max(1, rows);
  }
}
