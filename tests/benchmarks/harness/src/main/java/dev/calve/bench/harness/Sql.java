package dev.calve.bench.harness;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.column.PlainJson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;

/** What a query costs: the throughput benchmark's load, with and without {@code --sql}. */
record Sql(int events, int repeats, List<String> only) implements Benchmark {
  private static final String COMPUTED =
      """
      LOWER(SPLIT_PART(url, '/', 3)) AS site, EXTRACT(HOUR FROM ts) AS event_hour,
      CASE WHEN duration_ms > 30000 THEN 'high' WHEN duration_ms > 6000 THEN 'medium' ELSE 'low' END AS engagement
      FROM events WHERE duration_ms >= 0\
      """;

  private static final String COLUMNS =
      "id, ts, user_id, session_id, event_type, url, country, device, duration_ms, amount, ";
  private static final String CLICKS = "SELECT " + COLUMNS + COMPUTED;
  private static final String SUMS =
      "SELECT DATE_TRUNC('minute', ts) AS window_start, country, device, COUNT(*) AS clicks,"
          + " SUM(amount) AS revenue, MAX(duration_ms) AS longest FROM events GROUP BY"
          + " DATE_TRUNC('minute', ts), country, device";
  private static final String JOINED =
      "SELECT e.*, u.tier, u.city FROM events e LEFT JOIN db.users u ON e.user_id = u.id";

  /** As many as the events have. */
  private static final int USERS = 1_000_000;

  private enum Load {
    PLAIN("No query"),
    LISTED("Clickstream, its ten columns listed"),
    STAR("Clickstream, with `SELECT *`"),
    TOTALS("Totals by minute, country and device"),
    LOOKUP("Two columns looked up in a million rows"),
    THREE("No query, listed and totals, from one read");

    private final String title;

    Load(String title) {
      this.title = title;
    }

    List<String> flags() {
      Map<String, String> byHour = Map.of("partitionBy", "hour(ts)");
      return switch (this) {
        case PLAIN -> List.of(Warehouse.PARTITIONED);
        case LISTED -> List.of(Warehouse.PARTITIONED, "--sql=" + CLICKS);
        case STAR -> List.of(Warehouse.PARTITIONED, "--sql=SELECT *, " + COMPUTED);
        case TOTALS -> List.of("--eventTime=ts", "--sql=" + SUMS);
        case LOOKUP -> List.of(Warehouse.PARTITIONED, "--sql=" + JOINED);
        case THREE ->
            List.of(
                "--table=db.raw,db.clicks,db.totals",
                "--eventTime=ts",
                "--tables="
                    + PlainJson.write(
                        Map.of(
                            "db.raw",
                            byHour,
                            "db.clicks",
                            Map.of("partitionBy", "hour(ts)", "sql", CLICKS),
                            "db.totals",
                            Map.of("sql", SUMS))));
      };
    }
  }

  @Override
  public String run(Workbench workbench) throws Exception {
    Commands.buildCalve(workbench.directory());
    List<Load> loads =
        Stream.of(Load.values())
            .filter(
                load ->
                    load == Load.PLAIN
                        || only.isEmpty()
                        || only.contains(load.name().toLowerCase(Locale.ROOT)))
            .toList();
    Map<Load, List<Double>> rates = new EnumMap<>(Load.class);
    try (Topic tiny = new Topic(workbench.kafka(), "tiny", Input.JSON);
        Topic full = new Topic(workbench.kafka(), "full", Input.JSON)) {
      System.err.printf("Sending %,d events%n", events);
      tiny.fill(Throughput.START_UP_EVENTS);
      full.fill(events);
      for (int round = 1; round <= repeats; round++) {
        for (Load load : loads) {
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
    if (rates.keySet().containsAll(List.of(Load.LISTED, Load.TOTALS, Load.THREE))) {
      double apart =
          1
              / Stream.of(Load.PLAIN, Load.LISTED, Load.TOTALS)
                  .mapToDouble(load -> 1 / median(requireNonNull(rates.get(load))))
                  .sum();
      table.append(
          Markdown.row(
              "The same, as three jobs",
              Markdown.number(apart, 0),
              Markdown.number(100 * apart / plain, 0) + "%"));
    }
    return "%s events, without start-up, the median of %d, %s.\n\n%s\nEvery table held each event exactly once.\n"
        .formatted(Markdown.number(events, 0), repeats, Markdown.machine(), table);
  }

  private static Run measure(Workbench workbench, Load load, Topic topic, int round)
      throws IOException, InterruptedException {
    String name = "%d-%s-%s".formatted(round, load.name().toLowerCase(Locale.ROOT), topic.name());
    Path directory = workbench.newDirectory(name);
    if (load == Load.LOOKUP) {
      // The start-up's table is tiny too, so that reading the million rows counts.
      loadUsers(topic.size() == Throughput.START_UP_EVENTS ? 1 : USERS, directory);
    }
    List<String> flags =
        Stream.concat(load.flags().stream(), Stream.of("--maintenance=auto")).toList();
    Run run = Run.ofCalve(name, flags, catalog -> audit(load, catalog, topic), topic, directory);
    System.err.printf("%s: %.2f s of CPU%n", name, run.usage().cpuSeconds());
    return run;
  }

  private static void loadUsers(int count, Path directory)
      throws IOException, InterruptedException {
    Path folder = Files.createDirectory(directory.resolve("users"));
    Stream<String> users =
        IntStream.range(0, count)
            .mapToObj(
                id ->
                    "{\"id\":%d,\"tier\":\"tier%d\",\"city\":\"city%d\"}"
                        .formatted(id, id % 3, id % 1_009));
    Path file = Files.write(folder.resolve("users.jsonl"), users.toList());
    Program.run(
        new ProcessBuilder(
            Commands.script(),
            "files-to-iceberg",
            "--input=" + file,
            "--warehouse=" + directory.resolve("warehouse"),
            "--table=db.users",
            "--primaryKey=id"),
        folder,
        Duration.ofMinutes(5));
  }

  private static Audit audit(Load load, Catalog catalog, Topic topic) throws IOException {
    if (load == Load.THREE) {
      auditTotals(catalog.loadTable(TableIdentifier.of("db", "totals")), topic);
      Audit.ofAll(List.of(catalog.loadTable(TableIdentifier.of("db", "raw"))), topic.size());
    }
    Table table = catalog.loadTable(Warehouse.TABLE);
    if (load == Load.LOOKUP && topic.size() > Throughput.START_UP_EVENTS) {
      checkEachFoundItsUser(table);
    }
    return load == Load.TOTALS
        ? auditTotals(table, topic)
        : Audit.ofAll(List.of(table), topic.size());
  }

  private static void checkEachFoundItsUser(Table table) throws IOException {
    try (CloseableIterable<Record> rows =
        IcebergGenerics.read(table).select("user_id", "city").reuseContainers().build()) {
      for (Record row : rows) {
        if (!("city" + (Long) row.getField("user_id") % 1_009).equals(row.getField("city"))) {
          throw new BenchmarkFailure(
              "Cannot accept %s: a row has another user's city.".formatted(table.location()));
        }
      }
    }
  }

  private static Audit auditTotals(Table table, Topic topic) throws IOException {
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
