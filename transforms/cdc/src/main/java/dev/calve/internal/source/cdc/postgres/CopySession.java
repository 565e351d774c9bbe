package dev.calve.internal.source.cdc.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.calve.internal.format.mirror.Cells;
import dev.calve.internal.ledger.LogPoint;
import dev.calve.internal.ledger.mirror.Definition;
import dev.calve.internal.ledger.mirror.TableCopy;
import dev.calve.internal.ledger.mirror.TableName;
import dev.calve.internal.source.cdc.database.Session;
import dev.calve.internal.source.cdc.database.Sql;
import java.util.List;
import java.util.Optional;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/** Reads rows with {@code COPY}, in its text format. */
final class CopySession implements Session {
  /** Each of these could give a range's rows out of their order, or read the whole table for it. */
  private static final String IN_ORDER =
      "SET LOCAL enable_seqscan = off; SET LOCAL synchronize_seqscans = off; SET LOCAL"
          + " max_parallel_workers_per_gather = 0; SET LOCAL enable_indexonlyscan = off";

  private final Sql sql;
  private boolean isFrozen;

  CopySession(Sql sql) {
    this.sql = sql;
  }

  @Override
  public Moment freeze(List<TableName> tables) {
    sql.execute("take a snapshot of", "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
    Moment moment = new Moment(LogPoint.NONE, VisibleTransactions.of(sql));
    sql.execute("take a snapshot of", "SAVEPOINT unlocked");
    isFrozen = true;
    return moment;
  }

  @Override
  public void lock(TableName table) {
    sql.execute(
        action(table),
        (isFrozen ? "" : "BEGIN READ ONLY; ")
            + "LOCK TABLE "
            + PostgresConnections.quote(table)
            + " IN ACCESS SHARE MODE");
  }

  @Override
  public void unlock() {
    sql.execute("end a query of", isFrozen ? "ROLLBACK TO unlocked" : "COMMIT");
  }

  @Override
  public Rows read(TableName table, Definition definition, Selection selection) {
    boolean isByPage = selection instanceof Slice slice && slice.order() == TableCopy.Order.PAGE;
    String columns =
        definition.mirrored().stream()
            .map(column -> PostgresConnections.quote(column.name()))
            .collect(joining(", "));
    String query =
        "COPY (SELECT %s%s FROM %s%s) TO STDOUT"
            .formatted(
                columns,
                isByPage ? ", ctid" : "",
                PostgresConnections.quote(table),
                clauses(definition, selection));
    if (selection instanceof Slice) {
      sql.execute(action(table), IN_ORDER);
    }
    return new Lines(
        action(table),
        sql.with(
            action(table),
            connection -> connection.unwrap(PGConnection.class).getCopyAPI().copyOut(query)),
        definition.mirrored().size());
  }

  @Override
  public void close() {
    sql.close();
  }

  private static String action(TableName table) {
    return "read " + table + " from";
  }

  private static String clauses(Definition definition, Selection selection) {
    String key = definition.key().stream().map(PostgresConnections::quote).collect(joining(", "));
    if (selection instanceof ByKey keys) {
      return " WHERE ("
          + key
          + ") IN ("
          + keys.keys().stream().map(CopySession::row).collect(joining(", "))
          + ")";
    } else if (selection instanceof Slice slice) {
      // Pages come in their order. ORDER BY would have them sorted all the same.
      boolean isByPage = slice.order() == TableCopy.Order.PAGE;
      String place = isByPage ? "ctid" : "(" + key + ")";
      return " WHERE "
          + (slice.after() != null
              ? place + " > " + row(slice.after())
              : isByPage ? "ctid > '(0,0)'" : "true")
          + (slice.upTo() != null ? " AND " + place + " <= " + row(slice.upTo()) : "")
          + (isByPage ? "" : " ORDER BY " + key)
          + " LIMIT "
          + slice.limit();
    }
    return "";
  }

  private static String row(List<String> values) {
    return values.stream().map(PostgresConnections::literal).collect(joining(", ", "(", ")"));
  }

  /** Splits a line into so many cells, and returns where the rest of it begins. */
  private static int split(byte[] line, int count, Cells to) {
    int at = 0;
    for (int cell = 0; cell < count; cell++, at++) {
      int start = at;
      while (line[at] != '\t' && line[at] != '\n' && line[at] != '\\') {
        at++;
      }
      if (line[at] != '\\') {
        to.add(line, start, at);
      } else if (line[at + 1] == 'N') {
        to.addNull();
        at += 2;
      } else {
        at = unescape(line, start, to);
      }
    }
    return at;
  }

  private static int unescape(byte[] line, int start, Cells to) {
    int end = to.open(line.length - start);
    byte[] data = to.data();
    int at = start;
    for (; line[at] != '\t' && line[at] != '\n'; at++) {
      // The letters of the characters from 8 to 13.
      int control = line[at] == '\\' ? "btnvfr".indexOf(line[++at]) : -1;
      data[end++] = control < 0 ? line[at] : (byte) ('\b' + control);
    }
    to.close(end);
    return at;
  }

  private final class Lines implements Rows {
    private final String action;
    private final Sql.Work<Optional<byte[]>> nextLine;
    private final int columns;
    private byte[] line = new byte[0];
    private int placeAt;

    Lines(String action, CopyOut copy, int columns) {
      this.action = action;
      this.nextLine = connection -> Optional.ofNullable(copy.readFromCopy());
      this.columns = columns;
    }

    @Override
    public boolean next(Cells to) {
      Optional<byte[]> next = sql.with(action, nextLine);
      if (next.isEmpty()) {
        unlock();
        return false;
      }
      line = next.get();
      placeAt = split(line, columns, to.clear());
      return true;
    }

    @Override
    public List<String> place() {
      return placeAt >= line.length
          ? List.of()
          : List.of(new String(line, placeAt, line.length - 1 - placeAt, UTF_8));
    }
  }
}
