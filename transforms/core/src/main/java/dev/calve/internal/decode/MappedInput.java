package dev.calve.internal.decode;

import dev.calve.internal.schema.convert.StructSlot;
import java.util.List;
import java.util.function.IntPredicate;
import org.apache.iceberg.types.Types.StructType;
import org.jspecify.annotations.Nullable;

/** The rows that a user's function has made of a run of records. */
final class MappedInput extends ExpandedInput {
  private final StructType type;
  private final List<@Nullable Object[]> values;

  /** Each of {@code values} is a row of {@code type}, in plain Java. */
  MappedInput(Input source, RecordRows rows, StructType type, List<@Nullable Object[]> values) {
    super(source, rows);
    this.type = type;
    this.values = values;
  }

  @Override
  public IntPredicate decoder(StructSlot row) {
    int[] targets = type.fields().stream().mapToInt(field -> row.indexOf(field.name())).toArray();
    return index -> {
      row.declare(type);
      @Nullable Object[] own = values.get(index);
      for (int i = 0; i < targets.length; i++) {
        if (targets[i] >= 0) {
          row.field(targets[i]).put(own[i]);
        } else if (own[i] != null) {
          row.unknown(type.fields().get(i).name());
        }
      }
      row.endRow();
      return true;
    };
  }
}
