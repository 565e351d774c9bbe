package dev.calve.internal.sql.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.calve.internal.column.Column;
import dev.calve.internal.column.ListColumn;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** The parts of a text between its separators. An empty separator splits nothing. */
public record Split(Expression whole, Expression separator) implements Expression {
  @Override
  public Type type() {
    return TextLists.TYPE;
  }

  @Override
  public Column evaluate(Frame frame, BitSet rows) {
    Column[] columns = {whole.evaluate(frame, rows), separator.evaluate(frame, rows)};
    Arguments arguments = new Arguments(operands(), columns);
    ListColumn result = (ListColumn) Column.of(type());
    Frame.Step step =
        row -> TextLists.add(result, to -> split(arguments.at(row).text(0), arguments.text(1), to));
    return frame.fill(result, rows, step, columns);
  }

  @Override
  public List<Expression> operands() {
    return List.of(whole, separator);
  }

  @Override
  public String name() {
    return "split";
  }

  private static void split(String text, String by, Consumer<byte @Nullable []> to) {
    int start = 0;
    for (int end = text.indexOf(by); end >= 0 && !by.isEmpty(); end = text.indexOf(by, start)) {
      to.accept(text.substring(start, end).getBytes(UTF_8));
      start = end + by.length();
    }
    to.accept(text.substring(start).getBytes(UTF_8));
  }
}
