package dev.calve.internal.source.cdc.mysql;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.calve.internal.config.CommaList;
import dev.calve.internal.config.Problems;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.ledger.LogPoint;
import dev.calve.internal.source.cdc.database.SourceUrl;
import dev.calve.internal.source.cdc.database.Sql;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What a MySQL server says of its settings and of its log's end. */
record Server(SourceUrl url, Sql sql) {
  private static final Pattern GLOBAL_GRANT = Pattern.compile("GRANT (.*) ON \\*\\.\\* TO .*");
  private static final List<String> RIGHTS =
      List.of("REPLICATION SLAVE", "REPLICATION CLIENT", "RELOAD");
  private static final List<Map.Entry<String, String>> SETTINGS =
      List.of(
          Map.entry("binlog_format", "ROW"),
          Map.entry("binlog_row_image", "FULL"),
          Map.entry("binlog_row_value_options", ""));

  private static final int LOOKS = 50;

  /** The log's end, and the databases that the server is told to log or not to. */
  record Status(LogPoint head, List<String> only, List<String> ignored) {
    boolean logs(String database) {
      return only.isEmpty() ? !ignored.contains(database) : only.contains(database);
    }
  }

  String uuid() {
    return sql.one("identify", "SELECT @@server_uuid", row -> row.getString(1));
  }

  void check(Problems problems) {
    String failure = "Cannot read the log of " + url + ": ";
    Map<String, String> variables =
        sql
            .query(
                "check",
                "SHOW GLOBAL VARIABLES",
                row -> Map.entry(row.getString(1), requireNonNullElse(row.getString(2), "")))
            .stream()
            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    if (!"ON".equals(variables.get("log_bin"))) {
      problems.add(failure + "log_bin is OFF. Start the server with --log-bin.");
    }
    for (Map.Entry<String, String> wanted : SETTINGS) {
      String found = variables.get(wanted.getKey());
      if (!wanted.getValue().equals(found)) {
        problems.add(
            failure
                + "%s is %s. Run SET PERSIST %s = '%s', and let the database's clients connect again."
                    .formatted(wanted.getKey(), found, wanted.getKey(), wanted.getValue()));
      }
    }
    if ("ON".equals(variables.get("read_only"))
        && "OFF"
            .equals(
                variables.getOrDefault(
                    "log_replica_updates", variables.get("log_slave_updates")))) {
      problems.add(
          failure
              + "it is a replica that does not log what it applies. Start it with"
              + " --log-replica-updates.");
    }
    List<String> missing = missingRights();
    if (!missing.isEmpty()) {
      String user = sql.one("check", "SELECT current_user()", row -> row.getString(1));
      problems.add(
          failure
              + "the user lacks rights. Run GRANT %s ON *.* TO '%s'."
                  .formatted(String.join(", ", missing), user.replaceFirst("@(?=[^@]*$)", "'@'")));
    }
  }

  LogPoint head() {
    return status()
        .orElseThrow(
            () ->
                new RefusedException(
                    "Cannot read the log of "
                        + url
                        + ": log_bin is OFF. Start the server with --log-bin."))
        .head();
  }

  /** Empty if there is no log, or if the user may not look. */
  Optional<Status> statusIfAllowed() {
    return missingRights().contains("REPLICATION CLIENT") ? Optional.empty() : status();
  }

  /**
   * Returns once queries see all that is in the log. A transaction owns its id, or counts as an
   * anonymous one, from when it is logged until then. A busy server may never be seen without a
   * commit under way, but it waits for them all before it begins a new binlog.
   */
  void awaitCommits() {
    for (int look = 0; look < LOOKS; look++) {
      boolean hasOwners =
          !sql.one("check", "SELECT @@global.gtid_owned", row -> row.getString(1)).isEmpty();
      if (!hasOwners
          && sql.one(
                  "check",
                  "SHOW GLOBAL STATUS LIKE 'Ongoing_anonymous_transaction_count'",
                  row -> row.getLong(2))
              == 0) {
        return;
      }
    }
    beginBinlog();
  }

  void beginBinlog() {
    sql.execute("begin a new binlog in", "FLUSH BINARY LOGS");
  }

  private Optional<Status> status() {
    boolean isOld =
        sql.with("check", connection -> connection.getMetaData().getDatabaseProductVersion())
            .matches("8\\.[01]\\..*");
    return sql.first(
        "find the log's end in",
        isOld ? "SHOW MASTER STATUS" : "SHOW BINARY LOG STATUS",
        row ->
            new Status(
                LogPoint.inFile(row.getString(1), row.getLong(2)),
                CommaList.split(row.getString(3)),
                CommaList.split(row.getString(4))));
  }

  private List<String> missingRights() {
    Set<String> granted =
        sql
            .query(
                "check the rights in", "SHOW GRANTS", row -> GLOBAL_GRANT.matcher(row.getString(1)))
            .stream()
            .filter(Matcher::matches)
            .flatMap(grant -> Arrays.stream(grant.group(1).split(", ?")))
            .collect(toSet());
    return RIGHTS.stream()
        .filter(right -> !granted.contains(right) && !granted.contains("ALL PRIVILEGES"))
        .toList();
  }
}
