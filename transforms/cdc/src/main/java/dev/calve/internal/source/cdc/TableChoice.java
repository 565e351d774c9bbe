package dev.calve.internal.source.cdc;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.config.Problems;
import dev.calve.internal.config.Spelling;
import dev.calve.internal.config.TablePattern;
import dev.calve.internal.ledger.mirror.Definition;
import dev.calve.internal.ledger.mirror.TableName;
import dev.calve.internal.source.cdc.database.Database;
import dev.calve.internal.source.cdc.database.FoundTable;
import dev.calve.internal.source.cdc.database.Session;
import dev.calve.internal.source.cdc.database.TableBusyException;
import dev.calve.internal.table.Destination;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The database's tables that {@code --sourceTables} names, and where each of them goes. */
record TableChoice(
    Database database, TableFilter filter, ColumnRules columns, Destination destination) {
  private static final Logger LOG = LoggerFactory.getLogger(TableChoice.class);

  static TableChoice of(SourceConfig source, Destination destination) {
    return new TableChoice(
        source.database(), source.tables(), source.properties().columnRules(), destination);
  }

  boolean wants(TableName table) {
    return filter.matches(table, database.defaultNamespace());
  }

  /** A copy replaces all of a mirror's rows, so no two tables may have the same. */
  List<FoundTable> list() {
    List<FoundTable> found = database.tables(this::wants);
    Map<Optional<String>, List<TableName>> byTarget =
        found.stream().map(FoundTable::name).collect(Collectors.groupingBy(this::target));
    return found.stream()
        .map(columns::apply)
        .map(
            each ->
                each.with(
                    each.definition(),
                    problem(each.name(), requireNonNull(byTarget.get(target(each.name()))))))
        .toList();
  }

  Optional<FoundTable> find(TableName name) {
    return database.table(name).map(columns::apply);
  }

  /**
   * Starts a query, unless the table's definition is no longer this one.
   *
   * @throws TableBusyException in that case too
   */
  Session.Rows read(
      Session session, TableName name, Definition definition, Session.Selection selection) {
    session.lock(name);
    if (find(name)
        .filter(now -> now.problem() == null && now.definition().readsAs(definition))
        .isEmpty()) {
      session.unlock();
      throw new TableBusyException("The definition of " + name + " has changed.");
    }
    return session.read(name, definition, selection);
  }

  /** Returns the tables that can be mirrored. */
  List<FoundTable> check(Problems problems) {
    if (destination instanceof Destination.Routed routed
        && !routed.pattern().fieldsOfChanges().isEmpty()) {
      problems.add(
          "Cannot use --table=%s: a database is routed only by {table}, {schema} and {database}."
              .formatted(destination.table()));
      return List.of();
    }
    List<FoundTable> tables = list();
    tables.stream()
        .filter(each -> each.problem() != null)
        .forEach(each -> problems.add(each.refusal()));
    columns
        .unmatchedBy(tables)
        .forEach(
            pattern ->
                LOG.warn(
                    "'{}' in --debeziumProperties hides no column of these tables. It must match"
                        + " all of SCHEMA.TABLE.COLUMN.",
                    pattern));
    List<TableName> all = database.names();
    List<String> missing = filter.missingFrom(all, database.defaultNamespace());
    for (String name : missing) {
      List<String> names =
          all.stream().map(table -> name.contains(".") ? table.toString() : table.name()).toList();
      problems.add(
          "Cannot mirror '%s': %s has no such table that this user can see. Correct --sourceTables.%s"
              .formatted(name, database.url(), Spelling.suggest(name, names)));
    }
    if (tables.isEmpty() && missing.isEmpty()) {
      problems.add(
          "Cannot mirror %s: no table that this user can see matches --sourceTables=%s. A name with no dot is in %s."
              .formatted(
                  database.url(),
                  String.join(",", filter.patterns()),
                  database.defaultNamespace()));
    }
    return tables.stream().filter(each -> each.problem() == null).toList();
  }

  /** The name of a table's mirror, if it can have one. */
  Optional<String> target(TableName table) {
    String databaseName =
        database.url().isPostgres() ? database.url().database() : table.namespace();
    return destination instanceof Destination.Routed routed
        ? Optional.ofNullable(
            routed
                .pattern()
                .fill(
                    placeholder ->
                        switch (placeholder) {
                          case TablePattern.TABLE -> table.name();
                          case TablePattern.DATABASE -> databaseName;
                          default -> table.namespace();
                        }))
        : Optional.of(destination.table());
  }

  private @Nullable String problem(TableName name, List<TableName> sharing) {
    Optional<String> target = target(name);
    if (target.isEmpty() || destination.isReserved(target.get())) {
      return "--table=%s makes no name for it that can be used. Rename it."
          .formatted(destination.table());
    }
    return sharing.stream()
        .filter(other -> !other.equals(name))
        .findFirst()
        .map(
            other ->
                "it would share %s with %s. Put %s into --table."
                    .formatted(
                        target.get(),
                        other,
                        other.namespace().equals(name.namespace())
                            ? "{table}"
                            : "{schema}_{table}"))
        .orElse(null);
  }
}
