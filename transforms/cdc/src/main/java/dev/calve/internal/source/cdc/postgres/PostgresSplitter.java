package dev.calve.internal.source.cdc.postgres;

import static java.util.stream.Collectors.joining;

import dev.calve.internal.ledger.mirror.TableCopy.Order;
import dev.calve.internal.source.cdc.database.Database;
import dev.calve.internal.source.cdc.database.FoundTable;
import dev.calve.internal.source.cdc.database.Sql;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Divides a table into ranges. */
record PostgresSplitter(Sql sql, FoundTable table) {
  private static final String ACTION = "plan a copy from";

  /**
   * The key's order must be that of its type's own operators, which those of extensions need not
   * be.
   */
  private static final String SIZES =
      """
      SELECT c.relkind = 'p', sum(pg_relation_size(p.oid)) / current_setting('block_size')::int,
        sum(pg_table_size(p.oid)), sum(greatest(p.reltuples, 0)),
        c.relreplident <> 'f' AND coalesce(sum(pg_relation_size(nullif(p.reltoastrelid, 0))), 0) > 0,
        NOT EXISTS (SELECT FROM pg_index JOIN pg_opclass o ON o.oid = ANY (indclass)
                    WHERE indrelid = c.oid AND indisprimary AND opcnamespace <> 'pg_catalog'::regnamespace)
      FROM pg_class c
      LEFT JOIN pg_class p ON p.relkind = 'r' AND p.oid IN (SELECT c.oid UNION SELECT relid FROM pg_partition_tree(c.oid))
      WHERE c.oid = ?::regclass GROUP BY c.oid, c.relkind, c.relreplident
      """;

  private static final int SAMPLE_PAGES = 500;

  /**
   * What decides how a table is read.
   *
   * @param leavesValuesOut whether the log may leave unchanged values out
   */
  private record Sizes(
      boolean isPartitioned,
      long pages,
      long bytes,
      long rows,
      boolean leavesValuesOut,
      boolean hasPlainOrder) {}

  /**
   * Pages are the fastest to read. But an update can move a row from a later page to an earlier
   * one, and then the log must have all its values.
   */
  Database.Ranges split(Set<Order> allowed) {
    Sizes sizes =
        sql.one(
            ACTION,
            SIZES,
            row ->
                new Sizes(
                    row.getBoolean(1),
                    row.getLong(2),
                    row.getLong(3),
                    row.getLong(4),
                    row.getBoolean(5),
                    row.getBoolean(6)),
            PostgresConnections.quote(table.name()));
    int count = Database.Ranges.countFor(sizes.bytes);
    if (allowed.contains(Order.PAGE) && !sizes.isPartitioned && !sizes.leavesValuesOut) {
      List<List<String>> splits =
          LongStream.range(1, count)
              .map(i -> i * sizes.pages / count)
              .distinct()
              .mapToObj(page -> List.of("(" + page + ",0)"))
              .toList();
      return new Database.Ranges(Order.PAGE, splits, sizes.rows);
    } else if (allowed.contains(Order.KEY)
        && !table.definition().key().isEmpty()
        && sizes.hasPlainOrder) {
      return new Database.Ranges(
          Order.KEY, count == 1 ? List.of() : keys(count, sizes.pages), sizes.rows);
    }
    return new Database.Ranges(Order.SNAPSHOT, List.of(), sizes.rows);
  }

  /** Keys that divide a sample evenly. */
  private List<List<String>> keys(int ranges, long pages) {
    List<String> key = table.definition().key().stream().map(PostgresConnections::quote).toList();
    List<List<String>> sample =
        sql.query(
            ACTION,
            "SELECT ARRAY[%s] FROM %s TABLESAMPLE SYSTEM (?) ORDER BY %s"
                .formatted(
                    key.stream().map(name -> "format('%s', " + name + ")").collect(joining(", ")),
                    PostgresConnections.quote(table.name()),
                    String.join(", ", key)),
            row -> List.of((String[]) row.getArray(1).getArray()),
            (float) Math.min(100, 100.0 * SAMPLE_PAGES / (1 + pages)));
    return IntStream.range(1, ranges)
        .map(i -> i * sample.size() / ranges)
        .filter(i -> i < sample.size())
        .distinct()
        .mapToObj(sample::get)
        .toList();
  }
}
