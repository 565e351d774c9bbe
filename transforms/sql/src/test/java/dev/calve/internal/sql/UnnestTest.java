package dev.calve.internal.sql;

import static dev.calve.internal.sql.Queries.assertBadOption;
import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.internal.fixtures.Duck;
import dev.calve.internal.fixtures.ScratchCopy;
import dev.calve.internal.fixtures.ScratchJob;
import dev.calve.internal.fixtures.ScratchTable;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Queries that make many rows of a record, all the way into a table. */
class UnnestTest {
  private static final String TYPES =
      "id:long,tags:list<string>,m:map<string,long>,items:list<struct<sku:string,qty:long,parts:list<long>>>,o:struct<n:long,one:list<struct<x:long>>>";
  private static final String DUCK_TYPES =
      "id:'BIGINT',tags:'TEXT[]',m:'MAP(TEXT,BIGINT)',items:'STRUCT(sku TEXT,qty BIGINT,parts"
          + " BIGINT[])[]',o:'STRUCT(n BIGINT,one STRUCT(x BIGINT)[])'";
  private static final String ITEMS = " FROM events e CROSS JOIN UNNEST(e.items) AS i";

  @RegisterExtension final ScratchTable table = new ScratchTable();
  @RegisterExtension final ScratchTable source = new ScratchTable();
  private final ScratchJob job = new ScratchJob(table);

  /** DuckDB keeps a struct whole, and so names its fields through the column. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          SELECT id, t FROM events, UNNEST(tags) AS u(t) #
          SELECT id, t, nth FROM events CROSS JOIN UNNEST(tags) WITH ORDINALITY AS u(t, nth) WHERE t <> 'b' #
          SELECT id, t FROM events e JOIN UNNEST(e.tags) AS u(t) ON t > 'a' AND e.id > 3 #
          SELECT id, t FROM events LEFT JOIN UNNEST(tags) AS u(t) ON TRUE #
          SELECT a, b FROM events, UNNEST(tags) AS u(a), UNNEST(tags) AS v(b) WHERE a < b #
          SELECT t, COUNT(*) AS n, SUM(id) AS ids FROM events LEFT JOIN UNNEST(tags) AS u(t) ON TRUE GROUP BY t #
          SELECT id, p FROM (SELECT id, items FROM events WHERE id > 0) q, UNNEST(items[1 + 12 % id % 2].parts) AS u(p) #
          SELECT id, tag FROM events, UNNEST(tags) AS tag # SELECT id, t FROM events, UNNEST(tags) AS u(t)
          SELECT id, k, v FROM events, UNNEST(m) AS u(k, v) # SELECT id, x.key, x.value FROM events, UNNEST(map_entries(m)) AS u(x)
          SELECT e.id, i.sku, i.qty FROM events e, UNNEST(e.items) AS i # SELECT id, i.sku, i.qty FROM events, UNNEST(items) AS u(i)
          SELECT sku, ordinality FROM events, UNNEST(items) WITH ORDINALITY # SELECT i.sku, n FROM events, UNNEST(items) WITH ORDINALITY AS u(i, n)
          SELECT e.o.n, i.x FROM events e, UNNEST(e.o.one) AS i # SELECT o.n, i.x FROM events, UNNEST(o.one) AS u(i)
          SELECT id, x FROM events, UNNEST(o.one) AS i # SELECT id, i.x FROM events, UNNEST(o.one) AS u(i)
          SELECT id, sku, p FROM events LEFT JOIN UNNEST(items) AS i ON TRUE LEFT JOIN UNNEST(i.parts) AS v(p) ON TRUE # SELECT id, i.sku, p FROM events LEFT JOIN UNNEST(items) AS u(i) ON TRUE LEFT JOIN UNNEST(i.parts) AS v(p) ON TRUE
          SELECT id, t, sku, p FROM events e, UNNEST(e.tags) AS t, UNNEST(e.items) AS i, UNNEST(i.parts) AS p # SELECT id, t, i.sku, p FROM events, UNNEST(tags) AS w(t), UNNEST(items) AS u(i), UNNEST(i.parts) AS v(p)
          """)
  void givesWhatDuckDbDoes(String sql, String duckSql) throws Exception {
    Random random = new Random(sql.hashCode());
    List<String> records = IntStream.range(0, 60).mapToObj(id -> record(id, random)).toList();
    table.sql(sql, TYPES);

    job.send(records.toArray(String[]::new)).runInBundlesOf(25);

    try (Duck duck = new Duck(table.folder(), DUCK_TYPES, records)) {
      assertThat(Duck.rowsOf(table.iceberg()))
          .isNotEmpty()
          .isEqualTo(duck.query(duckSql == null ? sql : duckSql));
    }
    assertThat(table.rejectRows()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          SELECT sku, 6 / qty AS n FROM events, UNNEST(items) # expression
          SELECT sku, SUM(6 / qty) AS n FROM events, UNNEST(items) GROUP BY sku # expression
          SELECT sku, CAST(NULLIF(qty, 0) * 2 / 3 AS INT) AS n FROM events, UNNEST(items) # missing_value
          """)
  void recordWithOneBadElementIsRejectedWholeAndOnce(String sql, String reason) throws IOException {
    if (reason.equals("missing_value")) {
      table.primaryKey("sku", "n");
    }
    table.sql(sql, TYPES);

    job.send(
            "{'items':[{'sku':'a','qty':3}]}",
            "{'items':[{'sku':'b','qty':1},{'sku':'c','qty':0},{'sku':'d','qty':0}]}")
        .run();

    assertThat(Duck.rowsOf(table.iceberg())).containsExactly("'a' | 2");
    assertThat(table.rejectReasons()).containsExactly(reason);
  }

  @Test
  void routedRowsOfARejectedRecordReachNoTableUntilItIsReplayed() throws IOException {
    table.routeTo("db.of_{sku}").sql("SELECT e.id, i.sku" + ITEMS, TYPES);
    job.send(
            "{'id':1,'items':[{'sku':'a'},{'sku':'b'}]}",
            "{'id':2,'items':[{'sku':'a'},{'sku':'?'}]}")
        .run();
    assertThat(table.ids("db.of_a")).containsExactly(1L);

    table.sql("SELECT e.id, REPLACE(i.sku, '?', 'b') AS sku" + ITEMS, "");
    job.replay();

    assertThat(table.ids("db.of_a")).containsExactly(1L, 2L);
    assertThat(table.ids("db.of_b")).containsExactly(1L, 2L);
    assertThat(table.rejectRows()).isEmpty();
  }

  @Test
  void fieldsOfElementsThatItDoesNotReadCannotFail() throws IOException {
    table.sql("SELECT i.sku" + ITEMS, TYPES);

    job.send("{'items':[{'sku':'a','qty':'many'}]}").run();

    assertThat(table.values("sku")).containsExactly("a");
  }

  @Test
  void recordPastALimitIsRejectedAndThoseBesideItAreNot() throws IOException {
    table.sql(
        "SELECT id, LENGTH(s) AS n FROM events, UNNEST(tags) AS a, UNNEST(more) AS b",
        "id:long,s:string,tags:list<long>,more:list<long>");
    String large = "x".repeat(1 << 20);

    job.send(
            product(1, "", 1_000, 100),
            product(2, "", 1_000, 101),
            product(3, large, 5, 5),
            product(4, large, 6, 6),
            product(5, large, 5, 5))
        .run();

    assertThat(
            table.values("id").stream()
                .collect(Collectors.groupingBy(id -> id, Collectors.counting())))
        .isEqualTo(Map.of(1L, 100_000L, 3L, 25L, 5L, 25L));
    assertThat(table.rejectRows())
        .extracting(row -> row.getField("message").toString())
        .satisfiesExactlyInAnyOrder(
            rows -> assertThat(rows).contains("100,000 rows"),
            bytes -> assertThat(bytes).contains("32 MB"));
  }

  @Test
  void rowsFollowTheUpdatesAndDeletesOfASourceTable() throws IOException {
    ScratchJob writer = new ScratchJob(source.columnTypes(TYPES).primaryKey("id"));
    ScratchCopy copy = new ScratchCopy(source, table.sql("SELECT e.id, i.sku" + ITEMS, ""));
    writer
        .send(
            "{'id':1,'items':[{'sku':'a'},{'sku':'a'},{'sku':'b'}]}",
            "{'id':2,'items':[{'sku':'c'}]}")
        .run();
    copy.run();
    assertThat(Duck.rowsOf(table.iceberg()))
        .containsExactly("1 | 'a'", "1 | 'a'", "1 | 'b'", "2 | 'c'");

    writer.send("{'id':1,'items':[{'sku':'a'},{'sku':'d'}]}").sendKeyed("{'id':2}", null).run();
    copy.run();

    assertThat(Duck.rowsOf(table.iceberg())).containsExactly("1 | 'a'", "1 | 'd'");
  }

  @Test
  void totalsOverAnotherListAreRefused() {
    table.sql("SELECT COUNT(*) AS n FROM events, UNNEST(tags) AS t", TYPES);
    job.send("{'tags':['a']}").run();

    table.sql("SELECT COUNT(*) AS n" + ITEMS, TYPES);

    assertBadOption(job::run, "other groups");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          SELECT UNNEST(tags) AS t FROM events # UNNEST stands after FROM
          SELECT a FROM events, UNNEST(tags, tags) AS u(a, b) # takes one list
          SELECT t FROM events LEFT JOIN UNNEST(tags) AS t ON t > 'a' # only ON TRUE
          SELECT t FROM events RIGHT JOIN UNNEST(tags) AS t ON TRUE # RIGHT JOIN is not supported
          SELECT t FROM events, UNNEST(id) AS t # UNNEST
          SELECT t FROM (SELECT tags[1] AS k, COUNT(*) AS n FROM events GROUP BY tags[1]) q, UNNEST(q.k) AS t # UNNEST
          """)
  void isRefusedByName(String sql, String message) {
    assertBadOption(() -> Queries.plan(sql, TYPES, null), message);
  }

  private static String product(int id, String text, int tags, int more) {
    return "{'id':%d,'s':'%s','tags':%s,'more':%s}"
        .formatted(id, text, Collections.nCopies(tags, 1), Collections.nCopies(more, 1));
  }

  private static String record(int id, Random random) {
    Supplier<String> number =
        () -> random.nextInt(6) == 0 ? "null" : String.valueOf(random.nextInt(9));
    Supplier<String> text =
        () -> random.nextInt(6) == 0 ? "null" : "'" + (char) ('a' + random.nextInt(4)) + "'";
    Supplier<String> item =
        () ->
            random.nextInt(6) == 0
                ? "null"
                : "{'sku':%s,'qty':%s,'parts':%s}"
                    .formatted(text.get(), number.get(), list(number, random));
    return "{'id':%d,'tags':%s,'m':%s,'items':%s,'o':{'n':%s,'one':%s}}"
        .formatted(
            id,
            list(text, random),
            List.of("null", "{}", "{'p':1,'q':null}").get(random.nextInt(3)),
            list(item, random),
            number.get(),
            list(() -> "{'x':" + number.get() + "}", random));
  }

  private static String list(Supplier<String> element, Random random) {
    return random.nextInt(6) == 0
        ? "null"
        : Stream.generate(element).limit(random.nextInt(4)).toList().toString();
  }
}
