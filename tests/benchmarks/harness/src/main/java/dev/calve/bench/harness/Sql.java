package dev.calve.bench.harness;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;

/** What a query costs: the throughput benchmark's load, with and without {@code --sql}. */
record Sql(int events, int repeats) implements Benchmark {
  private static final String COMPUTED =
      """
      LOWER(SPLIT_PART(url, '/', 3)) AS site, EXTRACT(HOUR FROM ts) AS event_hour,
      CASE WHEN duration_ms > 30000 THEN 'high' WHEN duration_ms > 6000 THEN 'medium' ELSE 'low' END AS engagement
      FROM events WHERE duration_ms >= 0\
      """;

  private enum Load {
    PLAIN("No query"),
    LISTED("Clickstream, its ten columns listed"),
    STAR("Clickstream, with `SELECT *`"),
    TOTALS("Totals by minute, country and device");

    private final String title;

    Load(String title) {
      this.title = title;
    }

    List<String> flags() {
      return switch (this) {
        case PLAIN -> List.of(Warehouse.PARTITIONED);
        case LISTED ->
            List.of(
                Warehouse.PARTITIONED,
                "--sql=SELECT id, ts, user_id, session_id, event_type, url, country, device,"
                    + " duration_ms, amount, "
                    + COMPUTED);
        case STAR -> List.of(Warehouse.PARTITIONED, "--sql=SELECT *, " + COMPUTED);
        case TOTALS ->
            List.of(
                "--eventTime=ts",
                "--sql=SELECT DATE_TRUNC('minute', ts) AS window_start, country, device, COUNT(*)"
                    + " AS clicks, SUM(amount) AS revenue, MAX(duration_ms) AS longest FROM events"
                    + " GROUP BY DATE_TRUNC('minute', ts), country, device");
      };
    }
  }

  @Override
  public String run(Workbench workbench) throws Exception {
    Commands.buildCalve(workbench.directory());
    Map<Load, List<Double>> rates = new EnumMap<>(Load.class);
    try (Topic tiny = new Topic(workbench.kafka(), "tiny", Input.JSON);
        Topic full = new Topic(workbench.kafka(), "full", Input.JSON)) {
      System.err.printf("Sending %,d events%n", events);
      tiny.fill(Throughput.START_UP_EVENTS);
      full.fill(events);
      for (int round = 1; round <= repeats; round++) {
        for (Load load : Load.values()) {
          Trial trial =
              new Trial(
                  Contender.CALVE,
                  measure(workbench, load, tiny, round),
                  measure(workbench, load, full, round));
          rates
              .computeIfAbsent(load, any -> new ArrayList<>())
              .add(trial.rowsPerCpuSecondWithoutStartUp());
        }
      }
    }
    double plain = median(requireNonNull(rates.get(Load.PLAIN)));
    StringBuilder table =
        new StringBuilder(Markdown.header("Load", "Records per CPU-second", "Of the plain load"));
    rates.forEach(
        (load, all) -> {
          double median = median(all);
          table.append(
              Markdown.row(
                  load.title,
                  Markdown.number(median, 0),
                  Markdown.number(100 * median / plain, 0) + "%"));
        });
    return "%s events, without start-up, the median of %d, %s.\n\n%s\nEvery table held each event exactly once.\n"
        .formatted(Markdown.number(events, 0), repeats, Markdown.machine(), table);
  }

  private static Run measure(Workbench workbench, Load load, Topic topic, int round)
      throws IOException, InterruptedException {
    String name = "%d-%s-%s".formatted(round, load.name().toLowerCase(Locale.ROOT), topic.name());
    Run.Check check = catalog -> audit(load, catalog.loadTable(Warehouse.TABLE), topic);
    Run run = Run.ofCalve(name, load.flags(), check, topic, workbench.newDirectory(name));
    System.err.printf("%s: %.2f s of CPU%n", name, run.usage().cpuSeconds());
    return run;
  }

  private static Audit audit(Load load, Table table, Topic topic) throws IOException {
    if (load != Load.TOTALS) {
      return Audit.ofAll(List.of(table), topic.size());
    }
    long clicks = 0;
    try (CloseableIterable<Record> rows = IcebergGenerics.read(table).select("clicks").build()) {
      for (Record row : rows) {
        clicks += (Long) row.getField("clicks");
      }
    }
    if (clicks != topic.size()) {
      throw new BenchmarkFailure(
          "Cannot accept %s: it counts %d clicks, not %d."
              .formatted(table.location(), clicks, topic.size()));
    }
    return Audit.ofFiles(List.of(table));
  }

  private static double median(List<Double> rates) {
    return new Samples(rates.stream().mapToDouble(rate -> rate)).median();
  }
}
