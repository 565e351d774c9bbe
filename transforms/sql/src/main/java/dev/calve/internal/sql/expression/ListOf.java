package dev.calve.internal.sql.expression;

import dev.calve.internal.column.Column;
import dev.calve.internal.column.ListColumn;
import java.util.BitSet;
import java.util.List;
import org.apache.iceberg.types.Type;

/** A list of values that have its elements' type. */
public record ListOf(Type type, List<Expression> operands) implements Expression {
  @Override
  public Column evaluate(Frame frame, BitSet rows) {
    List<Column> columns = operands.stream().map(each -> each.evaluate(frame, rows)).toList();
    ListColumn result = (ListColumn) Column.of(type);
    Frame.Step step =
        row -> {
          columns.forEach(column -> result.elements().add(column, row));
          result.endList();
        };
    return frame.fill(result, rows, step);
  }

  @Override
  public String name() {
    return "list";
  }
}
