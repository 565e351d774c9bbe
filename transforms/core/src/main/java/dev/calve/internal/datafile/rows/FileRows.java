package dev.calve.internal.datafile.rows;

import dev.calve.internal.config.RefusedException;
import dev.calve.internal.schema.convert.OldColumns;
import dev.calve.internal.table.DataFileReader;
import dev.calve.internal.table.FileCache;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.PartitionUtil;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** A data file, in a table or staged for it, and which of its rows one commit leaves live. */
public final class FileRows {
  /** The remedy for a table that has a file which only {@code calve scan} can read. */
  public static final String RELOAD =
      "Save the table's rows with calve scan --json, and load them into a new table with"
          + " files-to-iceberg.";

  private final Table table;
  private final DataFile file;

  /** Null for a staged file. */
  private final @Nullable FileScanTask task;

  private final Deletions deletions;
  private final RoaringBitmap removed = new RoaringBitmap();
  private @Nullable RoaringBitmap deletedBefore;
  private boolean emptied;

  private FileRows(Table table, DataFile file, @Nullable FileScanTask task, Deletions deletions) {
    if (file.format() != FileFormat.PARQUET || file.recordCount() > Integer.MAX_VALUE) {
      throw new RefusedException(
          "Cannot read the rows of "
              + file.location()
              + ": only Parquet files of up to 2 billion rows are read. "
              + RELOAD);
    }
    this.table = table;
    this.file = file;
    this.task = task;
    this.deletions = deletions;
  }

  static FileRows committed(Table table, FileScanTask task, Deletions deletions) {
    return new FileRows(table, task.file(), task, deletions);
  }

  /** A file that is not in the table yet. None of its rows is live until it is added. */
  static FileRows staged(Table table, DataFile file, Deletions deletions) {
    FileRows rows = new FileRows(table, file, null, deletions);
    rows.removeAll();
    return rows;
  }

  /** Runs of these files whose small ones the cache can hold together. */
  static List<List<FileRows>> inGroups(List<FileRows> files) {
    List<List<FileRows>> groups = new ArrayList<>();
    long bytes = 0;
    for (FileRows rows : files) {
      if (groups.isEmpty() || bytes >= FileCache.FETCH_BYTES / 2) {
        groups.add(new ArrayList<>());
        bytes = 0;
      }
      groups.get(groups.size() - 1).add(rows);
      bytes +=
          rows.parts()
              .mapToLong(ContentFile::fileSizeInBytes)
              .filter(size -> size <= FileCache.LARGEST)
              .sum();
    }
    return groups;
  }

  /** Fetches the small ones among these files and their delete files, to be read in turn. */
  static void fetch(Table table, List<FileRows> files) {
    FileCache.fetchFiles(table.io(), files.stream().flatMap(FileRows::parts).toList());
  }

  /** The files in order. Each group is fetched when its first file is reached. */
  static Iterable<FileRows> fetchedInTurn(Table table, List<FileRows> files) {
    return () ->
        inGroups(files).stream()
            .flatMap(
                group -> {
                  fetch(table, group);
                  return group.stream();
                })
            .iterator();
  }

  private Stream<ContentFile<?>> parts() {
    return Stream.concat(
        Stream.of(file),
        task == null || deletedBefore != null ? Stream.empty() : task.deletes().stream());
  }

  public DataFile file() {
    return file;
  }

  public boolean isStaged() {
    return task == null;
  }

  boolean isLive(int position) {
    return !removed.contains(position) && !deletedBefore().contains(position);
  }

  /** Makes a row of a staged file live. */
  public void add(int position) {
    removed.remove(position);
    emptied = false;
  }

  public void addAll() {
    removed.clear();
    emptied = false;
  }

  public void remove(int position) {
    removed.add(position);
  }

  public void remove(RoaringBitmap positions) {
    removed.or(positions);
  }

  public void removeAll() {
    removed.add(0, file.recordCount());
    emptied = true;
  }

  public long removedCount() {
    return removed.getLongCardinality();
  }

  /** The positions that this commit removes, or in a staged file has not added. */
  RoaringBitmap removed() {
    return removed;
  }

  /** False only if it is known, without reading delete files, that no row is live. */
  boolean mayHaveRows() {
    return !emptied;
  }

  /** Whether this commit leaves the file no live rows. */
  boolean isGone() {
    return emptied
        || (!removed.isEmpty()
            && RoaringBitmap.orCardinality(removed, deletedBefore()) >= file.recordCount());
  }

  /** The positions that earlier commits deleted. The delete files are read on the first call. */
  RoaringBitmap deletedBefore() {
    if (deletedBefore == null) {
      deletedBefore = task == null ? new RoaringBitmap() : deletions.of(table, task);
    }
    return deletedBefore;
  }

  /** The positions of the rows that this commit leaves live. */
  public RoaringBitmap live() {
    RoaringBitmap live = RoaringBitmap.bitmapOfRange(0, file.recordCount());
    live.andNot(removed);
    live.andNot(deletedBefore());
    return live;
  }

  /**
   * Refuses a file whose row count differs from the table's metadata, as positions in it could be
   * wrong.
   *
   * @param wanted all the positions that will be read, or null
   */
  DataFileReader open(Schema columns, @Nullable RoaringBitmap wanted) throws IOException {
    DataFileReader reader =
        new DataFileReader(
            table,
            table.io().newInputFile(file),
            task == null ? Map.of() : PartitionUtil.constantsMap(task),
            columns,
            wanted,
            OldColumns::narrowed);
    if (reader.rowCount() != file.recordCount()) {
      reader.close();
      throw new RefusedException(
          "Cannot use %s: it has %d rows, and the table says %d."
              .formatted(file.location(), reader.rowCount(), file.recordCount()));
    }
    return reader;
  }

  /** The delete files that apply to no other data file. */
  List<DeleteFile> ownDeletes() {
    return task == null
        ? List.of()
        : task.deletes().stream().filter(ContentFileUtil::isFileScoped).toList();
  }
}
