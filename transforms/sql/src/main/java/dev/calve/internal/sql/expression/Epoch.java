package dev.calve.internal.sql.expression;

import dev.calve.internal.column.Column;
import dev.calve.internal.column.LongColumn;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.BitSet;
import java.util.Locale;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.TimestampType;

/** Converts a count of units since 1970 in UTC to its instant, or a timestamp to that count. */
public record Epoch(Unit unit, Expression operand) implements Expression.Unary {
  @Override
  public Type type() {
    return isToCount() ? Types.LongType.get() : TimestampType.withZone();
  }

  @Override
  public Column evaluate(Frame frame, BitSet rows) {
    Column values = operand.evaluate(frame, rows);
    LongColumn result = new LongColumn();
    Frame.Step step =
        isToCount()
            ? row -> result.add(Math.floorDiv(((LongColumn) values).get(row), unit.micros))
            : row -> result.add(Unit.checked(micros(values, row)));
    return frame.fill(result, rows, step, values);
  }

  @Override
  public String name() {
    return (isToCount() ? "to_epoch:" : "from_epoch:") + unit.name().toLowerCase(Locale.ROOT);
  }

  private boolean isToCount() {
    return operand.type().typeId() == TypeID.TIMESTAMP;
  }

  private long micros(Column counts, int row) {
    return Numbers.isWhole(operand.type())
        ? Math.multiplyExact(((LongColumn) counts).get(row), unit.micros)
        : Numbers.exact(counts, row, operand.type())
            .multiply(BigDecimal.valueOf(unit.micros))
            .setScale(0, RoundingMode.HALF_UP)
            .longValueExact();
  }
}
