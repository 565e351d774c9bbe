package dev.calve.internal.source.cdc.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.calve.internal.format.mirror.Cells;
import dev.calve.internal.ledger.LogPoint;
import dev.calve.internal.ledger.mirror.Definition;
import dev.calve.internal.ledger.mirror.SourceColumn;
import dev.calve.internal.ledger.mirror.TableName;
import dev.calve.internal.source.cdc.database.Session;
import dev.calve.internal.source.cdc.database.Sql;
import dev.calve.internal.source.cdc.database.TableBusyException;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Reads rows with queries whose results are streamed, each value as the server's own text or bytes.
 */
final class QuerySession implements Session {
  private static final Set<Integer> NO_RIGHT = Set.of(1044, 1045, 1227);

  private final MySqlConnections connections;
  private final Server server;
  private final Sql sql;
  private boolean isFrozen;

  QuerySession(MySqlConnections connections, Server server) {
    this.connections = connections;
    this.server = server;
    this.sql = connections.open();
  }

  /** MySQL does not say where in the log a snapshot stands, so writes must stop for a moment. */
  @Override
  public Moment freeze(List<TableName> tables) {
    String action = "hold up writes for a moment, to copy " + tables + " from";
    // Connected before the lock is taken.
    sql.execute(action);
    try (Sql lock = connections.open()) {
      lock.with(
          action,
          connection -> {
            try {
              return Sql.execute(
                  connection,
                  tables.stream()
                      .map(table -> MySqlConnections.quote(table) + " READ")
                      .collect(joining(", ", "LOCK TABLES ", "")));
            } catch (SQLException e) {
              if (!NO_RIGHT.contains(e.getErrorCode())) {
                throw e;
              }
              return lockServer(connection, tables);
            }
          });
      sql.execute(
          action, "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY", "SAVEPOINT unlocked");
      LogPoint head = server.head();
      lock.execute(action, "UNLOCK TABLES");
      lock.closeIdle();
      isFrozen = true;
      return new Moment(head, any -> false);
    }
  }

  @Override
  public void lock(TableName table) {
    if (!isFrozen) {
      sql.execute(action(table), "START TRANSACTION READ ONLY");
    }
    sql.execute(action(table), "SELECT 1 FROM " + MySqlConnections.quote(table) + " LIMIT 0");
  }

  @Override
  public void unlock() {
    sql.execute("end a query of", isFrozen ? "ROLLBACK TO unlocked" : "COMMIT");
  }

  @Override
  public Rows read(TableName table, Definition definition, Selection selection) {
    List<SourceColumn> columns = definition.mirrored();
    String query =
        "SELECT "
            + columns.stream().map(QuerySession::expression).collect(joining(", "))
            + " FROM "
            + MySqlConnections.quote(table)
            + clauses(definition.keyColumns(), selection);
    String action = action(table);
    ResultSet result =
        sql.with(
            action,
            connection -> {
              Statement statement = connection.createStatement();
              statement.setEscapeProcessing(false);
              // Connector/J's sign for reading a row at a time.
              statement.setFetchSize(Integer.MIN_VALUE);

              return statement.executeQuery(query);
            });
    return to -> {
      boolean hasRow = sql.with(action, connection -> next(result, columns.size(), to));
      if (!hasRow) {
        unlock();
      }
      return hasRow;
    };
  }

  @Override
  public void close() {
    sql.close();
  }

  /**
   * Text goes in hexadecimal, so that it needs no escapes. It takes the column's collation all the
   * same.
   */
  static String literal(String value, SourceColumn column) {
    return switch (column.type().kind()) {
      case INT, LONG, DECIMAL, BOOLEAN -> new BigDecimal(value).toPlainString();
      case BYTES -> "X'" + HexFormat.of().formatHex(HexFormat.of().parseHex(value)) + "'";
      default -> "_utf8mb4 X'" + HexFormat.of().formatHex(value.getBytes(UTF_8)) + "'";
    };
  }

  /** Managed servers do not allow this. */
  private static Connection lockServer(Connection connection, List<TableName> tables)
      throws SQLException {
    try {
      return Sql.execute(connection, "FLUSH TABLES WITH READ LOCK");
    } catch (SQLException e) {
      if (!NO_RIGHT.contains(e.getErrorCode())) {
        throw e;
      }
      throw new TableBusyException(
          "Cannot copy "
              + tables
              + " without a lock. Grant the user LOCK TABLES on their database.");
    }
  }

  private static boolean next(ResultSet result, int columns, Cells to) throws SQLException {
    if (!result.next()) {
      result.getStatement().close();
      return false;
    }
    to.clear();
    for (int i = 1; i <= columns; i++) {
      byte[] value = result.getBytes(i);
      if (value == null) {
        to.addNull();
      } else {
        to.add(value);
      }
    }
    return true;
  }

  private static String action(TableName table) {
    return "read " + table + " from";
  }

  /** The server would round a float to six digits. */
  private static String expression(SourceColumn column) {
    String name = MySqlConnections.quote(column.name());
    return switch (column.type().kind()) {
      case FLOAT, DOUBLE -> name + " * 1e0";
      case BOOLEAN -> name + " + 0";
      case BITS -> "LPAD(BIN(%s + 0), %d, '0')".formatted(name, column.type().precision());
      default -> name;
    };
  }

  private static String clauses(List<SourceColumn> key, Selection selection) {
    if (selection instanceof ByKey keys) {
      return keys.keys().stream()
          .map(
              values ->
                  IntStream.range(0, key.size())
                      .mapToObj(i -> compare(key.get(i), "=", values.get(i)))
                      .collect(joining(" AND ", "(", ")")))
          .collect(joining(" OR ", " WHERE ", ""));
    } else if (selection instanceof Slice slice) {
      return " FORCE INDEX (PRIMARY) WHERE "
          + (slice.after() == null ? "true" : after(key, slice.after()))
          + (slice.upTo() == null ? "" : " AND " + compare(key.get(0), "<=", slice.upTo().get(0)))
          + key.stream()
              .map(column -> MySqlConnections.quote(column.name()))
              .collect(joining(", ", " ORDER BY ", " LIMIT " + slice.limit()));
    }
    return "";
  }

  /** Spelled out, as MySQL uses no index to compare whole rows. */
  private static String after(List<SourceColumn> key, List<String> values) {
    String greater = compare(key.get(0), ">", values.get(0));
    return values.size() == 1
        ? greater
        : "(%s OR (%s AND %s))"
            .formatted(
                greater,
                compare(key.get(0), "=", values.get(0)),
                after(key.subList(1, key.size()), values.subList(1, values.size())));
  }

  private static String compare(SourceColumn column, String operator, String value) {
    return MySqlConnections.quote(column.name()) + " " + operator + " " + literal(value, column);
  }
}
