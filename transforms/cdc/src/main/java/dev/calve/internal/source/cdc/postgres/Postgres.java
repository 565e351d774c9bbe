package dev.calve.internal.source.cdc.postgres;

import dev.calve.internal.config.Problems;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.ledger.LogPoint;
import dev.calve.internal.ledger.mirror.TableCopy;
import dev.calve.internal.ledger.mirror.TableName;
import dev.calve.internal.source.cdc.database.Database;
import dev.calve.internal.source.cdc.database.FoundTable;
import dev.calve.internal.source.cdc.database.Log;
import dev.calve.internal.source.cdc.database.Session;
import dev.calve.internal.source.cdc.database.SourceUrl;
import dev.calve.internal.source.cdc.database.Sql;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * PostgreSQL, read with {@code COPY} and through a replication slot. Both give each value's text.
 */
public final class Postgres implements Database {
  private static final String CHECKS =
      """
      SELECT ARRAY_REMOVE(ARRAY[
        CASE WHEN current_setting('server_version_num')::int < 140000
          THEN 'it is older than PostgreSQL 14. Upgrade it.' END,
        CASE WHEN pg_is_in_recovery() THEN 'it is a standby. Give --sourceUrl the primary.' END,
        CASE WHEN current_setting('wal_level') <> 'logical'
          THEN format('wal_level is %s. Run ALTER SYSTEM SET wal_level = logical, and restart the server.',
                      current_setting('wal_level')) END,
        CASE WHEN current_setting('max_wal_senders')::int = 0
          THEN 'max_wal_senders is 0. Run ALTER SYSTEM SET max_wal_senders = 10, and restart the server.' END,
        CASE WHEN NOT (rolsuper OR rolreplication OR EXISTS (
            SELECT FROM pg_roles r WHERE r.rolname = 'rds_replication' AND pg_has_role(r.oid, 'MEMBER')))
          THEN format('the user may not replicate. Run ALTER ROLE %I REPLICATION.', rolname) END], NULL)
      FROM pg_roles WHERE rolname = current_user
      """;

  /** The transactions that hold a writer's lock on a table or on one of its partitions. */
  private static final String WRITERS =
      """
      WITH RECURSIVE tree (oid) AS (
        SELECT to_regclass(?)::oid UNION SELECT inhrelid FROM pg_inherits JOIN tree ON inhparent = tree.oid),
      locks AS MATERIALIZED (SELECT * FROM pg_locks WHERE granted)
      SELECT DISTINCT x.transactionid::text FROM locks w JOIN locks x USING (virtualtransaction)
      WHERE w.relation IN (TABLE tree) AND w.mode NOT IN ('AccessShareLock', 'RowShareLock', 'ShareUpdateExclusiveLock')
        AND w.database = (SELECT oid FROM pg_database WHERE datname = current_database())
        AND x.locktype = 'transactionid' AND x.mode = 'ExclusiveLock'
      """;

  private final SourceUrl url;
  private final PostgresConnections connections;
  private final Sql sql;
  private final ReplicationSlot slot;
  private final Publication publication;
  private final PostgresCatalog catalog;

  public Postgres(SourceUrl url, String slotName, String publicationName) {
    this.url = url;
    this.connections = new PostgresConnections(url);
    this.sql = connections.ordinary();
    this.slot = new ReplicationSlot(sql, slotName);
    this.publication = new Publication(sql, publicationName);
    this.catalog = new PostgresCatalog(sql, publicationName);
  }

  @Override
  public SourceUrl url() {
    return url;
  }

  @Override
  public String stream() {
    return "postgresql:" + url.database() + "/" + slot.name();
  }

  @Override
  public String defaultNamespace() {
    return "public";
  }

  @Override
  public void check(Problems problems) {
    sql.one("check", CHECKS, row -> List.of((String[]) row.getArray(1).getArray()))
        .forEach(problem -> problems.add("Cannot read the log of " + url + ": " + problem));
    publication.check(problems);
  }

  @Override
  public void checkFirstStart(BooleanSupplier isClaimed, Problems problems) {
    slot.checkFirstStart(isClaimed, problems);
  }

  /** The publication comes first, as a slot cannot be read from before its publication was made. */
  @Override
  public Resumed begin() {
    publication.createIfMissing();
    LogPoint start = slot.createIfLost();
    return new Resumed(Timeline.of(sql).toString(), start, false);
  }

  @Override
  public Resumed resume(String server, LogPoint point) {
    Timeline before = Timeline.parse(server);
    Timeline now = Timeline.of(sql);
    if (!before.system().equals(now.system())) {
      throw new RefusedException(
          "Cannot go on reading %s: it is another server than the one whose log the tables follow. Correct --sourceUrl. %s"
              .formatted(url, START_AFRESH));
    }
    publication.checkExists();
    if (!now.continues(before, point, connections)) {
      return new Resumed(now.toString(), slot.position(point), true);
    }
    slot.checkResumable(point, head());
    return new Resumed(now.toString(), point, false);
  }

  @Override
  public List<TableName> names() {
    return catalog.names();
  }

  @Override
  public List<FoundTable> tables(Predicate<TableName> wanted) {
    return catalog.tables(names().stream().filter(wanted).toList());
  }

  @Override
  public Optional<FoundTable> table(TableName name) {
    return catalog.tables(List.of(name)).stream().findFirst();
  }

  /** The table's OID, with which its identity begins. */
  @Override
  public String logId(TableName name, String identity) {
    return identity.split("/", 2)[0];
  }

  /** The insert LSN, as the write LSN lacks asynchronous commits. */
  @Override
  public LogPoint head() {
    return sql.one(
        "find the log's end in",
        "SELECT pg_current_wal_insert_lsn() - '0/0'",
        row -> LogPoint.ofLsn(row.getLong(1)));
  }

  /** The server sends only what it has flushed, and a commit makes it flush. */
  @Override
  public LogPoint reachableHead() {
    return sql.one(
        "write a heartbeat to",
        "SELECT pg_logical_emit_message(true, 'calve', '') - '0/0',"
            + " set_config('synchronous_commit', 'local', true)",
        row -> LogPoint.ofLsn(row.getLong(1)));
  }

  @Override
  public void publish(TableName table) {
    if (!catalog.isPublished(table)) {
      publication.add(table);
    }
  }

  /** A transaction is in the log before others see it, and keeps its locks until they do. */
  @Override
  public BooleanSupplier barrier(TableName table) {
    Supplier<List<String>> writers =
        () ->
            sql.query(
                "look at the locks of",
                WRITERS,
                row -> row.getString(1),
                PostgresConnections.quote(table));
    Set<String> open = new HashSet<>(writers.get());
    return () -> {
      if (!open.isEmpty()) {
        open.retainAll(writers.get());
      }
      return open.isEmpty();
    };
  }

  @Override
  public Ranges split(FoundTable table, Set<TableCopy.Order> allowed) {
    return new PostgresSplitter(sql, table).split(allowed);
  }

  @Override
  public Session session() {
    return new CopySession(connections.ordinary());
  }

  @Override
  public Log log(LogPoint from, Predicate<String> wanted) {
    slot.checkFreeAt(from, head());
    Sql connection = connections.replication();
    slot.allowFailover(connection);
    return new PgOutput(connection, sql, slot.name(), publication.name(), from);
  }

  /** A temporary copy of the slot, which goes with its connection. */
  @Override
  public Log.Tap tap() {
    Sql connection = connections.replication();
    String copy = slot.copyOn(connection);
    return new Log.Tap() {
      @Override
      public Log open(LogPoint from, Predicate<String> wanted) {
        return new PgOutput(connection, sql, copy, publication.name(), from);
      }

      @Override
      public void close() {
        connection.close();
        slot.awaitGone(copy);
      }
    };
  }

  @Override
  public Optional<Long> slotBytes() {
    return slot.keptBytes();
  }

  @Override
  public void release(LogPoint point) {
    slot.advance(point);
  }

  @Override
  public void close() {
    sql.closeIdle();
  }
}
