package dev.calve.internal.sql.join;

import dev.calve.internal.sql.expression.Expression;
import java.util.List;
import java.util.stream.Stream;

/** The WHERE clause of an inner query, which spares the later joins its dropped rows. */
public record Filter(Expression condition) implements Step {
  @Override
  public Stream<Expression> expressions() {
    return Stream.of(condition);
  }

  @Override
  public String text() {
    return "where " + condition.text();
  }

  @Override
  public boolean applyTo(Rows rows) {
    rows.kept.and(rows.where("the WHERE clause", List.of(condition), rows.kept));
    return true;
  }
}
