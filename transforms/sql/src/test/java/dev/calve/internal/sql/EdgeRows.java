package dev.calve.internal.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.calve.internal.column.Columns;
import dev.calve.internal.column.StructColumn;
import dev.calve.internal.schema.query.Query;
import dev.calve.internal.schema.query.QueryPlanner;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Rows in which the edge values of each type meet at random. */
final class EdgeRows {
  static final int SIZE = 120;

  /**
   * @param kind the letter by which an {@link Operation} asks for it
   * @param type its name in both Iceberg and DuckDB
   * @param values separated by bars
   */
  record Source(char kind, String name, String type, String values) {}

  private static final String LONGS =
      "0|1|-1|2|7|-7|10|15|-25|128|40000|2147483648|9007199254740993|9223372036854775807"
          + "|-9223372036854775808";
  private static final String DOUBLES =
      "0.0|-0.0|1|-1|0.5|2.5|-2.5|3.5|-0.4|0.1|1.005|7|0.0001|0.00001|12345678.5|1e15|1e16|2e23"
          + "|9.223372036854775807e18|1.7976931348623157e308|1e-300|NaN|Infinity|-Infinity";
  private static final String TEXTS =
      "| |a|A|ab|aab| a b |a,b,|%|_|a%|a\\%|é|É|ß|😀|a😀b😀|12|it's|a\nb|Hello World";
  private static final String NUMBERS =
      "0|7|-7|12.40|0.4|-0.5|2.5|12.75| 13 |+1|1e2|.5|1.|007|123456789012.000001||x|1,5";
  private static final String TIMES =
      "1970-01-01T00:00|1969-12-31T23:59:59.999999|1969-12-31T23:59:59.5|1900-02-28T12:00"
          + "|2024-01-31T10:00:00.12|2024-02-29T10:00:00.12|2023-02-28T23:59:59|2024-03-31T00:00"
          + "|2021-01-03T01:02:03.000004|2024-12-30T00:00|0001-01-01T00:00|9999-12-31T23:59:59.999999";
  private static final String DATES =
      "1970-01-01|1969-12-31|2024-01-31|2024-02-29|2023-02-28|2021-01-03|0001-01-01|9999-12-31";
  private static final String UUIDS =
      "00000000-0000-0000-0000-000000000001|f47ac10b-58cc-4372-a567-0e02b2c3d479";

  /** Around the clock changes of New York, São Paulo, Lord Howe Island and Samoa. */
  private static final String CHANGES =
      "2025-03-09T01:59:59.999999|2025-03-09T02:00|2025-03-09T02:30|2025-03-09T03:00|2025-03-09T07:00"
          + "|2025-03-09T06:59:59.999999|2025-11-02T00:59:59|2025-11-02T01:00|2025-11-02T01:30"
          + "|2025-11-02T02:00|2025-11-02T05:30|2025-11-02T06:00|2017-10-15T00:00|2017-10-15T03:00"
          + "|2025-04-06T01:45|2025-04-05T15:00|2011-12-30T10:00|2100-07-01T12:00";

  private static final String JSON =
      """
      {}|[]|null|7|true|"a"| -1.5 |{"a":1}|{"a":null}|{"A":1,"b":2}|{"a":1,"a":2}|{"a":1.50}|{"a":1e2}|\
      {"a":"é😀"}|{"a":"\\u00e9\\n\\"\\\\"}|{"a":""}|{"a":false}|{"a":12345678901234567890123}|\
      { "b" : {"a":0}, "a" : { "b" : [ 1 , "x \\" y" ] } }|{"a":[1,"x",null,[2],{"b":3}]}|{"a":[]}|\
      {"a b":1,"a.b":2}|[0,[1,2],{"a":3}]|{"\\u0061":5}|{"a":NaN}|\
      |x|{"a":1|{"a":1}}|{"a":1} 2|{'a':1}|{"a":01}|{"a":1,"b":tru}|{"a":1,}\
      """;

  static final List<Source> SOURCES =
      List.of(
          new Source('W', "a", "long", LONGS),
          new Source('W', "a2", "long", LONGS),
          new Source('W', "b", "int", "0|1|-1|2|3|-7|127|-129|2147483647|-2147483648"),
          new Source('K', "k", "int", "-13|-2|-1|0|1|2|3|12"),
          new Source('K', "k2", "int", "-2|-1|0|1|2|5"),
          new Source('D', "m", "decimal(9,2)", "0|.5|-.5|1|2.5|-7|.05|9999999.99"),
          new Source(
              'D',
              "w",
              "decimal(30,8)",
              "0|1|.5|-2.5|.00000001|1.49999999|7|-9999999999999999999999.99999999"),
          new Source('D', "big", "decimal(38,0)", "0|1|-1|2|7|" + "9".repeat(38)),
          new Source('X', "x", "double", DOUBLES),
          new Source('X', "x2", "double", DOUBLES),
          new Source('F', "f", "float", "0|-0.0|0.1|1|2.5|-7|16777216|3.4e38|NaN|-Infinity"),
          new Source('S', "s", "string", TEXTS),
          new Source('S', "s2", "string", TEXTS),
          new Source('N', "n", "string", NUMBERS),
          new Source('N', "n2", "string", NUMBERS),
          new Source(
              'E',
              "e",
              "string",
              "true|F|yes|No|on|1|0|2.5|-0.0|NaN|inf|-Infinity|1e400|1_000|0x10|20250131|1700000000"
                  + "|2025-01-31|2025-1-3|2025/01/31| 2025-01-31 |2025-02-30|2025-01-31 10:00"
                  + "|2025-01-31T23:00:00.1234567|2025-01-31T23:00:00Z|2025-01-31 23:00:00-05:00"
                  + "|2025-01-31 25:00:00|31 Jan 2025|03/04/2025|10:00|10:00:00.5|10:00:00+02|"
                  + UUIDS),
          new Source('B', "ok", "boolean", "true|false"),
          new Source('B', "ok2", "boolean", "true|false"),
          new Source('T', "t", "timestamp", TIMES),
          new Source('T', "t2", "timestamp", TIMES),
          new Source('Z', "z", "timestamptz", TIMES),
          new Source('Y', "d", "date", DATES),
          new Source('C', "c", "time", "00:00|10:20:30.04|23:59:59.999999"),
          new Source('U', "u", "uuid", UUIDS),
          new Source('I', "raw", "binary", "|a|ab|é"),
          new Source('J', "j", "string", JSON),
          new Source('L', "wall", "timestamp", CHANGES),
          new Source('M', "moment", "timestamptz", CHANGES),
          new Source('O', "tz", "string", "UTC|America/New_York|asia/kathmandu|+05:30|Mars|EST"),
          new Source('R', "url", "string", "|a|a+b|a%20b|%c3%A9|é|%|%4|%zz|%2541|%ff|%2B"));

  static final Schema SCHEMA =
      Queries.schema(
          SOURCES.stream()
              .map(source -> source.name() + ":" + source.type())
              .collect(Collectors.joining(",")));

  private final Map<String, List<@Nullable String>> values = new HashMap<>();

  /** Each column has a null and each of its values, whatever the seed. */
  EdgeRows(Random random) {
    for (Source source : SOURCES) {
      List<@Nullable String> all = new ArrayList<>(Arrays.asList(source.values().split("\\|", -1)));
      all.add(null);
      List<@Nullable String> column = new ArrayList<>();
      IntStream.range(0, SIZE).forEach(row -> column.add(all.get(row % all.size())));
      Collections.shuffle(column, random);
      values.put(source.name(), column);
    }
  }

  static Query plan(String sql) {
    return QueryPlanner.find().plan(sql, SCHEMA, null, false);
  }

  StructColumn inputOf(Query query) {
    List<NestedField> fields = query.input().columns();
    StructColumn rows = StructColumn.of(fields);
    for (int row = 0; row < SIZE; row++) {
      for (int i = 0; i < fields.size(); i++) {
        String text = value(fields.get(i).name(), row);
        Type type = fields.get(i).type();
        Columns.add(rows.field(i), type, text == null ? null : parse(text, type));
      }
      rows.endRow();
    }
    return rows;
  }

  /** The statement that makes them DuckDB's table {@code events}, with their numbers as id. */
  String toSql() {
    StringJoiner rows = new StringJoiner(", ");
    for (int row = 0; row < SIZE; row++) {
      StringJoiner literals = new StringJoiner(", ", "(" + row + ", ", ")");
      for (Source source : SOURCES) {
        literals.add(literal(source, value(source.name(), row)));
      }
      rows.add(literals.toString());
    }
    String names = SOURCES.stream().map(Source::name).collect(Collectors.joining(", "));
    return "CREATE TABLE events AS SELECT * FROM (VALUES %s) AS given(id, %s)"
        .formatted(rows, names);
  }

  @Nullable String value(String column, int row) {
    return values.get(column).get(row);
  }

  private static String literal(Source source, @Nullable String text) {
    String quoted = text == null ? "NULL" : "'" + text.replace("'", "''") + "'";
    if (source.kind() == 'I') {
      return "encode(" + quoted + "::TEXT)";
    }
    // DuckDB wants the seconds that Java leaves out.
    return quoted.replaceFirst("(\\dT\\d\\d:\\d\\d)'", "$1:00'") + "::" + source.type();
  }

  private static Object parse(String text, Type type) {
    return switch (type.typeId()) {
      case INTEGER, LONG -> Long.valueOf(text);
      case DECIMAL -> new BigDecimal(text).setScale(((Types.DecimalType) type).scale());
      case DOUBLE -> Double.valueOf(text);
      case FLOAT -> Float.valueOf(text);
      case BOOLEAN -> Boolean.valueOf(text);
      case TIMESTAMP -> LocalDateTime.parse(text);
      case DATE -> LocalDate.parse(text);
      case TIME -> LocalTime.parse(text);
      case UUID -> UUID.fromString(text);
      default -> text.getBytes(UTF_8);
    };
  }
}
