package dev.calve.internal.sql.expression;

import dev.calve.internal.column.Column;
import dev.calve.internal.column.LongColumn;
import java.util.BitSet;
import java.util.List;
import org.apache.iceberg.types.Type;

/**
 * A timestamp plus so many months, or else microseconds. A day past the month's end becomes its
 * last.
 */
public record Shift(Expression time, Expression amount, boolean inMonths) implements Expression {
  private static final long MAX_MONTHS = 12 * 10_000;

  @Override
  public Type type() {
    return time.type();
  }

  @Override
  public Column evaluate(Frame frame, BitSet rows) {
    LongColumn times = (LongColumn) time.evaluate(frame, rows);
    LongColumn amounts = (LongColumn) amount.evaluate(frame, rows);
    LongColumn result = new LongColumn();
    Frame.Step step = row -> result.add(Unit.checked(shift(times.get(row), amounts.get(row))));
    return frame.fill(result, rows, step, times, amounts);
  }

  @Override
  public List<Expression> operands() {
    return List.of(time, amount);
  }

  @Override
  public String name() {
    return inMonths ? "plus_months" : "plus_micros";
  }

  long shift(long micros, long by) {
    if (!inMonths) {
      return Math.addExact(micros, by);
    }
    long months = Math.max(-MAX_MONTHS, Math.min(MAX_MONTHS, by));
    return Unit.date(micros).plusMonths(months).toEpochDay() * Unit.DAY.micros
        + Math.floorMod(micros, Unit.DAY.micros);
  }
}
