package dev.calve.internal.source.cdc.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.calve.internal.ledger.mirror.TableName;
import dev.calve.internal.source.cdc.database.Database;
import dev.calve.internal.source.cdc.database.Sql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The foreign keys whose actions InnoDB carries out by itself, and so leaves out of the binlog. */
final class ForeignKeys {
  private static final String ACTION = "list the foreign keys of";

  private static final int TABLE_DENIED = 1142;
  private static final String COLUMNS =
      """
      SELECT k.table_schema, k.table_name, k.column_name, k.referenced_table_schema, k.referenced_table_name,
        (SELECT c.ordinal_position FROM information_schema.columns c
         WHERE c.table_schema = k.referenced_table_schema AND c.table_name = k.referenced_table_name
           AND c.column_name = k.referenced_column_name),
        r.delete_rule, r.update_rule
      FROM information_schema.referential_constraints r
      JOIN information_schema.key_column_usage k
        ON k.constraint_schema = r.constraint_schema AND k.table_name = r.table_name AND k.constraint_name = r.constraint_name
      WHERE k.referenced_table_name IS NOT NULL
        AND (r.delete_rule IN ('CASCADE', 'SET NULL') OR r.update_rule IN ('CASCADE', 'SET NULL'))
      """;

  /**
   * One column of a foreign key.
   *
   * @param parentColumn zero if the user may not see it
   */
  private record Link(
      TableName child,
      String column,
      TableName parent,
      int parentColumn,
      boolean onDelete,
      boolean onUpdate,
      boolean sets) {}

  private ForeignKeys() {}

  static Map<TableName, Database.Cascade> read(Sql sql) {
    Map<TableName, List<Link>> byChild = links(sql);
    return byChild.keySet().stream()
        .collect(Collectors.toMap(child -> child, child -> cascadeOf(child, byChild)));
  }

  /** For each table that has one, an ancestor whose own foreign keys the user may not see. */
  static Map<TableName, TableName> hiddenAncestors(Sql sql) {
    Map<TableName, List<Link>> byChild = links(sql);
    Set<TableName> hidden =
        byChild.values().stream()
            .flatMap(List::stream)
            .filter(link -> link.parentColumn == 0)
            .map(Link::parent)
            .distinct()
            .filter(parent -> sql.with(ACTION, connection -> isDenied(connection, parent)))
            .collect(toSet());
    Map<TableName, TableName> found = new HashMap<>();
    byChild
        .keySet()
        .forEach(
            child ->
                cascadeOf(child, byChild)
                    .parents()
                    .filter(hidden::contains)
                    .forEach(parent -> found.put(child, parent)));
    return found;
  }

  /** False also for a table that does not exist. */
  private static boolean isDenied(Connection connection, TableName table) {
    try {
      Sql.execute(connection, "SELECT 1 FROM " + MySqlConnections.quote(table) + " LIMIT 0");
      return false;
    } catch (SQLException e) {
      return e.getErrorCode() == TABLE_DENIED;
    }
  }

  private static Map<TableName, List<Link>> links(Sql sql) {
    // From 9.6 on the server carries them out, unless it is told not to.
    if (sql.first(
            ACTION,
            "SHOW GLOBAL VARIABLES LIKE 'innodb_native_foreign_keys'",
            row -> row.getString(2))
        .equals(Optional.of("OFF"))) {
      return Map.of();
    }
    return sql.query(ACTION, COLUMNS, ForeignKeys::link).stream()
        .collect(Collectors.groupingBy(Link::child));
  }

  private static Link link(ResultSet row) throws SQLException {
    Predicate<String> acts = rule -> rule.equals("CASCADE") || rule.equals("SET NULL");
    boolean onUpdate = acts.test(row.getString(8));
    return new Link(
        new TableName(row.getString(1), row.getString(2)),
        row.getString(3),
        new TableName(row.getString(4), row.getString(5)),
        row.getInt(6),
        acts.test(row.getString(7)),
        onUpdate,
        onUpdate || row.getString(7).equals("SET NULL"));
  }

  /** What an action does to a parent can set off further ones, so all its ancestors count. */
  private static Database.Cascade cascadeOf(TableName child, Map<TableName, List<Link>> byChild) {
    Set<TableName> deletes = new HashSet<>();
    Map<TableName, Set<Integer>> updates = new HashMap<>();
    Set<TableName> seen = new HashSet<>(Set.of(child));
    for (Deque<TableName> left = new ArrayDeque<>(seen); !left.isEmpty(); ) {
      for (Link link : byChild.getOrDefault(left.remove(), List.of())) {
        if (link.onDelete) {
          deletes.add(link.parent);
        }
        if (link.onUpdate) {
          updates.computeIfAbsent(link.parent, any -> new HashSet<>()).add(link.parentColumn);
        }
        if (seen.add(link.parent)) {
          left.add(link.parent);
        }
      }
    }
    return new Database.Cascade(
        requireNonNull(byChild.get(child)).stream()
            .filter(Link::sets)
            .map(Link::column)
            .distinct()
            .toList(),
        deletes,
        updates);
  }
}
