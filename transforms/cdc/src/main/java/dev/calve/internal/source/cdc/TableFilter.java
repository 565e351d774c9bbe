package dev.calve.internal.source.cdc;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.CommaList;
import dev.calve.internal.ledger.mirror.TableName;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The patterns of {@code --sourceTables}. They are matched here, and never reach the database. */
public record TableFilter(List<String> patterns) implements Serializable {
  private static final String NOT = "!";

  public static TableFilter parse(String text) {
    List<String> patterns = CommaList.split(text);
    if (patterns.stream().allMatch(pattern -> pattern.startsWith(NOT))) {
      throw new BadOptionException(
          "Cannot use --sourceTables="
              + text
              + ": it takes in no table. For all but some, write *,!NAME.");
    }
    return new TableFilter(List.copyOf(patterns));
  }

  /** {@code defaultNamespace} is the namespace of patterns that name none. */
  boolean matches(TableName table, String defaultNamespace) {
    return patterns.stream()
            .anyMatch(p -> !p.startsWith(NOT) && matches(p, table, defaultNamespace))
        && patterns.stream()
            .noneMatch(p -> p.startsWith(NOT) && matches(p.substring(1), table, defaultNamespace));
  }

  /** The patterns with no wildcard that name none of these tables. */
  List<String> missingFrom(List<TableName> tables, String defaultNamespace) {
    return patterns.stream()
        .filter(p -> !p.startsWith(NOT) && !p.contains("*"))
        .filter(p -> tables.stream().noneMatch(table -> matches(p, table, defaultNamespace)))
        .toList();
  }

  private static boolean matches(String pattern, TableName table, String defaultNamespace) {
    int dot = pattern.indexOf('.');
    return (dot < 0
            ? table.namespace().equalsIgnoreCase(defaultNamespace)
            : fits(pattern.substring(0, dot), table.namespace()))
        && fits(pattern.substring(dot + 1), table.name());
  }

  private static boolean fits(String glob, String name) {
    return name.matches(
        Arrays.stream(glob.split("\\*", -1))
            .map(Pattern::quote)
            .collect(Collectors.joining(".*", "(?isu)", "")));
  }
}
