package dev.calve.internal.sql;

import static dev.calve.internal.sql.Queries.assertBadOption;
import static dev.calve.internal.sql.Queries.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.calve.internal.fixtures.Duck;
import dev.calve.internal.fixtures.ScratchCopy;
import dev.calve.internal.fixtures.ScratchJob;
import dev.calve.internal.fixtures.ScratchTable;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Filters and projections, all the way into a table. */
class SelectTest {
  @RegisterExtension final ScratchTable table = new ScratchTable();
  @RegisterExtension final ScratchTable source = new ScratchTable();
  private final ScratchJob job = new ScratchJob(table);

  @Test
  void columnsHaveTheQuerysTypesAndFieldsThatItDoesNotReadCannotFail() throws IOException {
    table.sql(
        "SELECT id, DATE_TRUNC('second', ts) AS t, m * 2 AS twice, u.geo, tags FROM events WHERE id"
            + " > 0",
        "id:int,ts:timestamptz,m:decimal(5,2),u:struct<age:long,geo:struct<lat:double>>,tags:list<long>,other:long");

    job.send(
            "{'id':1,'ts':'2025-03-01T10:00:00.5Z','m':1.25,'u':{'age':'x','geo':{'lat':2}},'tags':[3],'other':'x'}",
            "{'id':0}",
            "{'id':'x'}")
        .run();

    assertThat(table.columns())
        .isEqualTo(
            "id:int,t:timestamptz,twice:decimal(15,2),geo:struct<lat:double>,tags:list<long>");
    assertThat(Duck.rowsOf(table.iceberg()))
        .containsExactly("1 | 2025-03-01T10:00 | 2.5 | Record(2.0) | [3]");
    assertThat(table.rejectRows())
        .singleElement()
        .asString()
        .contains("wrong_type", "--inputTypes");
  }

  @Test
  void starKeepsFieldsThatComeLater() throws IOException {
    table.sql("SELECT *, id * 2 AS twice FROM events WHERE id <> 2", "id:long");

    job.send("{'id':1}").run();
    job.send("{'id':2,'filtered':1}", "{'id':3,'later':'x'}").run();

    assertThat(table.columns().split(","))
        .containsExactlyInAnyOrder("id:long", "twice:long", "later:string");
    assertThat(table.values("twice")).containsExactlyInAnyOrder(2L, 6L);
  }

  @Test
  void starGivesTheSameRowsWhetherOrNotEachRecordFits() throws IOException {
    table.sql(
        "SELECT * EXCLUDE (pin), 6 / u.a AS q FROM events WHERE id <> 2",
        "id:long,pin:long,u:struct<a:long>");
    job.send("{'id':0,'u':{'a':6,'b':[1]}}").run();
    String[] fitting = {
      "{'id':1,'pin':1,'u':{'a':2,'b':[]}}", "{'id':2}", "{'id':3,'u':{'a':0}}", "{'id':4}"
    };

    job.send(fitting).run();
    job.send(fitting).send("{'id':2,'new':1}").run();
    job.send(fitting).send("{'id':5,'q':1}").run();

    List<String> once = List.of("Record(2, []) | 3 | 1", "null | null | 4");
    assertThat(table.rows())
        .extracting(
            row -> row.getField("u") + " | " + row.getField("q") + " | " + row.getField("id"))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(List.of("Record(6, [1]) | 1 | 0"), once, once, once)
                .flatMap(List::stream)
                .toList());
    assertThat(table.rejectReasons())
        .containsExactlyInAnyOrder("expression", "expression", "expression", "duplicate_name");
    assertThat(table.columns()).doesNotContain("pin", "new");
  }

  @Test
  void rejectIsTheRecordItselfSoABetterQueryCanReplayIt() throws IOException {
    table.sql("SELECT a / b AS q FROM events", "a:long,b:long");
    job.send("{'a':6,'b':3}", "{'a':1,'b':0}").run();
    assertThat(table.rejectReasons()).containsExactly("expression");

    table.sql("SELECT COALESCE(a / NULLIF(b, 0), -1) AS q FROM events", "");
    job.replay();

    assertThat(table.values("q")).containsExactlyInAnyOrder(2L, -1L);
    assertThat(table.rejectRows()).isEmpty();
  }

  @Test
  void replayWithoutTheQueryIsRefusedSoThatNothingPassesItBy() throws IOException {
    table.sql("SELECT a / b AS q FROM events", "a:long,b:long");
    job.send("{'a':1,'b':0,'pin':7}").run();

    table.withoutSql();
    assertThatThrownBy(job::replay).hasMessageContaining("SELECT * FROM events");
    assertThat(table.columns()).doesNotContain("pin");

    table.sql("SELECT * FROM events", "");
    job.replay();
    assertThat(table.values("pin")).containsExactly(7L);
  }

  @Test
  void resultsAreRoutedAndUpserted() throws IOException {
    table
        .routeTo("db.{kind}")
        .primaryKey("id")
        .sql("SELECT id, LOWER(k) AS kind, v FROM events", "id:long,k:string,v:long");

    job.send("{'id':1,'k':'A','v':1}", "{'id':1,'k':'a','v':2}", "{'id':1,'k':'B','v':3}").run();

    assertThat(table.rows("db.a")).extracting(row -> row.getField("v")).containsExactly(2L);
    assertThat(table.rows("db.b")).extracting(row -> row.getField("v")).containsExactly(3L);
  }

  @Test
  void filteredCopyOfAnUpsertedTableLosesRowsThatNoLongerPass() throws IOException {
    ScratchJob writer = new ScratchJob(source.columnTypes("id:long,v:long").primaryKey("id"));
    ScratchCopy copy =
        new ScratchCopy(source, table.sql("SELECT id, v * 10 AS big FROM events WHERE v > 0", ""));
    writer.send("{'id':1,'v':1}", "{'id':2,'v':2}", "{'id':3,'v':0}", "{'id':4,'v':4}").run();
    copy.run();

    writer
        .send("{'id':1,'v':0}", "{'id':3,'v':3}", "{'id':4,'v':5}")
        .sendKeyed("{'id':2}", null)
        .run();
    copy.run();

    assertThat(Duck.rowsOf(table.iceberg())).containsExactly("3 | 30", "4 | 50");
  }

  @Test
  void queryMustFollowAColumnThatItsSourceRenames() throws IOException {
    ScratchJob writer = new ScratchJob(source.columnTypes("id:long,s:struct<v:long,w:long>"));
    ScratchCopy copy =
        new ScratchCopy(source, table.sql("SELECT id, events.s.v AS v FROM events", ""));
    writer.send("{'id':1,'s':{'v':1}}").run();
    copy.run();
    source.iceberg().updateSchema().renameColumn("s.v", "value").commit();
    source.columnTypes("");
    writer.send("{'id':2,'s':{'value':2}}").run();

    assertBadOption(copy::run, "--sql");
    table.sql("SELECT id, events.s.\"value\" AS v FROM events", "");
    copy.run();

    assertThat(Duck.rowsOf(table.iceberg())).containsExactly("1 | 1", "2 | 2");
  }

  @Test
  void renameUnderARunningQueryStopsIt() throws IOException {
    ScratchJob writer = new ScratchJob(source.columnTypes("id:long,v:long"));
    writer.send("{'id':1,'v':1}").run();
    ScratchCopy copy = new ScratchCopy(source, table.sql("SELECT id, v FROM events", ""));

    assertRefused(
        () -> copy.run(() -> source.iceberg().updateSchema().renameColumn("v", "w").commit()),
        "'w' was renamed");
    assertThat(table.rows()).isEmpty();
  }

  @Test
  void starThatMeetsARenameIsRefusedUntilTheQueryKeepsTheOldName() throws IOException {
    ScratchJob writer = new ScratchJob(source.columnTypes("id:long,v:long"));
    ScratchCopy copy = new ScratchCopy(source, table.sql("SELECT * FROM events", ""));
    writer.send("{'id':1,'v':1}").run();
    copy.run();
    source.columnTypes("").iceberg().updateSchema().renameColumn("v", "w").commit();
    writer.send("{'id':2,'w':2}").run();

    assertThatThrownBy(copy::run).hasMessageContaining("'v' was renamed to 'w'");
    table.sql("SELECT * EXCLUDE (w), w AS v FROM events", "");
    copy.run();

    assertThat(Duck.rowsOf(table.iceberg())).containsExactly("1 | 1", "2 | 2");
  }

  @Test
  void columnThatIsAddedAgainOrWithADefaultIsRefusedUntilTheQuerySetsItApart() throws IOException {
    ScratchJob writer = new ScratchJob(source.formatVersion(3).columnTypes("id:long,v:long"));
    ScratchCopy copy = new ScratchCopy(source, table);
    writer.send("{'id':1,'v':1}").run();
    copy.run();
    source.columnTypes("").iceberg().updateSchema().deleteColumn("v").commit();
    copy.run();
    source.iceberg().updateSchema().addColumn("v", Types.LongType.get()).commit();
    writer.send("{'id':2,'v':2}").run();

    assertThatThrownBy(copy::run).hasMessageContaining("'v' was dropped");
    source.iceberg().updateSchema().addColumn("d", Types.LongType.get(), Literal.of(7L)).commit();
    assertThatThrownBy(copy::run).hasMessageContaining("'d' was added with a default");
    table.sql("SELECT * EXCLUDE (v, d), v AS v2 FROM events", "");
    copy.run();

    assertThat(Duck.rowsOf(table.iceberg())).containsExactly("1 | 1 | null", "2 | null | 2");
  }

  @Test
  void runsOfRowsLandAroundThoseThatAreDroppedOrDoNotFit() throws Exception {
    String sql =
        "SELECT id, s, UPPER(s) AS loud, 'k' AS c, %s AS due FROM events WHERE MOD(id, 50) <> 7";
    ScratchJob job =
        new ScratchJob(
            table.sql(
                sql.formatted("TIMESTAMPADD(DAY, n, ts)"),
                "id:long,s:string,ts:timestamptz,n:long"));
    List<String> records =
        IntStream.range(0, 600)
            .mapToObj(
                id ->
                    "{'id':%d,'s':%s,'ts':'2025-01-01T00:00:00Z','n':0}"
                        .formatted(id, id % 9 == 0 ? "null" : "'" + "a".repeat(id % 5) + "'"))
            .toList();
    records.subList(0, 300).forEach(job::send);
    job.send("{'id':'none'}");
    records.subList(300, 600).forEach(job::send);
    job.run();
    job.send("{'id':601,'ts':'2025-01-01T00:00:00Z','n':4000000}").run();

    try (Duck duck =
        new Duck(table.folder(), "id: 'BIGINT', s: 'VARCHAR', ts: 'TIMESTAMP'", records)) {
      assertThat(Duck.rowsOf(table.iceberg()))
          .hasSize(588)
          .isEqualTo(duck.query(sql.formatted("ts")));
    }
    assertThat(table.rejectRows()).hasSize(2);
  }
}
