package dev.calve.internal.source.cdc.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.calve.internal.config.RefusedException;
import dev.calve.internal.ledger.LogPoint;
import dev.calve.internal.source.cdc.database.Database;
import dev.calve.internal.source.cdc.database.SourceUrl;
import dev.calve.internal.source.cdc.database.Sql;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Finds the place among a server's binlog files from which to read. */
record Binlogs(SourceUrl url, Sql sql, Server server) {
  private static final String ACTION = "list the binlogs of";

  /**
   * With GTIDs it is a file's beginning, as only there does the server say exactly which came
   * before.
   */
  LogPoint start() {
    if (!sql.one(ACTION, "SELECT @@gtid_mode = 'ON'", row -> row.getBoolean(1))) {
      return server.head();
    }
    server.beginBinlog();
    return beginningOf(server.head().file());
  }

  void require(LogPoint point) {
    List<LogPoint> ends = ends();
    Stream.concat(
            Stream.of(point),
            requireNonNullElse(point.prepared(), Map.<String, LogPoint>of()).values().stream())
        .filter(
            needed ->
                ends.stream()
                    .noneMatch(end -> end.file().equals(needed.file()) && !end.isBefore(needed)))
        .findFirst()
        .ifPresent(
            needed -> {
              throw purged(needed);
            });
  }

  /**
   * Goes on in another server's log, from the last file before which it has only what was read. The
   * reader passes over the transactions that it has had.
   */
  Database.Resumed takeOver(LogPoint point) {
    String gtids = point.gtids();
    String executed = sql.one(ACTION, "SELECT @@global.gtid_executed", row -> row.getString(1));
    if (gtids == null || contains(subtract(gtids, executed), gtids)) {
      throw new RefusedException(
          ("Cannot go on reading %s: it is another server than the one whose log the tables follow,"
                  + " and has none of that one's GTIDs. Correct --sourceUrl. %s")
              .formatted(url, Database.START_AFRESH));
    }
    List<LogPoint> files = new ArrayList<>(ends());
    Collections.reverse(files);
    if (!contains(executed, gtids)) {
      return new Database.Resumed(server.uuid(), beginningOf(files.get(0).file()), true);
    }
    for (LogPoint file : files) {
      LogPoint start = beginningOf(file.file());
      if (start.gtids() != null && contains(gtids, start.gtids())) {
        return new Database.Resumed(
            server.uuid(), new LogPoint(start.file(), start.offset(), gtids, null), false);
      }
    }
    throw purged(point);
  }

  private LogPoint beginningOf(String file) {
    String before =
        sql.query(
                ACTION,
                "SHOW BINLOG EVENTS IN ? LIMIT 2",
                row ->
                    row.getString("Event_type").equals("Previous_gtids")
                        ? row.getString("Info")
                        : "",
                file)
            .get(1);
    return new LogPoint(
        file,
        BinlogStream.FIRST_OFFSET,
        GtidSet.parse(before).map(GtidSet::toString).orElse(null),
        null);
  }

  private List<LogPoint> ends() {
    return sql.query(
        ACTION, "SHOW BINARY LOGS", row -> LogPoint.inFile(row.getString(1), row.getLong(2)));
  }

  private boolean contains(String all, String some) {
    return subtract(some, all).isEmpty();
  }

  private String subtract(String from, String some) {
    return sql.one(
        ACTION,
        "SELECT CONVERT(GTID_SUBTRACT(?, ?) USING utf8mb4)",
        row -> row.getString(1),
        from,
        some);
  }

  private RefusedException purged(LogPoint point) {
    return new RefusedException(
        ("Cannot read the binlog of %s from %s: the server has purged it. The changes since then"
                + " are lost to the tables. %s To allow for longer stops, raise"
                + " binlog_expire_logs_seconds.")
            .formatted(url, point, Database.START_AFRESH));
  }
}
