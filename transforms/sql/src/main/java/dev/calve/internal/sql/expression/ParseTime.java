package dev.calve.internal.sql.expression;

import dev.calve.internal.column.Column;
import dev.calve.internal.column.LongColumn;
import java.time.DateTimeException;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.BitSet;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.TimestampType;
import org.apache.iceberg.util.DateTimeUtil;

/** STRPTIME: the timestamp that a text spells. It is an instant if the pattern has an offset. */
public record ParseTime(Expression operand, TimePattern pattern, boolean isTry)
    implements Expression.Unary {
  @Override
  public Type type() {
    return pattern.has("z") ? TimestampType.withZone() : TimestampType.withoutZone();
  }

  @Override
  public Column evaluate(Frame frame, BitSet rows) {
    Column texts = operand.evaluate(frame, rows);
    DateTimeFormatter parser = pattern.parser();
    LongColumn result = new LongColumn();
    Frame.Step step =
        row -> {
          try {
            OffsetDateTime time = parser.parse(Parsing.text(texts, row), OffsetDateTime::from);
            result.add(
                Unit.checked(
                    DateTimeUtil.microsFromTimestamptz(time.truncatedTo(ChronoUnit.MICROS))));
          } catch (DateTimeException | RowFailure e) {
            if (!isTry) {
              throw new RowFailure(
                  "a text is no time of its pattern. TRY_STRPTIME gives null for such a text");
            }
            result.addNull();
          }
        };
    return frame.fill(result, rows, step, texts);
  }

  @Override
  public String name() {
    return (isTry ? "try_strptime:" : "strptime:") + pattern.name();
  }
}
