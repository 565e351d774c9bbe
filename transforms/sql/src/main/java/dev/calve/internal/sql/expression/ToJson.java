package dev.calve.internal.sql.expression;

import dev.calve.internal.column.BytesColumn;
import dev.calve.internal.column.Column;
import dev.calve.internal.column.StructColumn;
import dev.calve.internal.column.VariantValues;
import java.util.BitSet;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Any value as the text of JSON. */
public record ToJson(Expression operand) implements Expression.Unary {
  @Override
  public Type type() {
    return Types.StringType.get();
  }

  @Override
  public Column evaluate(Frame frame, BitSet rows) {
    Column values = operand.evaluate(frame, rows);
    Type from = operand.type();
    BytesColumn result = new BytesColumn();
    Frame.Step step =
        row -> {
          long given = values.bytes(row, row + 1);
          result.add(
              from.isVariantType()
                  ? JsonWriter.write(VariantValues.variant((StructColumn) values, row).value())
                  : JsonWriter.write(
                      values, row, from, length -> Arguments.checkLength(length, given)));
        };
    return frame.fill(result, rows, step, values);
  }

  @Override
  public String name() {
    return "to_json";
  }
}
