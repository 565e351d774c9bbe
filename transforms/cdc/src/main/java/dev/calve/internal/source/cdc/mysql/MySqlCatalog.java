package dev.calve.internal.source.cdc.mysql;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.format.mirror.ColumnTypes;
import dev.calve.internal.ledger.mirror.Definition;
import dev.calve.internal.ledger.mirror.SourceColumn;
import dev.calve.internal.ledger.mirror.TableName;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.source.cdc.database.FoundTable;
import dev.calve.internal.source.cdc.database.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads tables' definitions from MySQL's {@code information_schema}. */
record MySqlCatalog(Sql sql, Server server) {
  private static final String ACTION = "list the tables of";

  private static final String TABLES =
      """
      SELECT table_schema, table_name, engine FROM information_schema.tables
      WHERE table_type = 'BASE TABLE' AND table_schema NOT IN ('mysql', 'sys', 'performance_schema', 'information_schema')
      """;

  private static final String COLUMNS =
      """
      SELECT table_name, column_name, ordinal_position, data_type, column_type, character_set_name,
        character_maximum_length, numeric_precision, numeric_scale
      FROM information_schema.columns WHERE table_schema = ? %s ORDER BY ordinal_position
      """;

  private static final String KEYS =
      """
      SELECT table_name, column_name FROM information_schema.key_column_usage
      WHERE table_schema = ? AND constraint_name = 'PRIMARY' %s ORDER BY ordinal_position
      """;

  private static final String OF_TABLE = "AND table_name = ?";

  private record Table(TableName name, String engine) {}

  List<TableName> names() {
    return find("").stream().map(Table::name).toList();
  }

  List<FoundTable> tables(Predicate<TableName> wanted) {
    Optional<Server.Status> status = server.statusIfAllowed();
    Map<String, List<Table>> byDatabase =
        find("").stream()
            .filter(table -> wanted.test(table.name))
            .collect(
                Collectors.groupingBy(
                    table -> table.name.namespace(), TreeMap::new, Collectors.toList()));
    return byDatabase.entrySet().stream()
        .flatMap(
            each ->
                describe(
                    each.getValue(),
                    status.map(log -> log.logs(each.getKey())).orElse(true),
                    "",
                    each.getKey()))
        .toList();
  }

  Optional<FoundTable> table(TableName name) {
    List<Table> found = find("AND table_schema = ? " + OF_TABLE, name.namespace(), name.name());
    return describe(found, true, OF_TABLE, name.namespace(), name.name())
        .filter(table -> table.name().equals(name))
        .findFirst();
  }

  private List<Table> find(String condition, Object... parameters) {
    return sql.query(
        ACTION,
        TABLES + condition + " ORDER BY 1, 2",
        row -> new Table(new TableName(row.getString(1), row.getString(2)), row.getString(3)),
        parameters);
  }

  private Stream<FoundTable> describe(
      List<Table> tables, boolean isLogged, String condition, Object... parameters) {
    Map<String, List<SourceColumn>> columns =
        byTable(COLUMNS.formatted(condition), MySqlCatalog::column, parameters);
    Map<String, List<String>> keys =
        byTable(KEYS.formatted(condition), row -> row.getString(2), parameters);
    return tables.stream()
        .filter(table -> columns.containsKey(table.name.name()))
        .map(
            table -> {
              List<String> key = keys.getOrDefault(table.name.name(), List.of());
              List<SourceColumn> own = requireNonNull(columns.get(table.name.name()));
              boolean hasKey =
                  key.stream()
                      .allMatch(
                          name ->
                              own.stream()
                                  .anyMatch(
                                      column ->
                                          column.name().equals(name)
                                              && ColumnTypes.canIdentify(column.type())));
              return new FoundTable(
                  table.name,
                  String.join(",", key),
                  new Definition(own, hasKey ? key : List.of(), 0, new TreeSet<>()),
                  Set.of(),
                  any -> false,
                  problem(table, own, isLogged));
            });
  }

  private <T> Map<String, List<T>> byTable(
      String query, Sql.RowReader<T> reader, Object... parameters) {
    return sql
        .query(ACTION, query, row -> Map.entry(row.getString(1), reader.read(row)), parameters)
        .stream()
        .collect(
            Collectors.groupingBy(
                Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
  }

  private static SourceColumn column(ResultSet row) throws SQLException {
    String declared = row.getString(5);
    return new SourceColumn(
        row.getString(2),
        row.getInt(3),
        declared,
        DeclaredType.of(declared)
            .sourceType(
                declared,
                row.getString(6) != null,
                (int) Math.min(row.getLong(7), Integer.MAX_VALUE),
                row.getInt(8),
                row.getInt(9)),
        row.getString(6),
        DeclaredType.labels(declared),
        "");
  }

  private static @Nullable String problem(
      Table table, List<SourceColumn> columns, boolean isLogged) {
    if (!"InnoDB".equals(table.engine)) {
      return "its engine, %s, has no transactions. Run ALTER TABLE %s ENGINE = InnoDB."
          .formatted(table.engine, MySqlConnections.quote(table.name));
    }
    return columns.stream()
        .filter(column -> DeclaredType.of(column.declared()) == DeclaredType.UNKNOWN)
        .map(
            column ->
                "Calve does not know the type of its column "
                    + BadRecord.quote(column.name())
                    + ".")
        .findFirst()
        .orElse(
            isLogged
                ? null
                : "the server does not log its database. Change binlog-do-db or binlog-ignore-db.");
  }
}
