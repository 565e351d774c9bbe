package dev.calve.internal.sql;

import static dev.calve.internal.sql.Queries.assertBadOption;
import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.internal.fixtures.Duck;
import dev.calve.internal.fixtures.ScratchCopy;
import dev.calve.internal.fixtures.ScratchJob;
import dev.calve.internal.fixtures.ScratchTable;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.TypeUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** EXCLUDE and REPLACE on the star that stands for the whole record. */
class RecordStarTest {
  private static final String TYPES =
      "id:long,pin:long,u:struct<name:string,mail:string,card:string>,items:list<struct<sku:string,cost:long>>";
  private static final String SQL =
      "SELECT * EXCLUDE (pin, u.card, items.cost) REPLACE (id * 10 AS id, LENGTH(u.mail) AS"
          + " u.mail), pin > 0 AS has_pin FROM events";
  private static final String[] RECORDS = {
    "{'id':1,'PIN':7,'u':{'name':'a','mail':'a@b','Card':'secret','age':3},'items':[{'sku':'x','cost':1,'n':2}],'later':true}",
    "{'id':2,'u':null}",
    "{'id':3,'u':{'card':{'deep':'secret'}}}"
  };

  @RegisterExtension final ScratchTable table = new ScratchTable();
  @RegisterExtension final ScratchTable source = new ScratchTable();
  private final ScratchJob job = new ScratchJob(table);

  @Test
  void nestedFieldsAreLeftOutAndReplacedWhileNewOnesArrive() throws IOException {
    table.sql(SQL, TYPES);

    job.send(RECORDS).run();

    assertHasTheRecords();
  }

  @Test
  void soTheyAreInTheRowsOfASourceTableWhoseDeletesFollow() throws IOException {
    new ScratchJob(source.columnTypes(TYPES)).send(RECORDS).run();
    ScratchCopy copy = new ScratchCopy(source, table.sql(SQL, ""));
    copy.run();
    assertHasTheRecords();

    source.iceberg().newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
    copy.run();

    assertThat(table.rows()).isEmpty();
  }

  @Test
  void columnThatTheTableAlreadyHasGetsNoMoreValuesAlsoAfterARestart() throws IOException {
    job.send("{'id':1,'pin':1}").run();
    table.sql("SELECT * EXCLUDE (pin) FROM events", "pin:long");
    job.send("{'id':2,'pin':2}").run();

    table.sql("SELECT * EXCLUDE (pin) FROM events", "");
    job.send("{'id':3,'pin':'not even a number'}").run();

    assertThat(Duck.rowsOf(table.iceberg())).containsExactly("1 | 1", "2 | null", "3 | null");
  }

  @Test
  void fieldStaysHiddenWhenTheTableHasRenamedItsStruct() throws IOException {
    job.send("{'id':1,'u':{'name':'a','card':'before'}}").run();
    table.iceberg().updateSchema().renameColumn("u", "buyer").commit();
    table.sql("SELECT * EXCLUDE (u.card) FROM events", "u:struct<card:string>");

    job.send("{'id':2,'u':{'name':'b','card':'secret'}}").run();

    assertThat(table.values("buyer"))
        .map(String::valueOf)
        .containsExactlyInAnyOrder("Record(a, before)", "Record(b, null)");
  }

  @Test
  void columnThatWouldKeepAHiddenFieldIsRefusedOrRejects() throws IOException {
    table.columnTypes("u:string").sql("SELECT * EXCLUDE (u.card) FROM events", TYPES);
    assertBadOption(job::run, "'u'", "Leave all of it out");

    table.routeTo("db.of_{id}");
    job.send("{'id':1,'u':{'card':'secret'}}").run();

    assertThat(table.ids("db.of_1")).isEmpty();
    assertThat(table.rejectRows()).singleElement().asString().contains("Leave all of it out");
  }

  @Test
  void innerStarTakesWholeColumns() {
    assertThat(
            Queries.select(
                "SELECT * FROM (SELECT * REPLACE (b + 1 AS a) FROM (SELECT * EXCLUDE (c) FROM"
                    + " events))",
                "a:long,b:long,c:long",
                List.of("{'a':1,'b':2,'c':3}")))
        .containsExactly("3 | 2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      textBlock =
          """
          SELECT * EXCLUDE (u.crad) FROM events # Did you mean 'card'?
          SELECT * EXCLUDE (id.x) FROM events # 'id' is no struct
          SELECT * REPLACE (1 AS items.cost) FROM events # 'items' is no struct
          SELECT * EXCLUDE (u) REPLACE (1 AS u.mail) FROM events # column 36. This field
          SELECT * EXCLUDE (u.card), 1 AS u FROM events # Two columns are called
          SELECT * FROM (SELECT * EXCLUDE (pin) REPLACE (1 AS id) FROM events) # only in the outermost SELECT
          SELECT * FROM (SELECT * REPLACE (1 AS u.id) FROM events) # only in the outermost SELECT
          SELECT * FROM (SELECT * EXCLUDE (u.card) FROM events) # u.card
          """)
  void isRefusedByName(String sql, String message) {
    assertBadOption(() -> Queries.plan(sql, TYPES, null), message);
  }

  private void assertHasTheRecords() throws IOException {
    assertThat(TypeUtil.indexByName(table.iceberg().schema().asStruct()).keySet())
        .contains("u.age", "items.n", "later")
        .doesNotContain("pin", "PIN", "u.card", "u.Card", "items.cost");
    assertThat(table.rows())
        .extracting(
            row ->
                Stream.of("id", "has_pin").map(row::getField).toList()
                    + " "
                    + (row.getField("u") instanceof Record user
                        ? Stream.of("name", "mail").map(user::getField).toList()
                        : null))
        .containsExactlyInAnyOrder(
            "[10, true] [a, 3]", "[20, null] null", "[30, null] [null, null]");
    assertThat(table.rejectRows()).isEmpty();
  }
}
