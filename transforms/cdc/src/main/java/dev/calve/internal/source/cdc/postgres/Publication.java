package dev.calve.internal.source.cdc.postgres;

import static java.util.function.Predicate.not;

import dev.calve.internal.config.Problems;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.ledger.mirror.TableName;
import dev.calve.internal.source.cdc.database.Database;
import dev.calve.internal.source.cdc.database.Sql;
import java.util.Optional;

/** A PostgreSQL publication. */
record Publication(Sql sql, String name) {
  void check(Problems problems) {
    Optional<String> fault = fault();
    fault
        .filter(not(String::isEmpty))
        .ifPresent(why -> problems.add("Cannot use the publication " + name + ": " + why));
    if (fault.isEmpty()
        && !sql.one(
            "check",
            "SELECT has_database_privilege(current_database(), 'CREATE')",
            row -> row.getBoolean(1))) {
      problems.add(
          "Cannot create the publication %s: the user may not. As the tables' owner, run CREATE PUBLICATION %s WITH (publish_via_partition_root)."
              .formatted(name, name));
    }
  }

  void checkExists() {
    if (fault().isEmpty()) {
      throw new RefusedException(
          "Cannot go on reading the publication %s: it does not exist. Correct --publicationName. %s"
              .formatted(name, Database.START_AFRESH));
    }
  }

  void createIfMissing() {
    if (fault().isEmpty()) {
      sql.execute(
          "create the publication " + name + " in",
          "CREATE PUBLICATION "
              + PostgresConnections.quote(name)
              + " WITH (publish_via_partition_root)");
    }
  }

  /**
   * Without the lock, a server before 17.5 goes on leaving the table out if a write to it is open.
   */
  void add(TableName table) {
    sql.execute(
        "publish " + table + ", which waits for its open writes, in",
        "BEGIN; LOCK TABLE %s IN SHARE ROW EXCLUSIVE MODE; ALTER PUBLICATION %s ADD TABLE ONLY %1$s; COMMIT"
            .formatted(PostgresConnections.quote(table), PostgresConnections.quote(name)));
  }

  /** Blank if it can be used, and empty if it does not exist. */
  private Optional<String> fault() {
    return sql.first(
        "look at the publications of",
        """
        SELECT CASE
          WHEN NOT (pubinsert AND pubupdate AND pubdelete AND pubtruncate) THEN format(
            'it leaves out some kinds of change. Run ALTER PUBLICATION %I SET (publish = ''insert, update, delete, truncate'').', pubname)
          WHEN to_jsonb(p) ->> 'pubgencols' = 's' THEN format(
            'it has generated columns. Run ALTER PUBLICATION %I SET (publish_generated_columns = none).', pubname)
          ELSE '' END
        FROM pg_publication p WHERE pubname = ?
        """,
        row -> row.getString(1),
        name);
  }
}
