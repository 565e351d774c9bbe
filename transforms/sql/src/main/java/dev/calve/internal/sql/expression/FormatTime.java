package dev.calve.internal.sql.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.calve.internal.column.BytesColumn;
import dev.calve.internal.column.Column;
import dev.calve.internal.column.LongColumn;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.BitSet;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.DateTimeUtil;

/** STRFTIME: a timestamp as text. */
public record FormatTime(Expression operand, TimePattern pattern) implements Expression.Unary {
  @Override
  public Type type() {
    return Types.StringType.get();
  }

  @Override
  public Column evaluate(Frame frame, BitSet rows) {
    LongColumn times = (LongColumn) operand.evaluate(frame, rows);
    DateTimeFormatter printer = pattern.printer();
    BytesColumn result = new BytesColumn();
    Frame.Step step =
        row -> {
          OffsetDateTime time = DateTimeUtil.timestamptzFromMicros(Unit.checked(times.get(row)));
          result.add(printer.format(time).getBytes(UTF_8));
        };
    return frame.fill(result, rows, step, times);
  }

  @Override
  public String name() {
    return "strftime:" + pattern.name();
  }
}
