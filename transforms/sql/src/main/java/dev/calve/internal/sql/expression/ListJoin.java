package dev.calve.internal.sql.expression;

import dev.calve.internal.column.BytesColumn;
import dev.calve.internal.column.Column;
import dev.calve.internal.column.ListColumn;
import java.io.ByteArrayOutputStream;
import java.util.BitSet;
import java.util.List;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** The texts of a list with a separator between them. It leaves nulls out. */
public record ListJoin(Expression list, Expression separator) implements Expression {
  @Override
  public Type type() {
    return Types.StringType.get();
  }

  @Override
  public Column evaluate(Frame frame, BitSet rows) {
    ListColumn lists = (ListColumn) list.evaluate(frame, rows);
    BytesColumn separators = (BytesColumn) separator.evaluate(frame, rows);
    BytesColumn result = new BytesColumn();
    return frame.fill(
        result, rows, row -> result.add(join(lists, separators, row)), lists, separators);
  }

  @Override
  public List<Expression> operands() {
    return List.of(list, separator);
  }

  @Override
  public String name() {
    return "list_join";
  }

  private static byte[] join(ListColumn lists, BytesColumn separators, int row) {
    BytesColumn texts = (BytesColumn) lists.elements();
    long given = lists.bytes(row, row + 1) + separators.length(row);
    ByteArrayOutputStream joined = new ByteArrayOutputStream();
    int between = 0;
    for (int at = lists.start(row); at < lists.end(row); at++) {
      if (!texts.isNull(at)) {
        Arguments.checkLength((long) joined.size() + between + texts.length(at), given);
        joined.write(separators.data(), separators.start(row), between);
        joined.write(texts.data(), texts.start(at), texts.length(at));
        between = separators.length(row);
      }
    }
    return joined.toByteArray();
  }
}
