package dev.calve.bench.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.calve.testing.servers.DatabaseServer;
import dev.calve.testing.servers.SourceDatabase;
import io.trino.tpch.LineItem;
import io.trino.tpch.LineItemGenerator;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Iterator;
import java.util.LongSummaryStatistics;
import java.util.Random;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** A database with one table, of orders in nine columns or of TPC-H's line items. */
record MirrorSource(SourceDatabase database, String summed) {
  static final String TABLE = "t";

  private static final int TRANSACTION_ROWS = 100;
  private static final String ORDERS =
      """
      CREATE TABLE t (id bigint PRIMARY KEY, customer int, status varchar(9), total decimal(12,2), quantity int,
        note text, paid boolean, due date, created_at %s)
      """;
  private static final String LINE_ITEMS =
      """
      CREATE TABLE t (l_orderkey bigint, l_partkey int, l_suppkey int, l_linenumber int, l_quantity decimal(15,2),
        l_extendedprice decimal(15,2), l_discount decimal(15,2), l_tax decimal(15,2), l_returnflag char(1), l_linestatus char(1),
        l_shipdate date, l_commitdate date, l_receiptdate date, l_shipinstruct char(25), l_shipmode char(10), l_comment varchar(44),
        PRIMARY KEY (l_orderkey, l_linenumber))
      """;

  static MirrorSource of(DatabaseServer server, boolean isLineItems, int rows) throws SQLException {
    SourceDatabase database = new SourceDatabase(server);
    if (isLineItems) {
      database.execute(LINE_ITEMS);
      copyLineItems(database, rows);
    } else if (server.isPostgres) {
      database.execute(
          ORDERS.formatted("timestamptz"),
          """
          INSERT INTO t SELECT n, n * 7919 %% 100000, (ARRAY['new', 'paid', 'shipped'])[1 + n %% 3], n * 104729 %% 1000000 / 100.0, n %% 9,
            md5(n::text), n %% 2 = 0, date '2025-01-01' + (n %% 365)::int, timestamptz '2025-01-01' + n * interval '1.000001 s'
          FROM generate_series(1, %d::bigint) n
          """
              .formatted(rows));
    } else {
      database.execute(
          ORDERS.formatted("timestamp(6)"),
          "SET cte_max_recursion_depth = " + rows,
          """
          INSERT INTO t WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < %d)
          SELECT n, n * 7919 %% 100000, elt(1 + n %% 3, 'new', 'paid', 'shipped'), n * 104729 %% 1000000 / 100.0, n %% 9,
            md5(n), n %% 2 = 0, date '2025-01-01' + INTERVAL n %% 365 DAY, timestamp '2025-01-01 00:00:00' + INTERVAL n * 1000001 MICROSECOND FROM s
          """
              .formatted(rows));
    }
    database.execute(server.isPostgres ? "VACUUM ANALYZE t" : "ANALYZE TABLE t");
    return new MirrorSource(database, isLineItems ? "l_partkey" : "quantity");
  }

  /** Updates rows at random, in small transactions, and returns how many that were. */
  long update(int rows) throws SQLException {
    long last = Long.parseLong(database.value("SELECT max(id) FROM t"));
    Random random = new Random(1);
    long updated = 0;
    try (Connection connection = database.connect();
        Statement statement = connection.createStatement()) {
      while (updated < rows) {
        updated +=
            statement.executeUpdate(
                random
                    .longs(TRANSACTION_ROWS, 1, last + 1)
                    .mapToObj(Long::toString)
                    .collect(
                        joining(
                            ",",
                            "UPDATE t SET quantity = quantity + 1, status = 'changed' WHERE id IN"
                                + " (",
                            ")")));
      }
    }
    return updated;
  }

  /** Fails unless the mirror has as many rows, with the same sum. */
  void check(Table mirror) throws SQLException, IOException {
    LongSummaryStatistics found = new LongSummaryStatistics();
    try (CloseableIterable<Record> rows = IcebergGenerics.read(mirror).select(summed).build()) {
      rows.forEach(row -> found.accept((Integer) row.getField(summed)));
    }
    String expected = database.value("SELECT concat(count(*), ' ', sum(" + summed + ")) FROM t");
    if (!expected.equals(found.getCount() + " " + found.getSum())) {
      throw new BenchmarkFailure(
          "Cannot accept the mirror: its count and sum are not "
              + expected
              + ", but "
              + found
              + ".");
    }
  }

  void drop() throws SQLException {
    database.execute("DROP TABLE t");
    if (database.server.isPostgres) {
      database.query("SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots");
    }
  }

  private static void copyLineItems(SourceDatabase database, int rows) throws SQLException {
    try (Connection connection = database.connect()) {
      CopyIn copy =
          connection
              .unwrap(PGConnection.class)
              .getCopyAPI()
              .copyIn("COPY t FROM STDIN (DELIMITER '|')");
      Iterator<LineItem> items = new LineItemGenerator(Math.ceil(rows / 6e6), 1, 1).iterator();
      for (int i = 0; i < rows; i++) {
        byte[] line = items.next().toLine().getBytes(UTF_8);
        // In place of its last delimiter.
        line[line.length - 1] = '\n';
        copy.writeToCopy(line, 0, line.length);
      }
      copy.endCopy();
    }
  }
}
