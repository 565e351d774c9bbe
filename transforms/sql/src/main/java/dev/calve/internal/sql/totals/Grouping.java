package dev.calve.internal.sql.totals;

import dev.calve.internal.schema.query.Aggregation;
import dev.calve.internal.sql.expression.Expression;
import dev.calve.internal.sql.expression.Field;
import dev.calve.internal.sql.expression.UserCall;
import dev.calve.internal.sql.expression.Window;
import dev.calve.internal.sql.join.Joins;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A query with GROUP BY or aggregates.
 *
 * @param keys with any window first, so that a file's bounds tell which windows it has
 * @param results one for each of the query's own columns in {@code output}. They read {@link #key}
 *     and {@link #total}.
 * @param eventTime the event time as a timestamp; null if no key is a window of it
 * @param eventTimeWindows those keys that are windows of the event time, and so can close
 * @param deletes whether MIN and MAX keep all values, so that one can be taken out
 */
public record Grouping(
    Joins from,
    StructType output,
    List<Expression> conditions,
    List<Expression> keys,
    List<Aggregate> aggregates,
    List<Expression> results,
    @Nullable Expression eventTime,
    List<Expression> eventTimeWindows,
    boolean deletes)
    implements Aggregation {
  /** A group's row is in the heap several times over while it is read, merged and written. */
  private static final int HEAP_SHARE = 20;

  private static final long MAX_VALUE_BYTES = 500_000_000;

  public static Field key(int index, Type type) {
    return new Field(List.of("key " + index), type);
  }

  public static Expression total(int index, Aggregate aggregate) {
    Field total = fittingTotal(index, aggregate.type());
    return aggregate.isSum() ? new WideTotal(total, digits(index)) : total;
  }

  static Field fittingTotal(int index, Type type) {
    return new Field(List.of("total " + index), type);
  }

  static Field digits(int index) {
    return new Field(List.of("digits " + index), Types.StringType.get());
  }

  @Override
  public Groups newGroups() {
    return new GroupTable(
        this, Math.min(MAX_VALUE_BYTES, Runtime.getRuntime().maxMemory() / HEAP_SHARE));
  }

  @Override
  public String signature() {
    return aggregates.stream().map(Aggregate::text).collect(Collectors.joining(", "))
        + " by "
        + keys.stream()
            .map(key -> key.text() + " " + key.type())
            .collect(Collectors.joining(", ", "(", ")"))
        + from.text()
        + conditions.stream()
            .map(condition -> " where " + condition.text())
            .collect(Collectors.joining())
        + (deletes && aggregates.stream().anyMatch(Aggregate::isExtreme) ? " with deletes" : "");
  }

  @Override
  public String columns() {
    return DigestUtils.md5Hex(
        IntStream.range(0, results.size())
            .mapToObj(i -> results.get(i).text() + " as " + output.fields().get(i).name())
            .collect(Collectors.joining(", ")));
  }

  @Override
  public boolean callsUsersCode() {
    return UserCall.isAmong(
        Stream.of(
                from.expressions(),
                conditions.stream(),
                keys.stream(),
                aggregates.stream().map(Aggregate::value))
            .flatMap(each -> each));
  }

  /** How many groups each record counts in. */
  int hops() {
    return keys.stream()
        .flatMap(Expression::parts)
        .mapToInt(part -> part instanceof Window.Hop hop ? hop.windows() : 1)
        .max()
        .orElse(1);
  }
}
