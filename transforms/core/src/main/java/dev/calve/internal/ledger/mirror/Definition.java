package dev.calve.internal.ledger.mirror;

import java.util.Collection;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;

/**
 * A database's table, as its catalog has it at one time.
 *
 * @param key the columns of its primary key, or none if its rows are matched whole
 * @param lastNumber the highest number that any of its columns has had; zero if they keep none
 * @param facts what else its rows depend on, such as its files and the labels of its enums. If one
 *     of them no longer holds, rows may have changed with no trace in the log.
 */
public record Definition(
    List<SourceColumn> columns, List<String> key, int lastNumber, NavigableSet<String> facts) {
  /** The columns whose values are read, in their order. */
  public List<SourceColumn> mirrored() {
    return columns.stream().filter(SourceColumn::mirrored).toList();
  }

  /** The index of each of the key's columns among the {@link #mirrored} ones. */
  public int[] keyIndexes() {
    List<String> names = mirrored().stream().map(SourceColumn::name).toList();
    return key.stream().mapToInt(names::indexOf).toArray();
  }

  public List<SourceColumn> keyColumns() {
    return key.stream().map(name -> named(name).orElseThrow()).toList();
  }

  public Optional<SourceColumn> named(String name) {
    return columns.stream().filter(column -> column.name().equals(name)).findFirst();
  }

  public Optional<SourceColumn> numbered(int number) {
    return columns.stream().filter(column -> column.number() == number).findFirst();
  }

  public Definition withColumns(List<SourceColumn> others) {
    return new Definition(others, key, lastNumber, facts);
  }

  /** The same with all columns left out but the key's and these. */
  public Definition only(Collection<String> names) {
    return withColumns(
        columns.stream()
            .map(
                column ->
                    key.contains(column.name()) || names.contains(column.name())
                        ? column
                        : column.masked(SourceColumn.LEFT_OUT))
            .toList());
  }

  /** Whether the rows of an earlier definition would still be read the same. */
  public boolean readsAs(Definition earlier) {
    return unmasked().equals(earlier.unmasked())
        && key.equals(earlier.key)
        && facts.containsAll(earlier.facts);
  }

  private List<SourceColumn> unmasked() {
    return columns.stream().map(column -> column.masked("")).toList();
  }
}
