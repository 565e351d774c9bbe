package dev.calve.e2e.chaos;

import dev.calve.internal.table.SummaryKeys;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.iceberg.data.Record;

/**
 * Events under a retention, with columns that change their type. Some come expired, some expire
 * during the run, and some outlast it. A row must stay until its retention has passed, and must go
 * once it is overdue by a tenth of that.
 */
final class ExpiringRows extends KafkaWorkload {
  private static final String TABLE = "db.recent";
  private static final Duration RETENTION = Duration.ofMinutes(1);

  private final ChangingColumns columns = new ChangingColumns(rig.seed + 1);

  /** By id. Null for an event with no time. */
  private final List<Instant> times = new ArrayList<>();

  private Instant lastSentAt;

  ExpiringRows(Rig rig) throws Exception {
    super(rig, "clicks");
  }

  @Override
  List<String> flags() {
    return List.of(
        "--table=" + TABLE,
        "--columnTypes=id:long,part:long,ts:timestamptz",
        "--partitionBy=part",
        "--eventTime=ts",
        "--retention=" + RETENTION.toSeconds() + "s");
  }

  @Override
  public String anchor() {
    return TABLE;
  }

  @Override
  public List<String> tables() {
    return List.of(TABLE);
  }

  @Override
  public synchronized void evolve() {
    columns.stepAt(sent());
  }

  /** The files of part 0 can go whole. Those of part 1 have to be copied. */
  @Override
  Message next(long number, Random random) {
    lastSentAt = Instant.now().truncatedTo(ChronoUnit.MILLIS);
    int kind = random.nextInt(8);
    Instant time =
        switch (kind) {
          case 0 -> lastSentAt.minus(RETENTION.multipliedBy(2));
          case 1 -> null;
          case 2, 3, 4 -> lastSentAt.plus(Duration.ofDays(30));
          default -> lastSentAt.minusMillis(random.nextLong(RETENTION.toMillis()));
        };
    times.add(time);
    return new Message(
        number,
        "{\"id\":%d,\"part\":%d,\"ts\":%s%s}"
            .formatted(
                number,
                Math.min(kind, 1),
                time == null ? null : "\"" + time + "\"",
                columns.json(number)));
  }

  @Override
  public Optional<String> awaited() {
    return super.awaited()
        .or(
            () ->
                rig.warehouse.ids(TABLE).stream()
                    .filter(id -> isBefore(id, overdue()))
                    .map(id -> "the removal of row " + id + " from " + TABLE)
                    .findFirst());
  }

  /** The clock is read after the table, so no row that must stay can have expired by then. */
  @Override
  public List<Comparison> compare() {
    List<Record> rows = rig.warehouse.rows(TABLE);
    Instant expired = Instant.now().minus(RETENTION);
    Set<Object> ids = rows.stream().map(row -> row.getField("id")).collect(Collectors.toSet());
    return List.of(
        new Comparison(
            TABLE,
            LongStream.range(0, times.size())
                .filter(id -> !isBefore(id, ids.contains(id) ? overdue() : expired))
                .mapToObj(id -> List.of(id, columns.expected(id)))
                .toList(),
            rows.stream()
                .map(row -> List.of(row.getField("id"), ChangingColumns.found(row)))
                .toList()),
        comparison(TABLE + "_rejects", List.of(), Record::toString));
  }

  @Override
  public Map<String, Long> counts() {
    return Map.of(
        "records", sent(),
        "retypes", ChangingColumns.retypes(rig.warehouse.table(TABLE)),
        "trims",
            rig.catalog
                .commits()
                .map(commit -> commit.summary().get(SummaryKeys.MAINTENANCE))
                .filter(SummaryKeys.RETENTION::equals)
                .count(),
        "expired rows", sent() - rig.warehouse.count(TABLE));
  }

  /** Rows before this were overdue when the input was paused. */
  private Instant overdue() {
    return lastSentAt.minus(RETENTION).minus(RETENTION.dividedBy(10));
  }

  private boolean isBefore(long id, Instant limit) {
    Instant time = times.get((int) id);
    return time != null && time.isBefore(limit);
  }
}
