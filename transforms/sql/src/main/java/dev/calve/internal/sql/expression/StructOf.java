package dev.calve.internal.sql.expression;

import dev.calve.internal.column.Column;
import dev.calve.internal.column.StructColumn;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.StructType;

/** A struct with one of the operands in each field. It is never null. */
public record StructOf(StructType type, List<Expression> operands) implements Expression {
  @Override
  public Column evaluate(Frame frame, BitSet rows) {
    StructColumn result =
        StructColumn.over(
            operands.stream().map(each -> each.evaluate(frame, rows)).toArray(Column[]::new));
    result.endRows(frame.size(), false);
    return result;
  }

  @Override
  public String name() {
    return type.fields().stream()
        .map(field -> new Constant(Types.StringType.get(), field.name()).name())
        .collect(Collectors.joining(",", "struct:", ""));
  }
}
