package dev.calve.internal.datafile.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.calve.internal.column.BytesColumn;
import dev.calve.internal.column.LongColumn;
import dev.calve.internal.column.StructColumn;
import dev.calve.internal.table.DataFileReader;
import dev.calve.internal.table.Records;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.data.GenericDeleteFilter;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.ContentFileUtil;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.RoaringBitmapWriter;

/**
 * A cache of the positions that a table's delete files remove. Files never change, so each is read
 * once.
 */
public final class Deletions {
  /** By the data file's location, and then by the delete file's. */
  private final Map<String, Map<String, RoaringBitmap>> cache = new ConcurrentHashMap<>();

  /** Forgets all other data files. */
  void keepOnly(Set<String> locations) {
    cache.keySet().retainAll(locations);
  }

  /** All deleted positions of a data file, including the rows that equality deletes match. */
  RoaringBitmap of(Table table, FileScanTask task) {
    Map<String, RoaringBitmap> known = known(task.file());
    Set<String> used = new HashSet<>();
    List<DeleteFile> byEquality = new ArrayList<>();
    RoaringBitmap all = new RoaringBitmap();
    for (DeleteFile deletes : task.deletes()) {
      if (deletes.content() == FileContent.EQUALITY_DELETES) {
        byEquality.add(deletes);
      } else {
        used.add(deletes.location());
        all.or(in(table, deletes, task.file()));
      }
    }
    if (!byEquality.isEmpty()) {
      String name = byEquality.stream().map(DeleteFile::location).sorted().collect(joining("\n"));
      used.add(name);
      all.or(known.computeIfAbsent(name, any -> matching(table, task, byEquality)));
    }
    known.keySet().retainAll(used);
    return all;
  }

  /** The positions in one position delete file or deletion vector. */
  RoaringBitmap in(Table table, DeleteFile deletes, DataFile file) {
    return known(file)
        .computeIfAbsent(deletes.location(), any -> Uncheck.get(() -> read(table, deletes, file)));
  }

  /** Saves reading back a file that was just written. */
  void remember(DeleteFile deletes, DataFile file, RoaringBitmap positions) {
    known(file).put(deletes.location(), positions);
  }

  private Map<String, RoaringBitmap> known(DataFile file) {
    return cache.computeIfAbsent(file.location(), any -> new HashMap<>());
  }

  private static RoaringBitmap read(Table table, DeleteFile deletes, DataFile file)
      throws IOException {
    RoaringBitmapWriter<RoaringBitmap> positions = RoaringBitmapWriter.writer().get();
    if (deletes.format() != FileFormat.PARQUET) {
      new BaseDeleteLoader(each -> table.io().newInputFile(each))
          .loadPositionDeletes(List.of(deletes), file.location())
          .forEach(position -> positions.add((int) position));
      return positions.get();
    }
    // A file that has one data file's deletes alone repeats that path, so it is not read.
    boolean isShared = !ContentFileUtil.isFileScoped(deletes);
    if (!isShared && !file.location().equals(ContentFileUtil.referencedDataFileLocation(deletes))) {
      return positions.get();
    }
    Schema columns =
        isShared
            ? new Schema(MetadataColumns.DELETE_FILE_POS, MetadataColumns.DELETE_FILE_PATH)
            : new Schema(MetadataColumns.DELETE_FILE_POS);
    BytesColumn path = new BytesColumn();
    path.add(file.location().getBytes(UTF_8));

    try (DataFileReader reader =
        new DataFileReader(table, table.io().newInputFile(deletes), Map.of(), columns, null)) {
      for (long at = 0, count = reader.rowCount(); at < count; ) {
        StructColumn batch = reader.read(at, Integer.MAX_VALUE);
        for (int row = 0; row < batch.size(); row++) {
          if (!isShared || path.compare(0, (BytesColumn) batch.field(1), row) == 0) {
            positions.add((int) ((LongColumn) batch.field(0)).get(row));
          }
        }
        at += batch.size();
      }
    }
    return positions.get();
  }

  private static RoaringBitmap matching(Table table, FileScanTask task, List<DeleteFile> deletes) {
    List<Integer> ids =
        deletes.stream().flatMap(file -> file.equalityFieldIds().stream()).distinct().toList();
    Schema columns = Records.columns(table, ids);
    GenericDeleteFilter filter = new GenericDeleteFilter(table.io(), task, columns, columns);
    Predicate<Record> stays = filter.eqDeletedRowFilter();
    RoaringBitmap positions = new RoaringBitmap();
    try (CloseableIterable<Record> rows = Records.readAll(table, task, filter.requiredSchema())) {
      int position = 0;
      for (Record row : rows) {
        if (!stays.test(row)) {
          positions.add(position);
        }
        position++;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return positions;
  }
}
