package dev.calve.internal.format.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.calve.internal.column.Values;
import dev.calve.internal.ledger.mirror.NumberSize;
import dev.calve.internal.ledger.mirror.SourceType;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.schema.convert.Conversion;
import dev.calve.internal.schema.convert.StructSlot;
import dev.calve.option.SchemaChanges;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SourceValuesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          LONG           | -9223372036854775808          | -9223372036854775808
          FLOAT          | -Infinity                     | -Infinity
          MONEY          | ($1,234.56)                   | -1234.56
          MONEY          | -1.234,56 €                   | -1234.56
          NUMERIC        | 0012.5                        | 12.50000000000000000000
          DATE           | 0000-00-00                    | null
          DATE           | infinity                      | 9999-12-31
          TIMESTAMP      | 1582-10-10 12:00:00.5         | 1582-10-10T12:00:00.500
          INSTANT        | 2025-03-09 02:30:00+00        | 2025-03-09T02:30:00Z
          TIME_WITH_OFFSET | 01:00:00+05:45              | 19:15
          INTERVAL       | -1 years +2 days -00:00:00.5  | P-1Y0M2DT0H0M-0.5S
          HSTORE         | "a\\"b"=>"1", "c"=>NULL       | {"a\\"b":"1","c":null}
          VECTOR         | [1,2.5]                       | [1.0, 2.5]
          SPARSE_VECTOR  | {1:1.5,3:2}/5                 | {dimensions=5, vector={1=1.5, 3=2.0}}
          """)
  void textBecomesItsValue(SourceType.Kind kind, String text, String value) {
    assertThat(String.valueOf(convert(SourceType.sized(kind, 0, 2), text))).isEqualTo(value);
  }

  @ParameterizedTest
  @CsvSource({
    "DATE, 0044-03-15 BC",
    "DATE, 1980-00-00",
    "TIMESTAMP, 20231-01-01 00:00:00",
    "TIME, 24:00:00",
    "TIME, -00:30:00",
    "NUMERIC, NaN"
  })
  void valueThatNoColumnHoldsIsRejected(SourceType.Kind kind, String text) {
    assertThatThrownBy(() -> convert(SourceType.of(kind), text)).isInstanceOf(BadRecord.class);
  }

  @Test
  void arraysOfAnyTextComeBackWhole() {
    Random random = new Random(1);
    List<String> pieces = List.of("NULL", "\"", "\\", ",", "{", "}", " ", "é");
    for (int i = 0; i < 2_000; i++) {
      List<String> elements =
          Stream.generate(
                  () ->
                      random.nextInt(5) == 0
                          ? null
                          : random
                              .ints(random.nextInt(4), 0, pieces.size())
                              .mapToObj(pieces::get)
                              .collect(joining()))
              .limit(random.nextInt(4))
              .toList();
      String text =
          elements.stream()
              .map(
                  each ->
                      each == null
                          ? "NULL"
                          : each.matches("é+")
                              ? each
                              : '"' + each.replaceAll("[\"\\\\]", "\\\\$0") + '"')
              .collect(joining(",", random.nextBoolean() ? "{" : "[0:2]={", "}"));

      assertThat(convert(SourceType.arrayOf(SourceType.of(SourceType.Kind.TEXT), ','), text))
          .as(text)
          .isEqualTo(elements);
    }
  }

  private static Object convert(SourceType type, String text) {
    Type column = ColumnTypes.of(type, NumberSize.UNKNOWN, new AtomicInteger(1)::incrementAndGet);
    StructSlot row =
        StructSlot.forRows(
            new Schema(NestedField.optional(1, "v", column)), new Conversion(SchemaChanges.REJECT));
    byte[] bytes = text.getBytes(UTF_8);
    new SourceValues().put(type, bytes, 0, bytes.length, row.field(0));
    return Values.plain(row.rows().field(0), 0, column);
  }
}
