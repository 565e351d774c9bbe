package dev.calve.internal.convert;

import dev.calve.internal.batch.Column;
import dev.calve.internal.batch.StructColumn;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/**
 * Values that need no decoding, on their way into slots.
 *
 * @param type names them. Pass the same object for the same type.
 */
public record TypedColumns(StructType type, List<Column> columns) {
  public static TypedColumns of(StructType type, StructColumn rows) {
    return new TypedColumns(
        type, IntStream.range(0, type.fields().size()).mapToObj(rows::field).toList());
  }

  public List<String> names() {
    return type.fields().stream().map(NestedField::name).toList();
  }

  /** Returns what puts the values at an index into the current row, which the caller then ends. */
  public IntConsumer filler(StructSlot row) {
    NestedField[] fields = type.fields().toArray(NestedField[]::new);
    Column[] sources = columns.toArray(Column[]::new);
    int[] targets = Arrays.stream(fields).mapToInt(field -> row.indexOf(field.name())).toArray();
    List<NestedField> wanted = row.type().asStructType().fields();
    boolean[] isCopied = new boolean[fields.length];
    for (int i = 0; i < fields.length; i++) {
      isCopied[i] =
          targets[i] >= 0 && Slot.isCopied(fields[i].type(), wanted.get(targets[i]).type());
    }
    return index -> {
      if (targets.length > 0) {
        row.declare(type);
      }
      for (int i = 0; i < targets.length; i++) {
        if (isCopied[i] && !sources[i].isNull(index)) {
          row.copy(targets[i], sources[i], index);
        } else if (targets[i] >= 0) {
          row.field(targets[i]).put(sources[i], index, fields[i].type());
        } else if (!sources[i].isNull(index)) {
          row.unknown(fields[i].name());
        }
      }
    };
  }
}
