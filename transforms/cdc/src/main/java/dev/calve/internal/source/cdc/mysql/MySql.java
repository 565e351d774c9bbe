package dev.calve.internal.source.cdc.mysql;

import dev.calve.internal.config.Problems;
import dev.calve.internal.ledger.LogPoint;
import dev.calve.internal.ledger.mirror.TableCopy;
import dev.calve.internal.ledger.mirror.TableName;
import dev.calve.internal.source.cdc.database.Database;
import dev.calve.internal.source.cdc.database.FoundTable;
import dev.calve.internal.source.cdc.database.Log;
import dev.calve.internal.source.cdc.database.Session;
import dev.calve.internal.source.cdc.database.SourceUrl;
import dev.calve.internal.source.cdc.database.Sql;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * MySQL, read as a replica reads it. Its binlog needs no upkeep: it has all tables, any number of
 * readers can share it, and the server drops it by age alone.
 */
public final class MySql implements Database {
  private final SourceUrl url;
  private final MySqlConnections connections;
  private final Sql sql;
  private final Server server;
  private final MySqlCatalog catalog;
  private @Nullable Boolean ignoresCase;

  public MySql(SourceUrl url) {
    this.url = url;
    this.connections = new MySqlConnections(url);
    this.sql = connections.open();
    this.server = new Server(url, sql);
    this.catalog = new MySqlCatalog(sql, server);
  }

  @Override
  public SourceUrl url() {
    return url;
  }

  @Override
  public String stream() {
    return "mysql:" + url.database();
  }

  @Override
  public String defaultNamespace() {
    return url.database();
  }

  @Override
  public void check(Problems problems) {
    server.check(problems);
  }

  @Override
  public Resumed begin() {
    return new Resumed(server.uuid(), new Binlogs(url, sql, server).start(), false);
  }

  @Override
  public Resumed resume(String uuid, LogPoint point) {
    Binlogs binlogs = new Binlogs(url, sql, server);
    if (!uuid.equals(server.uuid())) {
      return binlogs.takeOver(point);
    }
    binlogs.require(point);
    return new Resumed(uuid, point, false);
  }

  @Override
  public List<TableName> names() {
    return catalog.names();
  }

  @Override
  public List<FoundTable> tables(Predicate<TableName> wanted) {
    Map<TableName, TableName> hidden = ForeignKeys.hiddenAncestors(sql);
    return catalog.tables(wanted).stream()
        .map(
            table ->
                table.with(
                    table.definition(),
                    hidden.containsKey(table.name())
                        ? "changes cascade to it from a table that the user may not see. Grant"
                            + " SELECT on "
                            + MySqlConnections.quote(hidden.get(table.name()))
                            + "."
                        : null))
        .toList();
  }

  @Override
  public Optional<FoundTable> table(TableName name) {
    return catalog.table(name);
  }

  @Override
  public Map<TableName, Cascade> cascades() {
    return ForeignKeys.read(sql);
  }

  @Override
  public String logId(TableName name, String identity) {
    if (ignoresCase == null) {
      ignoresCase =
          sql.one("check", "SELECT @@lower_case_table_names <> 0", row -> row.getBoolean(1));
    }
    return ignoresCase
        ? MySqlConnections.quote(name).toLowerCase(Locale.ROOT)
        : MySqlConnections.quote(name);
  }

  @Override
  public LogPoint head() {
    return server.head();
  }

  @Override
  public BooleanSupplier barrier(TableName table) {
    server.awaitCommits();
    return () -> true;
  }

  @Override
  public Ranges split(FoundTable table, Set<TableCopy.Order> allowed) {
    return new MySqlSplitter(sql, table).split(allowed);
  }

  @Override
  public Session session() {
    return new QuerySession(connections, server);
  }

  @Override
  public Log log(LogPoint from, Predicate<String> wanted) {
    return new BinlogReader(
        start -> new BinlogStream(connections.forBinlog(), start),
        from,
        new RowEvents(name -> logId(name, ""), wanted, new CellText(sql)),
        server::awaitCommits);
  }

  @Override
  public Log.Tap tap() {
    return this::log;
  }

  @Override
  public void close() {
    sql.closeIdle();
  }
}
