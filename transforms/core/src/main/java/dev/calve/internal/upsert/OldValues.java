package dev.calve.internal.upsert;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Some columns of some rows of a data file, to be asked for in the order of their positions. */
final class OldValues implements Closeable {
  private final List<NestedField> columns;
  private final CloseableIterable<Record> rows;
  private final Iterator<Record> next;
  private @Nullable Record row;
  private int at = -1;

  OldValues(Table table, @Nullable Target file, List<NestedField> columns, int[] positions) {
    this.columns = columns;
    this.rows =
        file == null || columns.isEmpty() || positions.length == 0
            ? CloseableIterable.empty()
            : file.read(table, new Schema(columns));
    this.next = rows.iterator();
  }

  @Nullable Object get(NestedField column, int position) {
    for (; at < position; at++) {
      row = next.next();
    }
    return requireNonNull(row).get(columns.indexOf(column));
  }

  @Override
  public void close() throws IOException {
    rows.close();
  }
}
