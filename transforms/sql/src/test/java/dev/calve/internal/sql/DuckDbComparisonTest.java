package dev.calve.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.internal.column.Column;
import dev.calve.internal.column.Values;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.schema.query.Aggregation;
import dev.calve.internal.schema.query.Projection;
import dev.calve.internal.sql.Operation.Difference;
import dev.calve.internal.sql.Operation.Term;
import dev.calve.internal.sql.expression.Numbers;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Compares each operation of {@code operations.txt}, nested ones and the aggregates with DuckDB
 * over edge values. {@code -Dcalve.seeds=N} runs more seeds.
 */
class DuckDbComparisonTest {
  private static final String FAILS = "<fails>";
  private static final int NESTED = 150;

  private final List<String> mismatches = new ArrayList<>();
  private final Set<String> differencesSeen = new TreeSet<>();
  @AutoClose private Connection duck;
  private EdgeRows rows;

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("calve.seeds", 1));
  }

  @BeforeEach
  void connect() throws SQLException {
    Properties settings = new Properties();
    settings.put("autoinstall_known_extensions", "false");
    settings.put("threads", "1");
    duck = DriverManager.getConnection("jdbc:duckdb:", settings);
  }

  @Test
  void operationsDifferOnlyAsTheManualSays() throws Exception {
    load(new Random(0));
    for (Operation operation : Operation.ALL) {
      long computed = operation.overColumns().filter(this::compare).count();
      if (computed == 0) {
        mismatches.add(operation.calve() + " has a value in neither");
      }
    }

    assertThat(mismatches).isEmpty();
    assertThat(differencesSeen)
        .containsExactlyInAnyOrderElementsOf(differencesInTheManual())
        .containsAll(
            Operation.ALL.stream()
                .flatMap(each -> each.differences().stream())
                .map(Difference::name)
                .toList());
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void nestedOperationsDifferOnlyAsTheirPartsDo(long seed) throws SQLException {
    Random random = new Random(seed);
    load(random);

    long computed =
        IntStream.range(0, NESTED)
            .mapToObj(i -> Operation.pick(Operation.ALL, random).nested(random, 2 + i % 2))
            .filter(this::compare)
            .count();

    assertThat(mismatches).isEmpty();
    assertThat(computed).isGreaterThan(NESTED * 3 / 4);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void groupsAndAggregatesAreEqual(long seed) throws SQLException {
    load(new Random(seed));
    for (EdgeRows.Source source : EdgeRows.SOURCES) {
      String column = source.name();
      if (!column.endsWith("2")) {
        compareTotals(column, "COUNT(*)", "COUNT(*)");
        for (String total : List.of("COUNT(#)", "COUNT(DISTINCT #)", "MIN(#)", "MAX(#)")) {
          compareTotals("k", total.replace("#", column), total.replace("#", column));
        }
      }
    }
    for (String total :
        List.of(
            "CAST(SUM(a) AS DECIMAL(38,0))",
            "SUM(b)",
            "SUM(m)",
            "SUM(w)",
            "SUM(x) FILTER (WHERE ABS(x) <> 1.7976931348623157e308)",
            "SUM(f)",
            "AVG(b)",
            "AVG(m)",
            "AVG(w)",
            "AVG(f)",
            "SUM(m) / SUM(k)",
            "COALESCE(SUM(b) / SUM(k), -1)",
            "TRY_CAST(SUM(a) AS BIGINT)",
            "COUNT(*) FILTER (WHERE ok)")) {
      compareTotals("k", total, total);
    }
    for (String kind : List.of("SUM", "AVG")) {
      String total = kind + "(#) FILTER (WHERE TRY_CAST(n AS DOUBLE) IS NOT NULL)";
      compareTotals("k", total.replace("#", "n"), total.replace("#", "TRY(n::DECIMAL(38,19))"));
    }

    assertThat(mismatches).isEmpty();
  }

  private void load(Random random) throws SQLException {
    rows = new EdgeRows(random);
    try (Statement statement = duck.createStatement()) {
      statement.execute("SET integer_division = true; SET TimeZone = 'UTC'");
      // The optimizer would compute an expression in another way, and fail where that overflows.
      statement.execute("PRAGMA disable_optimizer");
      statement.execute("CREATE MACRO num(text) AS text::DECIMAL(25,6)");
      statement.execute("CREATE MACRO large(n) AS abs(n::DOUBLE) >= 1e9");
      statement.execute("CREATE MACRO outside(t) AS year(t::TIMESTAMP) NOT BETWEEN 1 AND 9999");
      statement.execute(rows.toSql());
    }
  }

  /** Notes the first row that differs with no reason. Returns whether either engine has a value. */
  private boolean compare(Term term) {
    Type type = Types.StringType.get();
    List<@Nullable String> ours = new ArrayList<>();
    String refusal = "";
    try {
      Projection query = (Projection) EdgeRows.plan("SELECT " + term.calve() + " AS v FROM events");
      Projection.Result result = query.apply(rows.inputOf(query));
      type = query.output().fields().get(0).type();
      for (int row = 0; row < EdgeRows.SIZE; row++) {
        ours.add(result.kept().get(row) ? text(result.columns().get(0), row, type) : FAILS);
      }
    } catch (BadOptionException e) {
      refusal = String.valueOf(e.getMessage()).lines().findFirst().orElseThrow();
      IntStream.range(0, EdgeRows.SIZE).forEach(row -> ours.add(FAILS));
    }
    List<@Nullable String> theirs =
        ask("COALESCE(TRY(['=' || %s]), ['%s'])[1]".formatted(text(term.duck(), type), FAILS));
    boolean isComputed = false;
    List<List<@Nullable String>> conditions = new ArrayList<>();
    for (int row = 0; row < EdgeRows.SIZE; row++) {
      String one = ours.get(row);
      String other = theirs.get(row);
      isComputed |= isValue(one) || isValue(other);
      // DuckDB finds some errors only in the rows that have a value.
      if (isSame(one, other, type) || (!refusal.isEmpty() && other == null)) {
        continue;
      }
      if (conditions.isEmpty()) {
        term.differences().forEach(each -> conditions.add(ask("TRY(" + each.condition() + ")")));
      }
      int at = row;
      List<String> reasons =
          IntStream.range(0, conditions.size())
              .filter(i -> "true".equals(conditions.get(i).get(at)))
              .mapToObj(term.differences()::get)
              .filter(each -> !each.onlyFailures() || FAILS.equals(one) || FAILS.equals(other))
              .map(Difference::name)
              .toList();
      differencesSeen.addAll(reasons);
      if (reasons.isEmpty()) {
        mismatches.add(
            "%s gives %s, DuckDB %s, for %s %s"
                .formatted(term.calve(), one, other, operandsOf(term, row), refusal));
        return true;
      }
    }
    return isComputed;
  }

  private void compareTotals(String key, String total, String duckTotal) throws SQLException {
    Aggregation query =
        (Aggregation)
            EdgeRows.plan("SELECT %s AS g, %s AS v FROM events GROUP BY 1".formatted(key, total));
    Aggregation.Groups groups = query.newGroups();
    assertThat(groups.add(rows.inputOf(query), new BitSet(), Long.MIN_VALUE)).isEmpty();
    List<Column> ours = groups.finish(groups.keys());
    Type keyType = query.output().fields().get(0).type();
    Type type = query.output().fields().get(1).type();
    // Groups come in the order of their first rows.
    String sql =
        "SELECT '=' || %s, '=' || %s FROM events GROUP BY %s ORDER BY MIN(id)"
            .formatted(text(key, keyType), text(duckTotal, type), key);
    try (Statement statement = duck.createStatement();
        ResultSet theirs = statement.executeQuery(sql)) {
      int row = 0;
      for (; theirs.next(); row++) {
        List<@Nullable String> both =
            Arrays.asList(
                text(ours.get(0), row, keyType),
                theirs.getString(1),
                text(ours.get(1), row, type),
                theirs.getString(2));
        if (!isSame(both.get(0), both.get(1), keyType) || !isSame(both.get(2), both.get(3), type)) {
          mismatches.add("%s by %s: %s".formatted(total, key, both));
        }
      }
      assertThat(ours.get(0).size()).isEqualTo(row);
    }
  }

  /** A value for each row. All fail if DuckDB refuses the expression. */
  private List<@Nullable String> ask(String expression) {
    List<@Nullable String> values = new ArrayList<>();
    try (Statement statement = duck.createStatement();
        ResultSet result = statement.executeQuery("SELECT " + expression + " FROM events")) {
      while (result.next()) {
        values.add(result.getString(1));
      }
    } catch (SQLException refused) {
      assertThat(refused.getMessage()).doesNotContain("Parser Error");
      IntStream.range(0, EdgeRows.SIZE).forEach(row -> values.add(FAILS));
    }
    return values;
  }

  private String operandsOf(Term term, int row) {
    return EdgeRows.SOURCES.stream()
        .map(EdgeRows.Source::name)
        .filter(name -> Pattern.compile("\\b" + name + "\\b").matcher(term.calve()).find())
        .map(name -> name + "=" + rows.value(name, row))
        .collect(Collectors.joining(", "));
  }

  /** Makes DuckDB print a value as the method below does. */
  private static String text(String expression, Type type) {
    String form =
        switch (type.typeId()) {
          case DATE, TIME, TIMESTAMP -> "epoch_us(%s)";
          case FLOAT, DOUBLE -> "(%s)::DOUBLE";
          case BINARY -> "hex(%s)";
          default -> "(%s)";
        };
    return form.formatted(expression) + "::TEXT";
  }

  private static @Nullable String text(Column values, int row, Type type) {
    Object value = Values.internal(values, row, type);
    if (value instanceof ByteBuffer bytes) {
      return "=" + HexFormat.of().withUpperCase().formatHex(ByteBuffers.toByteArray(bytes));
    } else if (value instanceof Integer days && type.typeId() == TypeID.DATE) {
      return "=" + days * 86_400_000_000L;
    }
    return value == null
        ? null
        : "=" + (value instanceof Float f ? (Object) f.doubleValue() : value);
  }

  private static boolean isValue(@Nullable String text) {
    return text != null && !text.equals(FAILS);
  }

  private static boolean isSame(@Nullable String ours, @Nullable String theirs, Type type) {
    if (!isValue(ours) || !isValue(theirs) || !Numbers.isNumber(type)) {
      return Objects.equals(ours, theirs);
    }
    String one = ours.substring(1);
    String other = theirs.substring(1).replace("inf", "Infinity").replaceAll("-?nan", "NaN");
    if (Numbers.isFloating(type)) {
      double a = Double.parseDouble(one);
      double b = Double.parseDouble(other);
      // DuckDB's functions and casts are not always right to the last bit.
      double unit = type.typeId() == TypeID.FLOAT ? Math.ulp((float) a) : Math.ulp(a);
      return Double.compare(a, b) == 0 || (Double.isFinite(a) && Math.abs(a - b) <= 4 * unit);
    } else if (!other.matches("[-\\d.e+]+")) {
      return false;
    }
    BigDecimal exact = new BigDecimal(one);
    BigDecimal given = new BigDecimal(other);
    return exact.compareTo(given) == 0 || isQuotient(exact, given, type);
  }

  /** DuckDB divides decimals as doubles. */
  private static boolean isQuotient(BigDecimal ours, BigDecimal theirs, Type type) {
    return Numbers.scale(type) >= 6
        && theirs.stripTrailingZeros().precision() <= 17
        && ours.subtract(theirs).abs().doubleValue()
            <= 0.5001 * Math.pow(10, -Numbers.scale(type)) + 4 * Math.ulp(theirs.doubleValue());
  }

  private static List<String> differencesInTheManual() throws IOException {
    return Files.readAllLines(Path.of("../../docs/sql.md")).stream()
        .dropWhile(line -> !line.equals("## Differences from DuckDB"))
        .skip(1)
        .takeWhile(line -> !line.startsWith("## "))
        .filter(line -> line.startsWith("| "))
        .skip(1)
        .map(line -> line.substring(2, line.indexOf(" |", 2)))
        .toList();
  }
}
