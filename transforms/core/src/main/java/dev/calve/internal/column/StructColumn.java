package dev.calve.internal.column;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import org.apache.iceberg.types.Types.NestedField;

/** Rows of named fields. Each field has a value for every row: null where the struct is null. */
public final class StructColumn extends Column {
  private final Column[] fields;

  private StructColumn(Column[] fields) {
    this.fields = fields;
  }

  public static StructColumn of(List<NestedField> fields) {
    return new StructColumn(
        fields.stream().map(field -> Column.of(field.type())).toArray(Column[]::new));
  }

  /** Has no rows yet, even if its fields have: see {@link #endRows}. */
  public static StructColumn over(Column[] fields) {
    return new StructColumn(fields);
  }

  /** The same rows with other fields. The two share memory, so neither may change. */
  public StructColumn withFields(Column[] others) {
    StructColumn rows = new StructColumn(others);
    rows.nulls = nulls;
    rows.size = size;
    return rows;
  }

  /** How many fields it has. */
  public int width() {
    return fields.length;
  }

  public Column field(int index) {
    Column field = fields[index];
    if (field.size < size) {
      field.addNulls(size - field.size);
    }
    return field;
  }

  @Override
  public void fillGaps() {
    for (int i = 0; i < fields.length; i++) {
      field(i).fillGaps();
    }
  }

  /**
   * Ends a row. A field that has been given no value gets its null when it is next asked for, so
   * that absent fields cost next to nothing. Call {@link #fillGaps} before such rows are handed on.
   */
  public void endRow() {
    next(false);
  }

  /** Ends so many rows, for which each field has its values already, or its nulls. */
  public void endRows(int count, boolean areNull) {
    next(count, areNull);
  }

  @Override
  public void addNulls(int count) {
    for (int i = 0; i < fields.length; i++) {
      field(i).addNulls(count);
    }
    next(count, true);
  }

  @Override
  public void addAll(Column from, int start, int end) {
    for (int i = 0; i < fields.length; i++) {
      field(i).addAll(((StructColumn) from).field(i), start, end);
    }
    next(from, start, end);
  }

  @Override
  public void addNull() {
    for (int i = 0; i < fields.length; i++) {
      field(i).addNull();
    }
    next(true);
  }

  @Override
  public void add(Column from, int row) {
    for (int i = 0; i < fields.length; i++) {
      field(i).add(((StructColumn) from).field(i), row);
    }
    next(from.nulls[row]);
  }

  @Override
  public void truncate(int rows) {
    size = rows;
    for (Column field : fields) {
      field.truncate(Math.min(rows, field.size));
    }
  }

  @Override
  public long bytes(int from, int to) {
    long bytes = (long) to - from;
    for (int i = 0; i < fields.length; i++) {
      bytes += field(i).bytes(from, to);
    }
    return bytes;
  }

  @Override
  void expectContents(double times) {
    for (int i = 0; i < fields.length; i++) {
      field(i).expect(times);
    }
  }

  @Override
  void writeValues(DataOutput out) throws IOException {
    for (int i = 0; i < fields.length; i++) {
      field(i).write(out);
    }
  }

  @Override
  void readValues(DataInput in) throws IOException {
    for (Column field : fields) {
      field.read(in);
    }
  }
}
