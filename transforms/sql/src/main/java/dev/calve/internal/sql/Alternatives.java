package dev.calve.internal.sql;

import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Refuses the well-known functions of other engines, and says what to write instead. */
final class Alternatives {
  static final String NO_ARROWS =
      "-> and ->> are not supported. For JSON, use JSON_QUERY or JSON_VALUE.";

  /** On each line, the names and then what does their work. */
  private static final String TABLE =
      """
      GET_JSON_OBJECT JSON_EXTRACT_STRING JSON_EXTRACT_SCALAR JSON_EXTRACT_PATH_TEXT: JSON_VALUE(body, '$.plan.name')
      VARIANT_GET TRY_VARIANT_GET JSON_TUPLE FROM_JSON PARSE_JSON: JSON_VALUE(body, '$.n' RETURNING BIGINT)
      JSON_EXTRACT JSON_EXTRACT_PATH: JSON_QUERY(body, '$.plan')
      JSON_TABLE JSON_EACH JSON_ARRAY_ELEMENTS JSON_EXTRACT_ARRAY: JSON_QUERY_ARRAY(body, '$.items')
      JSON_ARRAY_LENGTH JSON_LENGTH: CARDINALITY(JSON_QUERY_ARRAY(body, '$.items'))
      JSON_VALID IS_JSON: body IS JSON
      JSON_OBJECT JSON_BUILD_OBJECT: TO_JSON(NAMED_STRUCT('name', a))
      JSON_ARRAY JSON_STRING TO_JSON_STRING: TO_JSON(ARRAY[a, b])
      CONVERT_TZ CONVERT_TIMEZONE FROM_UTC_TIMESTAMP TO_UTC_TIMESTAMP TIMEZONE: ts AT TIME ZONE 'Europe/Paris'
      DATE_FORMAT FORMAT_TIMESTAMP FORMAT_DATE FORMAT_DATETIME TO_CHAR: STRFTIME(ts, '%Y-%m-%d')
      TO_TIMESTAMP TRY_TO_TIMESTAMP: STRPTIME(text, '%d.%m.%Y %H:%M') or TIMESTAMP_SECONDS(a)
      PARSE_TIMESTAMP PARSE_DATETIME DATE_PARSE STR_TO_DATE: STRPTIME(text, '%d.%m.%Y %H:%M')
      TO_DATE PARSE_DATE DATE: CAST(ts AS DATE) or CAST(STRPTIME(text, '%d.%m.%Y') AS DATE)
      FROM_UNIXTIME TO_TIMESTAMP_LTZ: TIMESTAMP_SECONDS(a) or TIMESTAMP_MILLIS(a)
      UNIX_TIMESTAMP TO_UNIXTIME EPOCH: UNIX_SECONDS(ts)
      EPOCH_MS: UNIX_MILLIS(ts) or TIMESTAMP_MILLIS(a)
      EPOCH_US: UNIX_MICROS(ts)
      DATEDIFF TIMESTAMP_DIFF DATETIME_DIFF MONTHS_BETWEEN: DATE_DIFF('day', earlier, later) or TIMESTAMPDIFF(DAY, earlier, later)
      DATEADD DATE_ADD DATE_SUB TIMESTAMP_ADD ADD_MONTHS: TIMESTAMPADD(DAY, a, ts)
      DATEPART DAYOFMONTH DAYOFYEAR: DATE_PART('day', ts) or DATE_PART('doy', ts)
      DAYOFWEEK WEEKDAY: DATE_PART('isodow', ts)
      TIMESTAMP_TRUNC DATETIME_TRUNC TIME_BUCKET DATE_BIN: DATE_TRUNC('hour', ts)
      STRING_SPLIT STR_SPLIT STRING_TO_ARRAY: SPLIT(text, ',')
      SPLIT_INDEX: SPLIT_PART(text, ',', 1)
      ARRAY_TO_STRING: ARRAY_JOIN(list, ',')
      LIST_CONTAINS ARRAY_HAS: ARRAY_CONTAINS(list, 'x')
      SIZE ARRAY_SIZE ARRAY_LENGTH: CARDINALITY(list)
      ELEMENT_AT LIST_EXTRACT: list[1]
      LIST_VALUE: ARRAY[a, b]
      STRUCT STRUCT_PACK: ROW(a, b) or NAMED_STRUCT('name', a)
      URL_EXTRACT_HOST URL_EXTRACT_PATH URL_EXTRACT_QUERY TRY_PARSE_URL: PARSE_URL(text, 'HOST')
      URL_EXTRACT_PARAMETER: URL_DECODE(PARSE_URL(text, 'QUERY', 'name'))
      NVL ISNULL: IFNULL(a, b) or a IS NULL
      IFF IIF NVL2: IF(a > b, a, b)
      APPROX_DISTINCT: APPROX_COUNT_DISTINCT(a)
      COUNT_IF COUNTIF: COUNT(*) FILTER (WHERE a > b)
      """;

  private static final Pattern CALL_OR_ARROW =
      Pattern.compile("(?s)" + Keywords.QUOTED + "|(->>?)|\\b(\\w++)\\s*+\\(");

  private Alternatives() {}

  /** What to write instead, by the name in upper case. */
  static Map<String, String> all() {
    Map<String, String> all = new HashMap<>();
    for (String line : TABLE.split("\n")) {
      String[] parts = line.split(": ", 2);
      Stream.of(parts[0].split(" ")).forEach(name -> all.put(name, parts[1]));
    }
    return all;
  }

  static Optional<String> refusal(String name) {
    return Optional.ofNullable(all().get(name))
        .map(instead -> name + " is not supported. Write it like " + instead + ".");
  }

  /** Names the likely cause of a syntax error: some functions have a syntax of their own. */
  static void checkUnparsed(String sql) {
    Set<String> names = all().keySet();
    for (Matcher match = CALL_OR_ARROW.matcher(sql); match.find(); ) {
      String name = requireNonNullElse(match.group(2), "").toUpperCase(Locale.ROOT);
      if (match.group(1) != null || names.contains(name)) {
        List<String> lines = sql.substring(0, match.start() + 1).lines().toList();
        int column = lines.get(lines.size() - 1).length();
        int length = name.isEmpty() ? match.group().length() : name.length();
        throw new BadQuery(
            new SqlParserPos(lines.size(), column, lines.size(), column + length - 1),
            refusal(name).orElse(NO_ARROWS));
      }
    }
  }
}
