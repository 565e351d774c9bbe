package dev.calve.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.internal.column.StructColumn;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.schema.query.Aggregation;
import dev.calve.internal.schema.query.Projection;
import dev.calve.internal.schema.query.Query;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Any text gives rows, rejects or a plain refusal, and never an exception. {@code -Dcalve.seeds=N}
 * runs more seeds.
 */
class MutatedQueriesTest {
  private static final int QUERIES = 400;
  private static final Schema COLUMNS =
      TypeUtil.join(
          new Schema(NestedField.optional(99, "v", Types.VariantType.get())),
          Queries.schema(
              "a:long,b:int,x:double,f:float,m:decimal(9,2),w:decimal(38,8),s:string,n:string,j:string,ok:boolean,"
                  + "ts:timestamptz,t:timestamp,d:date,c:time,id:uuid,raw:binary,"
                  + "u:struct<name:string>,tags:list<string>,attrs:map<string,long>"));
  private static final List<String> RECORDS =
      List.of(
          "{}",
          "{'a':1,'b':0,'x':0.5,'f':1.5,'m':1.25,'w':2,'s':'a(b','n':'12.40','ok':true,"
              + "'ts':'2025-01-31T10:00:00Z','t':'1969-12-31T23:59:59','d':'2024-02-29','c':'10:00',"
              + "'id':'f47ac10b-58cc-4372-a567-0e02b2c3d479','raw':'/w==','v':{'k':[1]},"
              + "'u':{'name':'x'},'tags':['a'],'attrs':{'k':1},'j':'[0,[1]]'}",
          "{'a':-9223372036854775808,'b':2147483647,'x':1e308,'m':-9999999.99,'s':'😀','n':'1e99',"
              + "'ts':'9999-12-31T23:59:59Z','d':'0001-01-01','v':3,'tags':[],'attrs':{}}");
  private static final List<String> SHAPES =
      List.of(
          "SELECT # AS r FROM events",
          "SELECT *, # AS r FROM events WHERE ok OR a > 0",
          "SELECT u.name, tags[1] AS g, attrs['k'] AS h FROM events e WHERE (#) IS NOT NULL",
          "WITH q AS (SELECT # AS r, a FROM events) SELECT r, a + 1 AS p FROM (SELECT * FROM q)",
          "SELECT # AS r, COUNT(DISTINCT s) AS k, SUM(n) / AVG(m) AS q FROM events GROUP BY 1",
          "SELECT MAX(#) FILTER (WHERE ok) AS r, TUMBLE_END(ts, INTERVAL '5' MINUTE) AS e FROM"
              + " events GROUP BY TUMBLE(ts, INTERVAL '5' MINUTE)",
          "SELECT window_start, COUNT(#) AS r FROM TABLE(HOP(TABLE events, DESCRIPTOR(ts),"
              + " INTERVAL '1' HOUR, INTERVAL '2' HOUR)) GROUP BY window_start");
  private static final List<String> VALUES =
      List.of(
          """
          a;b;x;f;m;w;s;n;ok;ts;t;d;c;id;raw;v;u;tags;attrs;NULL;TRUE;UNKNOWN;0;-1;1.5;1e400;1e-999999999;\
          9223372036854775808;0.00000000000000000000000000000000000000001;'';'x';'\\';'12.5';x'ff';\
          U&'\\D800';_latin1'a';E'\\n';DATE '2025-02-30';TIME '10:00:00';*;v['k'];v.k;u.*;(a, b);ROW(1);\
          ARRAY[1];MAP['a', 1];INTERVAL '1' DAY;INTERVAL '999999999' DAY;INTERVAL '1-2' YEAR TO MONTH;\
          INTERVAL '1 day';INTERVAL a DAY;TIMESTAMP WITH TIME ZONE '2025-01-01 00:00:00 Mars';\
          (SELECT 1);COUNT(*);SUM(s);AVG(ts);MIN(u);CARDINALITY(s);CAST(NULL AS INT);UUID 'x';\
          j;'$';'$.k[0]';'%Y';'%';'UTC';ARRAY[];ARRAY[u];ARRAY[NULL];ROW(tags, v);SPLIT(s, '');TO_JSON(attrs);\
          APPROX_COUNT_DISTINCT(s);ts AT TIME ZONE 'Asia/Tokyo'\
          """
              .split(";"));
  private static final List<String> WORDS =
      List.of(
          """
          ( ) , . [ ] ' " ` ; -- /* :: || + - / % = < <=> ~ & ^ ? {fn $ \\ AS NOT IN IS AND LIKE SIMILAR \
          ESCAPE BETWEEN SYMMETRIC CASE END DISTINCT ALL ANY EXISTS FROM WHERE GROUP BY VALUES TABLE \
          STREAM TABLESAMPLE PIVOT WINDOW RECURSIVE COLLATE OVERLAPS AT ZONE WITHIN FILTER TO EXCLUDE \
          INT TINYINT UNSIGNED DECIMAL(0) DECIMAL(50,60) CHAR(0) TIMESTAMP(9) TIME(0) VARIANT ARRAY \
          MULTISET GEOMETRY INTERVAL CENTURY NANOSECOND EPOCH DOW CEIL FLOOR TRIM CONCAT COALESCE \
          GREATEST TUMBLE HOP_START DESCRIPTOR ROUND SUM TRY_CAST POSITION SUBSTRING LIKE MOD \
          IF IFNULL ROW NAMED_STRUCT JSON JSON_VALUE JSON_QUERY_ARRAY TO_JSON RETURNING STRPTIME DATE_DIFF ->\
          """
              .split(" "));
  private static final Pattern TOKEN = Pattern.compile("'[^']*'|[\\w.]+|[<>=!|:]+|\\S");
  private static final Pattern JAVA =
      Pattern.compile(
          "Exception|[a-z]Error|java\\.|org\\.|\\bclass |\\bSql[A-Z]|\\bRex[A-Z]|^null");

  private final List<String> faults = new ArrayList<>();

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("calve.seeds", 1));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void mutatedQueryShowsNoException(long seed) {
    Random random = new Random(seed);

    long planned = Stream.generate(() -> mutated(random)).limit(QUERIES).filter(this::run).count();

    assertThat(faults).isEmpty();
    assertThat(planned).isBetween(QUERIES / 25L, QUERIES * 9L / 10);
  }

  @Test
  void deepOrExplodingQueryShowsNoException() {
    List<UnaryOperator<String>> steps =
        List.of(
            inner -> inner + " + 1",
            inner -> inner + " || 'x'",
            inner -> "NULLIF(" + inner + ", 1)",
            inner -> "COALESCE(" + inner + ", 1)",
            inner -> "IFNULL(" + inner + ", 1)",
            inner -> "ARRAY[" + inner + "]",
            inner -> "ROW(" + inner + ")",
            inner -> "TO_JSON(" + inner + ")",
            inner -> "JSON_QUERY(TO_JSON(" + inner + "), '$' NULL ON ERROR)",
            inner -> "CASE " + inner + " WHEN 1 THEN 2 WHEN 2 THEN 3 END",
            inner -> "GREATEST(" + inner + ", n)");
    for (UnaryOperator<String> step : steps) {
      for (int depth : List.of(5, 240, 2_000)) {
        String deep = Stream.iterate("a", step).skip(depth).findFirst().orElseThrow();
        assertThat(run("SELECT " + deep + " AS r FROM events") || depth > 5).isTrue();
      }
    }
    String growing =
        Stream.iterate("'a'", inner -> "REPLACE(" + inner + ", 'a', 'aaaaaaaaa')")
            .skip(12)
            .findFirst()
            .orElseThrow();
    for (String value : List.of(growing, "REGEXP_LIKE(s, '((a{999}){999}){999}')")) {
      assertThat(run("SELECT " + value + " AS r FROM events")).isFalse();
    }

    assertThat(faults).isEmpty();
  }

  private static String mutated(Random random) {
    String expression =
        Operation.pick(Operation.ALL, random)
            .nested(random, 1 + random.nextInt(2))
            .calve()
            .replaceAll("\\b([a-z]|ok)2\\b", "$1")
            .replaceAll("\\b(k|big)\\b", "b")
            .replaceAll("\\b(e|tz|url)\\b", "s")
            .replaceAll("\\bwall\\b", "t")
            .replaceAll("\\bu\\b", "id")
            .replaceAll("\\b(z|moment)\\b", "ts");
    List<String> tokens =
        new ArrayList<>(
            TOKEN
                .matcher(Operation.pick(SHAPES, random).replace("#", expression))
                .results()
                .map(MatchResult::group)
                .toList());
    for (int left = random.nextInt(4) == 0 ? 2 : 1; left > 0; left--) {
      int at = random.nextInt(tokens.size());
      switch (random.nextInt(10)) {
        case 0 -> tokens.remove(at);
        case 1 -> tokens.add(at, Operation.pick(WORDS, random));
        case 2, 3 -> tokens.set(at, Operation.pick(WORDS, random));
        default -> {
          // Another value for a value passes the parser, and so reaches the most code.
          for (int tries = 0; tries < 20 && !isValue(tokens, at); tries++) {
            at = random.nextInt(tokens.size());
          }
          tokens.set(at, Operation.pick(VALUES, random));
        }
      }
    }
    return String.join(" ", tokens);
  }

  private static boolean isValue(List<String> tokens, int at) {
    return tokens.get(at).matches("[a-z]{1,3}|'.*|[\\d.]+") && !tokens.get(at - 1).equals("AS");
  }

  /** Returns whether it was planned. */
  private boolean run(String sql) {
    try {
      Query query = Queries.plan(sql, COLUMNS, null);
      StructColumn rows = Queries.decode(query, RECORDS);
      if (query instanceof Aggregation totals) {
        Aggregation.Groups groups = totals.newGroups();
        check(sql, groups.add(rows, new BitSet(), Long.MIN_VALUE).values());
        groups.finish(groups.keys());
        assertThat(totals.columns()).isNotEmpty();
      } else {
        Projection.Result result = ((Projection) query).apply(rows);
        check(sql, result.failures().values());
        result.kept().stream().forEach(row -> Queries.values(query, result.columns(), row));
      }
      return true;
    } catch (BadOptionException e) {
      check(sql, "Cannot use --sql", String.valueOf(e.getMessage()));
    } catch (RefusedException e) {
      check(sql, "Cannot compute", String.valueOf(e.getMessage()));
    } catch (RuntimeException | AssertionError | StackOverflowError e) {
      faults.add(e + " in " + sql);
    }
    return false;
  }

  private void check(String sql, Collection<BadRecord> rejects) {
    rejects.forEach(reject -> check(sql, "Cannot compute", reject.message()));
  }

  private void check(String sql, String start, String message) {
    if (!message.startsWith(start) || JAVA.matcher(message.replaceFirst("^.*?\\. ", "")).find()) {
      faults.add(message.lines().findFirst().orElseThrow() + " in " + sql);
    }
  }
}
