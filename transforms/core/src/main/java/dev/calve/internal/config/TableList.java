package dev.calve.internal.config;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * A {@code --table} with commas, such as {@code db.raw,db.items}. A list of one ends in its comma.
 */
public final class TableList {
  private TableList() {}

  /** A comma in a placeholder is part of a field's name. */
  public static boolean isList(String table) {
    return table.replaceAll("\\{[^}]*}", "").contains(",");
  }

  public static List<String> parse(String table) {
    List<String> names = Stream.of(table.split(",")).map(String::strip).toList();
    if (TablePattern.isPattern(table)) {
      throw new BadOptionException(
          "Cannot use '%s' as a list of tables: a list has no placeholders. Give the pattern a job of its own."
              .formatted(table));
    } else if (names.isEmpty()
        || names.size() > Limits.TABLES
        || names.stream().map(name -> name.toLowerCase(Locale.ROOT)).distinct().count()
            < names.size()) {
      throw new BadOptionException(
          String.format(
              Locale.ROOT,
              "Cannot use '%s' as a list of tables: it must name from 1 to %,d, each once.",
              table,
              Limits.TABLES));
    }
    return names;
  }

  /** The namespace of the list's first table. */
  public static String namespace(String table) {
    return parse(table).get(0).replaceFirst("\\.[^.]*$", "");
  }
}
