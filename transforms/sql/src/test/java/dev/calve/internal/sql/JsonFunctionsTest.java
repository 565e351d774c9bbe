package dev.calve.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.internal.config.Limits;
import dev.calve.internal.schema.query.Projection;
import java.util.Collections;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What DuckDB cannot be asked about JSON: variants, other spellings of paths, and the limits. */
class JsonFunctionsTest {
  private static final Schema COLUMNS =
      new Schema(
          NestedField.optional(1, "body", Types.StringType.get()),
          NestedField.optional(2, "v", Types.VariantType.get()));

  /** Its names are in order, as a variant's are. */
  private static final String DOCUMENT =
      "{'a':{'b':[1,2.50,'x y',null,true,{'c':[]}],'n':null},'odd. name':'é😀\\n"
          + "','z':12345678901234567890}";

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      textBlock =
          """
          JSON_VALUE(@, '$.a.b[1]') # 2.50
          JSON_VALUE(@, 'lax $[''a'']["b"][2]') # x y
          JSON_VALUE(@, '$.a.b[4]' RETURNING BOOLEAN) # true
          JSON_VALUE(@, '$.z' RETURNING DECIMAL(20,0)) # 12345678901234567890
          JSON_VALUE(@, '$.z' RETURNING DATE NULL ON ERROR) # null
          JSON_VALUE(@, '$.a.b[1]') * 2 = 5 # true
          LENGTH(JSON_VALUE(@, '$."odd. name"')) # 3
          JSON_VALUE(@, '$.a') # null
          JSON_VALUE(@, '$.A.b[0]') # null
          JSON_VALUE(@, '$.a.b[6]') # null
          JSON_VALUE(@, '$.a.b.c') # null
          JSON_VALUE(@, '$[0]') # null
          JSON_QUERY(@, '$.a') # {"b":[1,2.50,"x y",null,true,{"c":[]}],"n":null}
          JSON_QUERY(@, '$."odd. name"') # "é😀\\n"
          JSON_QUERY(@, '$.a.n') IS NULL # true
          JSON_EXISTS(@, '$.a.n') # true
          JSON_EXISTS(@, '$.a.n.m') # false
          JSON_VALUE_ARRAY(@, '$.a.b') # [1, 2.50, x y, null, true, null]
          JSON_QUERY_ARRAY(@, '$.a.b') # [1, 2.50, "x y", null, true, {"c":[]}]
          JSON_QUERY_ARRAY(@, '$.a.b[5].c') # []
          JSON_QUERY_ARRAY(@, '$.a') # null
          @ IS JSON # true
          """)
  void variantGivesWhatItsTextDoes(String expression, String expected) {
    String record = "{'body':%s,'v':%s}".formatted(DOCUMENT, DOCUMENT);

    assertThat(compute(expression.replace("@", "body"), record)).isEqualTo(expected);
    assertThat(compute(expression.replace("@", "v"), record)).isEqualTo(expected);
  }

  @Test
  void nestingIsLimited() {
    String deepest = "[".repeat(Limits.NESTING) + "]".repeat(Limits.NESTING);

    assertThat(compute("JSON_EXISTS(body, '$[0]')", "{'body':'" + deepest + "'}"))
        .isEqualTo("true");
    assertThat(compute("JSON_EXISTS(body, '$[0]')", "{'body':'[" + deepest + "]'}"))
        .contains("past its limits");
  }

  @Test
  void halfASurrogatePairRejectsAndIsStillThereAsJson() {
    String record = "{'body':'[\\'\\\\ud800\\']'}";

    assertThat(compute("JSON_VALUE(body, '$[0]')", record)).contains("not valid Unicode");
    assertThat(compute("JSON_QUERY(body, '$[0]')", record)).isEqualTo("\"\\ud800\"");
  }

  @Test
  void listPastTheLimitLeavesNothingInTheNextRow() {
    String many = "{'body':'[" + "0,".repeat(Limits.VALUES) + "0]'}";

    assertThat(compute("JSON_VALUE_ARRAY(body)", many)).contains("larger than a record");
    assertThat(compute("JSON_VALUE_ARRAY(body)", many, "{'body':'[7]'}")).isEqualTo("[7]");
  }

  @Test
  void writtenJsonIsLimitedButAVariantMayRepeatALongName() {
    String element = "{'" + "n".repeat(900) + "':0}";
    String record = "{'v':[" + String.join(",", Collections.nCopies(100, element)) + "]}";

    assertThat(compute("TO_JSON(ARRAY[v])", record)).contains("times as long");
    assertThat(compute("TO_JSON(v)", record)).hasSize(record.length() - "{'v':}".length());
  }

  /** The last record's value, or why it has none. */
  private static String compute(String expression, String... records) {
    Projection query =
        (Projection) Queries.plan("SELECT " + expression + " AS r FROM events", COLUMNS, null);
    Projection.Result result = query.apply(Queries.decode(query, List.of(records)));
    int row = records.length - 1;
    return result.kept().get(row)
        ? String.valueOf(Queries.values(query, result.columns(), row).get(0))
        : result.failures().get(row).message();
  }
}
