package dev.calve.internal.source.cdc.postgres;

import dev.calve.internal.ledger.LogPoint;
import dev.calve.internal.source.cdc.database.Failures;
import dev.calve.internal.source.cdc.database.Sql;
import org.postgresql.replication.LogSequenceNumber;

/**
 * Tells one line of a server's log from all others. A standby that takes over begins a new one.
 *
 * @param number zero if it is not known, as 0.1.0 did not store it
 */
record Timeline(String system, long number) {
  static Timeline of(Sql sql) {
    if (sql.one("identify", "SELECT pg_is_in_recovery()", row -> row.getBoolean(1))) {
      throw Failures.transientFailure("Cannot read the log of a standby, until it is promoted.");
    }
    return sql.one(
        "identify",
        "SELECT system_identifier, left(pg_walfile_name(pg_current_wal_lsn()), 8) FROM"
            + " pg_control_system()",
        row -> new Timeline(row.getString(1), Long.parseLong(row.getString(2), 16)));
  }

  static Timeline parse(String text) {
    String[] parts = text.split("/", 2);
    return new Timeline(parts[0], parts.length == 1 ? 0 : Long.parseLong(parts[1]));
  }

  /** Whether this line has all that an earlier one had up to a point. */
  boolean continues(Timeline earlier, LogPoint point, PostgresConnections connections) {
    if (earlier.number == 0 || earlier.number >= number) {
      return earlier.number <= number;
    }
    // A line of the history has an earlier timeline, and the place at which it was left.
    try (Sql sql = connections.replication()) {
      return sql.one("read the history of", "TIMELINE_HISTORY " + number, row -> row.getString(2))
          .lines()
          .map(line -> line.split("\t", -1))
          .anyMatch(
              fields ->
                  fields[0].equals(Long.toString(earlier.number))
                      && LogSequenceNumber.valueOf(fields[1]).asLong() >= point.offset());
    }
  }

  @Override
  public String toString() {
    return system + "/" + number;
  }
}
