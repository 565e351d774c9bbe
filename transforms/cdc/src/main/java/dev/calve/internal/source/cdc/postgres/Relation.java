package dev.calve.internal.source.cdc.postgres;

import static java.util.stream.Collectors.toSet;

import dev.calve.internal.ledger.mirror.Definition;
import dev.calve.internal.ledger.mirror.SourceColumn;
import dev.calve.internal.source.cdc.database.Log;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table as the log describes it, before its first change and after each change of its definition.
 *
 * @param hasWholeRows whether its updates and deletes have their whole old rows
 */
record Relation(String table, boolean hasWholeRows, List<Attribute> attributes)
    implements Log.Shape {
  record Attribute(String name, String declared, boolean isKey) {}

  @Override
  public Optional<Log.Located> locate(Definition definition, @Nullable Definition proven) {
    List<SourceColumn> now = definition.columns();
    int count = attributes.size();
    if (proven == null) {
      return count == now.size()
              && IntStream.range(0, count)
                  .allMatch(i -> attributes.get(i).name.equals(now.get(i).name()))
          ? locate(definition, definition, now)
          : Optional.empty();
    } else if (count == proven.columns().size()) {
      return locate(definition, proven, proven.columns());
    }
    // New columns come last, but which of several was dropped first is not known.
    boolean isKnown =
        count == now.size() || (proven.columns().size() < count && count < now.size());
    return isKnown ? locate(definition, proven, now.subList(0, count)) : Optional.empty();
  }

  @Override
  public Optional<Log.Located> locateByName(Definition definition) {
    return Optional.of(
        located(
            definition,
            column ->
                IntStream.range(0, attributes.size())
                    .filter(
                        i ->
                            attributes.get(i).name.equals(column.name())
                                && attributes.get(i).declared.equals(column.declared()))
                    .findFirst()
                    .orElse(-1)));
  }

  /** {@code logged} are the columns that the attributes are taken to be. */
  private Optional<Log.Located> locate(
      Definition now, Definition before, List<SourceColumn> logged) {
    List<Integer> numbers = logged.stream().map(SourceColumn::number).toList();
    Set<Integer> key = new HashSet<>();
    for (int i = 0; i < numbers.size(); i++) {
      int number = numbers.get(i);
      Attribute attribute = attributes.get(i);
      if (Stream.of(now, before)
          .flatMap(each -> each.numbered(number).stream())
          .noneMatch(column -> column.declared().equals(attribute.declared))) {
        return Optional.empty();
      } else if (attribute.isKey) {
        key.add(number);
      }
    }
    boolean findsRows =
        hasWholeRows
            || (!key.isEmpty()
                && key.equals(
                    now.keyColumns().stream().map(SourceColumn::number).collect(toSet())));
    return findsRows
        ? Optional.of(located(now, column -> numbers.indexOf(column.number())))
        : Optional.empty();
  }

  private static Log.Located located(Definition definition, ToIntFunction<SourceColumn> index) {
    List<SourceColumn> columns = definition.mirrored();
    return new Log.Located(columns, columns.stream().mapToInt(index).toArray());
  }
}
