package dev.calve.internal.write;

import dev.calve.internal.batch.BytesColumn;
import dev.calve.internal.batch.Column;
import dev.calve.internal.batch.ListColumn;
import dev.calve.internal.batch.LongColumn;
import dev.calve.internal.batch.StructColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.FieldMetrics;
import org.apache.iceberg.Schema;
import org.apache.iceberg.parquet.ParquetValueWriter;
import org.apache.iceberg.parquet.TripleWriter;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ColumnWriter;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;

/** Writes rows from columns into Parquet's columns, with the levels that nesting needs. */
final class ParquetRows implements ParquetValueWriter<RowRef> {
  private static final int LARGE_BYTES = 16 << 10;

  private RowRef current = new RowRef();
  private final List<Leaf> leaves = new ArrayList<>();
  private final List<ColumnDescriptor> descriptors;
  private final Node root;

  ParquetRows(Schema schema, MessageType parquet) {
    descriptors = parquet.getColumns();
    root = struct(schema.columns(), 0, 0);
  }

  @Override
  public void write(int repetition, RowRef value) {
    current = value;
    root.write(value.rows, value.row, repetition);
  }

  @Override
  public List<TripleWriter<?>> columns() {
    // Only a writer that wraps this one would ask.
    return List.of();
  }

  @Override
  public void setColumnStore(ColumnWriteStore store) {
    leaves.forEach(leaf -> leaf.writer = store.getColumnWriter(leaf.descriptor));
  }

  @Override
  public Stream<FieldMetrics<?>> metrics() {
    return leaves.stream().filter(Leaf::isFloating).map(Leaf::metrics);
  }

  private Node node(NestedField field, int parentDefinition, int repetition) {
    int definition = parentDefinition + (field.isOptional() ? 1 : 0);
    Type type = field.type();
    return switch (type.typeId()) {
      case STRUCT -> struct(type.asStructType().fields(), definition, repetition);
      case VARIANT -> struct(Column.VARIANT_PARTS, definition, repetition);
      case LIST ->
          new Repeated(
              node(type.asListType().fields().get(0), definition + 1, repetition + 1),
              definition,
              repetition + 1);
      case MAP ->
          new Repeated(
              struct(type.asMapType().fields(), definition + 1, repetition + 1),
              definition,
              repetition + 1);
      default -> {
        Leaf leaf = new Leaf(field.fieldId(), descriptors.get(leaves.size()));
        leaves.add(leaf);
        yield leaf;
      }
    };
  }

  private Node struct(List<NestedField> fields, int definition, int repetition) {
    return new Struct(
        fields.stream().map(f -> node(f, definition, repetition)).toArray(Node[]::new), definition);
  }

  private interface Node {
    void write(Column column, int row, int repetition);

    /** Writes that a parent is null or empty. */
    void absent(int repetition, int definition);
  }

  private record Struct(Node[] fields, int definition) implements Node {
    @Override
    public void write(Column column, int row, int repetition) {
      if (column.isNull(row)) {
        absent(repetition, definition - 1);
        return;
      }
      for (int i = 0; i < fields.length; i++) {
        fields[i].write(((StructColumn) column).field(i), row, repetition);
      }
    }

    @Override
    public void absent(int repetition, int level) {
      for (Node field : fields) {
        field.absent(repetition, level);
      }
    }
  }

  private record Repeated(Node element, int definition, int ownRepetition) implements Node {
    @Override
    public void write(Column column, int row, int repetition) {
      ListColumn list = (ListColumn) column;
      int first = list.start(row);
      if (first == list.end(row)) {
        absent(repetition, list.isNull(row) ? definition - 1 : definition);
      }
      for (int i = first; i < list.end(row); i++) {
        element.write(list.elements(), i, i == first ? repetition : ownRepetition);
      }
    }

    @Override
    public void absent(int repetition, int level) {
      element.absent(repetition, level);
    }
  }

  private final class Leaf implements Node {
    private final int fieldId;
    private final ColumnDescriptor descriptor;
    private final PrimitiveType.PrimitiveTypeName physical;
    private final int definition;

    @SuppressWarnings("NullAway.Init") // Set for each row group, before its first row.
    private ColumnWriter writer;

    // Parquet's own statistics count no NaNs, and one NaN spoils their bounds.
    private long nulls;
    private long nans;
    private long numbers;
    private double least = Double.POSITIVE_INFINITY;
    private double most = Double.NEGATIVE_INFINITY;

    Leaf(int fieldId, ColumnDescriptor descriptor) {
      this.fieldId = fieldId;
      this.descriptor = descriptor;
      this.physical = descriptor.getPrimitiveType().getPrimitiveTypeName();
      this.definition = descriptor.getMaxDefinitionLevel();
    }

    @Override
    public void write(Column column, int row, int repetition) {
      if (column.isNull(row)) {
        absent(repetition, definition - 1);
      } else if (column instanceof BytesColumn bytes) {
        if (bytes.length(row) >= LARGE_BYTES) {
          current.largeBytes += bytes.length(row);
        }
        // "Reused" makes the dictionary copy what it keeps, instead of holding on to the batch.
        writer.write(
            Binary.fromReusedByteArray(bytes.data(), bytes.start(row), bytes.length(row)),
            repetition,
            definition);
      } else {
        LongColumn longs = (LongColumn) column;
        switch (physical) {
          case BOOLEAN -> writer.write(longs.get(row) != 0, repetition, definition);
          case INT32 -> writer.write((int) longs.get(row), repetition, definition);
          case FLOAT -> writer.write((float) count(longs.getDouble(row)), repetition, definition);
          case DOUBLE -> writer.write(count(longs.getDouble(row)), repetition, definition);
          default -> writer.write(longs.get(row), repetition, definition);
        }
      }
    }

    @Override
    public void absent(int repetition, int level) {
      nulls++;
      writer.writeNull(repetition, level);
    }

    boolean isFloating() {
      return physical == PrimitiveType.PrimitiveTypeName.FLOAT
          || physical == PrimitiveType.PrimitiveTypeName.DOUBLE;
    }

    FieldMetrics<?> metrics() {
      long values = nulls + nans + numbers;
      if (numbers == 0) {
        return new FieldMetrics<>(fieldId, values, nulls, nans);
      }
      return physical == PrimitiveType.PrimitiveTypeName.FLOAT
          ? new FieldMetrics<>(fieldId, values, nulls, nans, (float) least, (float) most)
          : new FieldMetrics<>(fieldId, values, nulls, nans, least, most);
    }

    private double count(double value) {
      if (Double.isNaN(value)) {
        nans++;
      } else {
        numbers++;
        least = Math.min(least, value);
        most = Math.max(most, value);
      }
      return value;
    }
  }
}
