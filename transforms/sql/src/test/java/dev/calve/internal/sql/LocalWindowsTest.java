package dev.calve.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.internal.column.StructColumn;
import dev.calve.internal.fixtures.Duck;
import dev.calve.internal.fixtures.ScratchJob;
import dev.calve.internal.fixtures.ScratchTable;
import dev.calve.internal.ledger.rejects.Reason;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.schema.query.Aggregation;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.BitSet;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.util.DateTimeUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Windows of local time, through the changes of clocks. */
class LocalWindowsTest {
  private static final String COLUMNS = "ts:timestamptz,tz:string";
  private static final String LOCAL = "ts AT TIME ZONE 'America/New_York'";
  private static final Duration STEP = Duration.ofMinutes(10);
  private static final int STEPS = 2 * 24 * 6;

  @RegisterExtension final ScratchTable table = new ScratchTable();

  static Stream<Arguments> changes() {
    return Stream.of(
        Arguments.of("America/New_York", "2025-03-09T07:00:00Z"),
        Arguments.of("America/New_York", "2025-11-02T06:00:00Z"),
        // Midnight is skipped, and then the hour before it is repeated.
        Arguments.of("America/Sao_Paulo", "2017-10-15T03:00:00Z"),
        Arguments.of("America/Sao_Paulo", "2018-02-18T02:00:00Z"),
        // The clock goes back over midnight, so a day comes twice.
        Arguments.of("America/St_Johns", "2010-11-07T02:31:00Z"),
        Arguments.of("Australia/Lord_Howe", "2025-04-05T15:00:00Z"));
  }

  /**
   * The oracle knows nothing of zones: a group is open while a time that is yet to come is in it.
   */
  @ParameterizedTest
  @MethodSource("changes")
  void recordIsLateExactlyWhenNoLaterTimeIsInItsGroup(String zone, Instant change) {
    List<Instant> times = timesAround(change.truncatedTo(ChronoUnit.HOURS));
    for (String shape :
        List.of(
            "CAST(ts @ AS DATE)",
            "DATE_TRUNC('hour', ts @)",
            "DATE_TRUNC('day', ts @) @",
            "DATE_TRUNC('hour', ts @) + INTERVAL '1' HOUR",
            "CAST(DATE_TRUNC('minute', ts) @ AS DATE)",
            "TUMBLE(ts @, INTERVAL '30' MINUTE)")) {
      String key = shape.replace("@", "AT TIME ZONE '" + zone + "'");
      Aggregation query = groupBy(key);
      StructColumn rows = Queries.decode(query, records(times));
      List<String> groups = times.stream().map(time -> groupOf(query, time)).toList();
      for (int now = 0; now < times.size(); now++) {
        List<String> open = groups.subList(now, groups.size());
        Map<Integer, BadRecord> late =
            query
                .newGroups()
                .add(rows, new BitSet(), DateTimeUtil.microsFromInstant(times.get(now)));

        assertThat(new TreeSet<>(late.keySet()))
            .as("%s at %s", key, times.get(now))
            .isEqualTo(
                IntStream.range(0, now)
                    .filter(row -> !open.contains(groups.get(row)))
                    .boxed()
                    .collect(Collectors.toSet()));
      }
    }
  }

  /** Each day's window is two days long, so the first that has 2 November ends with that day. */
  @ParameterizedTest
  @CsvSource({"2025-11-03T04:59:59.999999Z, 0", "2025-11-03T05:00:00Z, 1"})
  void slidingWindowClosesAtTheEndOfADayOf25Hours(Instant closed, int late) {
    Aggregation query = groupBy("HOP(" + LOCAL + ", INTERVAL '1' DAY, INTERVAL '2' DAY)");
    StructColumn rows = Queries.decode(query, List.of("{'ts':'2025-11-02T04:00:00Z'}"));

    assertThat(
            query
                .newGroups()
                .add(rows, new BitSet(), DateTimeUtil.microsFromInstant(closed))
                .values())
        .map(BadRecord::reason)
        .isEqualTo(Collections.nCopies(late, Reason.LATE));
  }

  @Test
  void daysOfEachRecordsOwnZoneNeverClose() {
    Aggregation query = groupBy("CAST(ts AT TIME ZONE tz AS DATE)");
    StructColumn rows = Queries.decode(query, List.of("{'ts':0,'tz':'Asia/Tokyo'}"));

    assertThat(query.newGroups().add(rows, new BitSet(), 1_700_000_000_000_000L)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      textBlock =
          """
          SELECT CAST(@ AS DATE) AS d, COUNT(*) AS n FROM events GROUP BY 1 #
          SELECT DATE_TRUNC('hour', @) AS h, COUNT(*) AS n FROM events GROUP BY 1 #
          SELECT DATE_TRUNC('hour', ts) @@ AS h, COUNT(*) AS n FROM events GROUP BY DATE_TRUNC('hour', ts) #
          SELECT TUMBLE_END(@, INTERVAL '1' DAY) @@ AS e, COUNT(*) AS n FROM events GROUP BY TUMBLE(@, INTERVAL '1' DAY) # SELECT (date_trunc('day', @) + INTERVAL 1 DAY) @@, COUNT(*) FROM events GROUP BY 1
          WITH l AS (SELECT @ AS t FROM events) SELECT window_start, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE l, DESCRIPTOR(t), INTERVAL '6' HOUR)) GROUP BY window_start # SELECT time_bucket(INTERVAL 6 HOUR, @), COUNT(*) FROM events GROUP BY 1
          """)
  void totalsEqualDuckDb(String sql, String duckSql) throws Exception {
    List<String> records =
        Stream.of("2025-03-09T07:00:00Z", "2025-11-02T06:00:00Z")
            .flatMap(change -> records(timesAround(Instant.parse(change))).stream())
            .toList();
    table.eventTime("ts").sql(inNewYork(sql), COLUMNS);

    new ScratchJob(table).send(records.toArray(String[]::new)).runInBundlesOf(200);

    try (Duck duck = new Duck(table.folder(), "ts:'TIMESTAMPTZ'", records)) {
      assertThat(Duck.rowsOf(table.iceberg()))
          .isEqualTo(duck.query(inNewYork(duckSql == null ? sql : duckSql)));
    }
  }

  /** Tables keep this text. */
  @Test
  void signatureDoesNotDependOnHowTheZoneIsWritten() {
    assertThat(groupBy("(ts at\n time  zone 'america/new_york')::date").signature())
        .isEqualTo("count(true) by (cast:date(to_local(\"ts\", 'America/New_York')) date)");
  }

  private static String inNewYork(String sql) {
    return sql.replace("@@", "AT TIME ZONE 'America/New_York'").replace("@", LOCAL);
  }

  private static Aggregation groupBy(String key) {
    return (Aggregation)
        Queries.plan("SELECT COUNT(*) AS n FROM events GROUP BY " + key, COLUMNS, "ts");
  }

  private static String groupOf(Aggregation query, Instant time) {
    Aggregation.Groups groups = query.newGroups();
    groups.add(Queries.decode(query, records(List.of(time))), new BitSet(), Long.MIN_VALUE);
    return HexFormat.of().formatHex(groups.keys().get(0));
  }

  private static List<Instant> timesAround(Instant middle) {
    return IntStream.range(-STEPS / 2, STEPS / 2)
        .mapToObj(i -> middle.plus(STEP.multipliedBy(i)))
        .toList();
  }

  private static List<String> records(List<Instant> times) {
    return times.stream().map(time -> "{'ts':'" + time + "'}").toList();
  }
}
