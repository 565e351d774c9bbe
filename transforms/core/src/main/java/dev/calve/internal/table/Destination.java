package dev.calve.internal.table;

import static java.util.Objects.requireNonNullElse;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.TableList;
import dev.calve.internal.config.TablePattern;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The tables that one pipeline writes, and the id that it goes by in them. */
public sealed interface Destination extends Serializable {
  Pattern NAME_PART = Pattern.compile("[^./\\\\{}#?\\p{Cntrl}]+");
  String ARCHIVE_SUFFIX = "_calve_streams";
  String SOURCE_SUFFIX = "_calve_source";

  /** All rows go to one table, which holds the ledger. */
  record Single(CatalogSpec catalog, String table, String rejectsTable, String pipelineId)
      implements Destination {
    @Override
    public String anchor() {
      return table;
    }

    @Override
    public boolean includes(String name) {
      return table.equalsIgnoreCase(name);
    }
  }

  /** The tables come and go, so the rejects table holds the ledger. */
  sealed interface Many extends Destination {
    @Override
    default String anchor() {
      return rejectsTable();
    }
  }

  /**
   * Each record goes to each of some tables. A table that joins a list later needs the source read
   * again, so a list can have several reads, each with its own tables and its own ledger.
   *
   * @param listId the id of the whole list
   * @param read which of its reads this is, from 1
   */
  record Listed(
      CatalogSpec catalog, List<String> targets, String rejectsTable, String listId, int read)
      implements Many {
    /** The id of the list, if this is the pipeline id of one of its reads. */
    public static String listOf(String id) {
      return id.replaceFirst("#\\d+$", "");
    }

    /** The one of this list's reads that has this pipeline id. */
    public OptionalInt readOf(String id) {
      Matcher number = Pattern.compile(Pattern.quote(listId) + "(?:#(\\d{1,9}))?").matcher(id);
      return number.matches()
          ? OptionalInt.of(Integer.parseInt(requireNonNullElse(number.group(1), "1")))
          : OptionalInt.empty();
    }

    public Listed withRead(int number, List<String> tables) {
      return new Listed(catalog, List.copyOf(tables), rejectsTable, listId, number);
    }

    @Override
    public String table() {
      return String.join(",", targets);
    }

    @Override
    public String pipelineId() {
      return read == 1 ? listId : listId + "#" + read;
    }

    @Override
    public String targetOf(String table) {
      return table;
    }

    @Override
    public boolean includes(String name) {
      return targets.stream().anyMatch(name::equalsIgnoreCase);
    }
  }

  /** Each record names its table. */
  record Routed(CatalogSpec catalog, String table, String rejectsTable, String pipelineId)
      implements Many {
    public TablePattern pattern() {
      return TablePattern.parse(table);
    }

    @Override
    public boolean includes(String name) {
      return pattern().matches(name);
    }
  }

  /** {@code table} is a name, a {@link TablePattern} or a {@link TableList}. */
  static Destination of(CatalogSpec catalog, String table, String rejectsTable, String pipelineId) {
    if (TableList.isList(table)) {
      return new Listed(catalog, TableList.parse(table), rejectsTable, pipelineId, 1);
    }
    return TablePattern.isPattern(table)
        ? new Routed(catalog, table, rejectsTable, pipelineId)
        : new Single(catalog, table, rejectsTable, pipelineId);
  }

  /** Whether a {@code --table} is a pattern or a list. */
  static boolean isMany(String table) {
    return TablePattern.isPattern(table) || TableList.isList(table);
  }

  /** Whether a pattern or a list has a table of this name. */
  static boolean matches(String many, String name) {
    return TableList.isList(many)
        ? TableList.parse(many).contains(name)
        : TablePattern.parse(many).matches(name);
  }

  static String defaultRejectsTable(String table) {
    if (TableList.isList(table)) {
      return TableList.namespace(table) + ".calve_rejects";
    }
    return TablePattern.isPattern(table)
        ? TablePattern.parse(table).namespace() + ".calve_rejects"
        : table + "_rejects";
  }

  /** A list's id names none of its tables, so that it stays when the list changes. */
  static String defaultPipelineId(String table) {
    return TableList.isList(table) ? TableList.namespace(table) + ".*" : table;
  }

  CatalogSpec catalog();

  /** The name, the pattern or the list. */
  String table();

  /** What each record is decoded for: the name, the pattern, or each table of the list. */
  default List<String> targets() {
    return List.of(table());
  }

  /** The one of the {@link #targets} that a table's rows come from. */
  default String targetOf(String table) {
    return table();
  }

  String rejectsTable();

  String pipelineId();

  /** The table that holds the ledger. */
  String anchor();

  /** Whether rows may be written to the table with this name. */
  boolean includes(String name);

  /** Where the positions of finished files go. */
  default String archiveTable() {
    return anchor() + ARCHIVE_SUFFIX;
  }

  /** Where a source keeps what is too large for its positions. */
  default String sourceTable() {
    return anchor() + SOURCE_SUFFIX;
  }

  /** Whether a name that was made from data is one that Calve keeps for itself. */
  default boolean isReserved(String name) {
    return name.equalsIgnoreCase(rejectsTable())
        || name.equalsIgnoreCase(defaultRejectsTable(table()))
        || name.endsWith(ARCHIVE_SUFFIX)
        || name.endsWith(SOURCE_SUFFIX);
  }

  /** Returns the text if it is a name, a pattern or a list. */
  static String checkText(String table) {
    if (TableList.isList(table)) {
      TableList.parse(table).forEach(Destination::checkName);
    } else {
      checkName(TablePattern.isPattern(table) ? defaultRejectsTable(table) : table);
    }
    return table;
  }

  /** Returns the name if it is one: catalogs make paths of names, so none may leave its folder. */
  static String checkName(String table) {
    String[] parts = table.split("\\.", -1);
    if (parts.length < 2 || !Arrays.stream(parts).allMatch(NAME_PART.asMatchPredicate())) {
      throw new BadOptionException(
          "Cannot use '"
              + table
              + "' as a table's name: expected NAMESPACE.NAME, such as db.clicks,"
              + " without any of / \\ { } # ?.");
    }
    return table;
  }
}
