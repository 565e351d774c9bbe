package dev.calve.internal.sql;

import dev.calve.internal.column.Column;
import dev.calve.internal.column.StructColumn;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.schema.convert.HiddenFields;
import dev.calve.internal.schema.convert.TypedColumns;
import dev.calve.internal.schema.query.Projection;
import dev.calve.internal.sql.expression.Expression;
import dev.calve.internal.sql.expression.Field;
import dev.calve.internal.sql.expression.Frame;
import dev.calve.internal.sql.expression.UserCall;
import dev.calve.internal.sql.join.Joins;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.types.Types.StructType;

/**
 * A query with no aggregates. It has one of {@code values} for each column of {@code output}, and
 * then for each of the {@code patches}.
 */
record Select(
    Joins from,
    StructType output,
    List<Expression> conditions,
    List<Expression> values,
    boolean keepsRecord,
    HiddenFields hidden,
    List<Patch> patches)
    implements Projection {
  @Override
  public Result apply(StructColumn events) {
    Frame frame = new Frame(TypedColumns.of(from.type(), events), events.size());
    BitSet rows = frame.filter(conditions);
    List<Column> columns = new ArrayList<>();
    for (int i = 0; i < values.size(); i++) {
      columns.add(frame.compute(BadRecord.quote(String.join(".", pathOf(i))), values.get(i), rows));
    }
    return new Result(columns, rows, frame.failures());
  }

  @Override
  public boolean keeps(String column) {
    return IntStream.range(0, output.fields().size())
        .filter(i -> output.fields().get(i).name().equalsIgnoreCase(column))
        .mapToObj(this::isCopy)
        .findFirst()
        .orElse(keepsRecord && !hidden.hides(column));
  }

  @Override
  public boolean computesFrom(String column) {
    return patches.stream().anyMatch(patch -> patch.path().get(0).equalsIgnoreCase(column))
        || Stream.concat(
                Stream.concat(from.expressions(), conditions.stream()),
                IntStream.range(0, values.size()).filter(i -> !isCopy(i)).mapToObj(values::get))
            .flatMap(Expression::parts)
            .anyMatch(
                part ->
                    part instanceof Field field && field.path().get(0).equalsIgnoreCase(column));
  }

  @Override
  public boolean callsUsersCode() {
    return UserCall.isAmong(
        Stream.of(from.expressions(), conditions.stream(), values.stream()).flatMap(each -> each));
  }

  private List<String> pathOf(int index) {
    int columns = output.fields().size();
    return index < columns
        ? List.of(output.fields().get(index).name())
        : patches.get(index - columns).path();
  }

  private boolean isCopy(int index) {
    return values.get(index) instanceof Field field
        && field.path().size() == 1
        && pathOf(index).size() == 1
        && field.path().get(0).equalsIgnoreCase(pathOf(index).get(0));
  }
}
