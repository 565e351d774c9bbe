package dev.calve.internal.sql.expression;

import dev.calve.internal.column.Column;
import dev.calve.internal.column.ListColumn;
import dev.calve.internal.schema.convert.TypedColumns;
import java.util.BitSet;
import java.util.List;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/**
 * Casts each element of a list.
 *
 * @param cast an expression of {@link #element}
 */
public record ListCast(Expression operand, Expression cast, Type type) implements Expression.Unary {
  private static final String ELEMENT = "element";

  public static Field element(Expression list) {
    return new Field(List.of(ELEMENT), list.type().asListType().elementType());
  }

  @Override
  public Column evaluate(Frame frame, BitSet rows) {
    ListColumn lists = (ListColumn) operand.evaluate(frame, rows);
    StructType input = StructType.of(NestedField.optional(0, ELEMENT, element(operand).type()));
    Frame inner =
        new Frame(new TypedColumns(input, List.of(lists.elements())), lists.elements().size());
    BitSet done = new BitSet();
    rows.stream().forEach(row -> done.set(lists.start(row), lists.end(row)));
    Column values = inner.compute(ELEMENT, cast, done);
    ListColumn result = (ListColumn) Column.of(type);
    Frame.Step step =
        row -> {
          if (done.get(lists.start(row), lists.end(row)).cardinality()
              < lists.end(row) - lists.start(row)) {
            throw new RowFailure(
                "an element of a list cannot be cast. TRY_CAST gives null for such an element");
          }
          result.elements().addAll(values, lists.start(row), lists.end(row));
          result.endList();
        };
    return frame.fill(result, rows, step, lists);
  }

  @Override
  public String name() {
    return "each:" + cast.text();
  }
}
