package dev.calve.internal.sql.expression;

import dev.calve.internal.column.Column;
import dev.calve.internal.column.ListColumn;
import dev.calve.internal.column.LongColumn;
import java.util.BitSet;
import java.util.List;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Whether a list has a value of its elements' primitive type. Null elements equal nothing. */
public record ListContains(Expression list, Expression value) implements Expression {
  @Override
  public Type type() {
    return Types.BooleanType.get();
  }

  @Override
  public Column evaluate(Frame frame, BitSet rows) {
    ListColumn lists = (ListColumn) list.evaluate(frame, rows);
    Column values = value.evaluate(frame, rows);
    LongColumn result = new LongColumn();
    return frame.fill(
        result, rows, row -> result.add(has(lists, values, row) ? 1 : 0), lists, values);
  }

  @Override
  public List<Expression> operands() {
    return List.of(list, value);
  }

  @Override
  public String name() {
    return "list_contains";
  }

  private boolean has(ListColumn lists, Column values, int row) {
    Column elements = lists.elements();
    Type type = value.type();
    for (int at = lists.start(row); at < lists.end(row); at++) {
      if (!elements.isNull(at) && Comparison.compare(type, elements, at, values, row) == 0) {
        return true;
      }
    }
    return false;
  }
}
