package dev.calve.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.internal.faults.OtherEngine;
import dev.calve.internal.fixtures.ScratchJob;
import dev.calve.internal.fixtures.ScratchTable;
import dev.calve.internal.schema.query.Aggregation;
import java.util.List;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Lists and structs that a query makes. */
class CompositesTest {
  private static final String COLUMNS =
      "id:long,s:string,ts:timestamptz,home:struct<city:string,zip:string>,work:struct<zip:string,city:string>,attrs:map<int,double>";

  @RegisterExtension final ScratchTable table = new ScratchTable();

  @Test
  void theyBecomeColumnsOfATable() throws Exception {
    table.sql(
        "SELECT ROW(id, home.city, id + 1) AS r, ARRAY[ROW(s), NULL] AS l, CAST(SPLIT(s, ',') AS"
            + " INT ARRAY) AS n FROM events WHERE id > 0",
        COLUMNS);

    new ScratchJob(table)
        .send(
            "{'id':0,'s':'x'}",
            "{'id':1,'s':'7,8','home':{'city':'Oslo'}}",
            "{'id':2,'s':'9,x'}",
            "{'id':3}")
        .run();

    assertThat(table.iceberg().schema().findType("r.col3")).isEqualTo(Types.LongType.get());
    assertThat(OtherEngine.rows(table.iceberg()))
        .map(row -> row.getField("r") + " " + row.getField("l") + " " + row.getField("n"))
        .containsExactlyInAnyOrder(
            "Record(1, Oslo, 2) [Record(7,8), null] [7, 8]",
            "Record(3, null, 4) [Record(null), null] null");
    assertThat(table.rejectRows()).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      textBlock =
          """
          COALESCE(home, work) # {"city":"Oslo","zip":"0150"}
          CAST(work AS ROW(city TEXT, zip INT)) # {"city":"Oslo","zip":150}
          CAST(work AS ROW(p INT, q TEXT)) # {"p":150,"q":"Oslo"}
          ARRAY[CAST(home AS ROW(p TEXT, q TEXT))] # [null]
          CAST(ROW(id, s) AS ROW(s TEXT, id DATE)) # {"s":"1","id":null}
          CASE WHEN id = 1 THEN ROW(id, ts) END # {"id":1,"ts":"2025-01-31T10:00:00Z"}
          IF(id = 2, ARRAY[0.5], ARRAY[id]) # [1.0]
          ROW(attrs, x'ff', CAST(ts AS TIMESTAMP), 'NaN'::DOUBLE) # {"attrs":{"1":2.0E23},"col2":"/w==","col3":"2025-01-31T10:00:00","col4":"NaN"}
          (ROW(id, work)).work # {"zip":"0150","city":"Oslo"}
          """)
  void fieldsKeepTheirMeaning(String expression, String json) {
    String record =
        "{'id':1,'ts':'2025-01-31T10:00:00Z','work':{'zip':'0150','city':'Oslo'},'attrs':{'1':2e23}}";

    assertThat(
            Queries.select(
                "SELECT TO_JSON(" + expression + ") AS v FROM events", COLUMNS, List.of(record)))
        .containsExactly("'" + json + "'");
  }

  @Test
  void rowInAConditionOrAGroupIsStillSeveralValues() {
    assertThat(
            Queries.select(
                "SELECT id FROM events WHERE (id, s) IN ((1, 'a'), (2, 'b'))",
                COLUMNS,
                List.of("{'id':1,'s':'b'}", "{'id':2,'s':'b'}")))
        .containsExactly("2");
    assertThat(
            ((Aggregation) Queries.plan("SELECT id, s FROM events GROUP BY (id, s)", COLUMNS, null))
                .signature())
        .isEqualTo(" by (\"id\" long, \"s\" string)");
  }

  @Test
  void joinedTextIsLimited() {
    assertThat(
            Queries.select(
                "SELECT ARRAY_JOIN(SPLIT(s, ','), s) AS v FROM events",
                COLUMNS,
                List.of("{'s':'" + ",".repeat(5_000) + "'}")))
        .singleElement()
        .asString()
        .contains("times as long");
  }
}
