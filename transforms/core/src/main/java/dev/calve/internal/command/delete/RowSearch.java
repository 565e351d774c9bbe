package dev.calve.internal.command.delete;

import dev.calve.internal.column.StructColumn;
import dev.calve.internal.command.delete.Condition.Matches;
import dev.calve.internal.datafile.rows.StoredRows;
import dev.calve.internal.table.DataFileReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.io.function.IOFunction;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the rows of files that meet a condition, deleted ones too. Files never change, so each is
 * read once. Thread-safe.
 */
final class RowSearch {
  private final Condition condition;
  private final Map<String, Matches> byFile = new ConcurrentHashMap<>();

  RowSearch(Condition condition) {
    this.condition = condition;
  }

  Matches in(Table table, FileScanTask task) {
    Matches known = byFile.get(task.file().location());
    if (known != null) {
      return known;
    }
    long count = task.file().recordCount();
    try (StoredRows rows =
        new StoredRows(table, task, condition.columns(), RoaringBitmap.bitmapOfRange(0, count))) {
      return search(
          task.file().location(),
          count,
          position -> {
            rows.seek(position);
            return rows.batch();
          });
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** For a file that is not among the table's data files. Any may match if it cannot be read. */
  boolean mayBeIn(Table table, String location) {
    Matches known = byFile.get(location);
    if (known != null) {
      return !known.areNone();
    }
    Schema columns =
        new Schema(condition.columns().columns().stream().map(NestedField::asOptional).toList());
    try (DataFileReader rows =
        new DataFileReader(table, table.io().newInputFile(location), Map.of(), columns, null)) {
      return !search(location, rows.rowCount(), position -> rows.read(position, Integer.MAX_VALUE))
          .areNone();
    } catch (IOException | RuntimeException unfinishedOrGone) {
      return true;
    }
  }

  private Matches search(String location, long count, IOFunction<Integer, StructColumn> read)
      throws IOException {
    RoaringBitmap rows = new RoaringBitmap();
    RoaringBitmap failed = new RoaringBitmap();
    String why = "";
    for (int position = 0; position < count; ) {
      StructColumn batch = read.apply(position);
      Matches found = condition.in(batch);
      rows.or(RoaringBitmap.addOffset(found.rows(), position));
      failed.or(RoaringBitmap.addOffset(found.failed(), position));
      why = why.isEmpty() ? found.why() : why;
      position += batch.size();
    }
    Matches all = new Matches(rows, failed, why);
    byFile.put(location, all.areNone() ? Matches.NONE : all);
    return all;
  }
}
