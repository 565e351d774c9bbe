package dev.calve.internal.sql.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.calve.internal.column.BytesColumn;
import dev.calve.internal.column.Column;
import dev.calve.internal.column.LongColumn;
import dev.calve.internal.config.Limits;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A call's operands, a row at a time. */
final class Arguments {
  private static final int MAX_GROWTH = 10;
  private static final int EXTRA_LENGTH = 10_000;

  private final List<Expression> operands;
  private final Column[] columns;
  private @Nullable Regex regex;
  private int row;

  Arguments(List<Expression> operands, Column[] columns) {
    this.operands = operands;
    this.columns = columns;
  }

  Arguments at(int next) {
    row = next;
    return this;
  }

  Column[] columns() {
    return columns;
  }

  int count() {
    return columns.length;
  }

  boolean isNull(int index) {
    return columns[index].isNull(row);
  }

  String text(int index) {
    if (operands.get(index) instanceof Constant constant
        && constant.value() instanceof String text) {
      return text;
    }
    BytesColumn column = (BytesColumn) columns[index];
    return new String(column.data(), column.start(row), column.length(row), UTF_8);
  }

  String text(int index, String otherwise) {
    return index < count() ? text(index) : otherwise;
  }

  long whole(int index) {
    return ((LongColumn) columns[index]).get(row);
  }

  double floating(int index) {
    return ((LongColumn) columns[index]).getDouble(row);
  }

  /** The second operand as a regular expression. */
  Regex regex(String flags) {
    String wanted = text(1);
    if (regex == null || !regex.isOf(wanted, flags)) {
      regex = new Regex(wanted, flags);
    }
    return regex;
  }

  void checkLength(long length) {
    long given = 0;
    for (Column column : columns) {
      given += column instanceof BytesColumn text ? text.length(row) : 0;
    }
    checkLength(length, given);
  }

  /** Refuses a result so long that a few records could fill the heap. */
  static void checkLength(long length, long given) {
    if (length > EXTRA_LENGTH + MAX_GROWTH * given) {
      throw new RowFailure(
          "a text would be more than %d times as long as what it is made of, plus %d characters"
              .formatted(MAX_GROWTH, EXTRA_LENGTH));
    } else if (length > Math.max(given, Limits.RECORD_BYTES)) {
      throw new RowFailure("a text would be longer than a record may be");
    }
  }
}
