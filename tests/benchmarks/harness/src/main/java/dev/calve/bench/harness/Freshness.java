package dev.calve.bench.harness;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.apache.iceberg.Table;
import org.apache.iceberg.jdbc.JdbcCatalog;

/** How long an event takes from the producer to a reader of Calve's table, under steady load. */
record Freshness(int seconds) implements Benchmark {
  private static final int EVENTS_PER_SECOND = 20_000;
  private static final String COMMIT_INTERVAL = "2s";
  // Calve infers the schema from these. They wait for its start, so they are not timed.
  private static final int FIRST_EVENTS = 100;
  private static final Duration WARM_UP = Duration.ofSeconds(15);

  private record Observed(Instant loadStart, SnapshotWatcher watcher) {}

  @Override
  public String run(Workbench workbench) throws Exception {
    Commands.buildCalve(workbench.directory());
    Path directory = workbench.newDirectory("freshness");
    Warehouse warehouse = new Warehouse(directory.resolve("warehouse"));
    try (Topic topic = new Topic(workbench.kafka(), "live", Input.JSON)) {
      for (int i = 0; i < FIRST_EVENTS; i++) {
        topic.send(now());
      }
      topic.flush();

      ProcessBuilder command =
          Commands.calve(
              topic, warehouse, 1, Warehouse.PARTITIONED, "--commitInterval=" + COMMIT_INTERVAL);
      Observed observed;
      try (Program calve = Program.start(command, directory)) {
        observed = observe(calve, topic, warehouse);
        calve.stop();
      }

      System.err.println("Reading the table");
      try (JdbcCatalog catalog = warehouse.open()) {
        Table table = catalog.loadTable(Warehouse.TABLE);
        Audit audit = Audit.of(table, topic);
        Arrivals arrivals = Arrivals.read(table, observed.watcher(), topic.size());
        return report(arrivals, observed, audit);
      }
    }
  }

  private Observed observe(Program calve, Topic topic, Warehouse warehouse) throws Exception {
    try (JdbcCatalog catalog = warehouse.awaitTable(calve);
        SnapshotWatcher watcher = new SnapshotWatcher(catalog.loadTable(Warehouse.TABLE))) {
      calve.until("first commit", () -> watcher.rows() > 0);
      Instant loadStart = now();
      calve.pace(EVENTS_PER_SECOND, WARM_UP.plusSeconds(seconds), () -> topic.send(now()));
      topic.flush();
      calve.until("last event", () -> watcher.rows() >= topic.size());
      return new Observed(loadStart, watcher);
    }
  }

  static Instant now() {
    return Instant.now().truncatedTo(ChronoUnit.MILLIS);
  }

  private String report(Arrivals arrivals, Observed observed, Audit audit) {
    Instant start = observed.loadStart();
    return "From send to visible, with --commitInterval=%s, polled every %d ms, %s.\n\n"
            .formatted(COMMIT_INTERVAL, SnapshotWatcher.PERIOD.toMillis(), Markdown.machine())
        + Markdown.header("", "Events", "Events a second", "p50, s", "p99, s", "Max, s")
        + row("First", arrivals, start, WARM_UP)
        + row("Next", arrivals, start.plus(WARM_UP), Duration.ofSeconds(seconds))
        + "\nAfter %d snapshots, the table held each id exactly once, in %d data files.\n"
            .formatted(observed.watcher().snapshots().size(), audit.dataFiles());
  }

  private static String row(String title, Arrivals arrivals, Instant start, Duration length) {
    Samples latencies = arrivals.latencies(start, length);
    return Markdown.row(
        title + " " + length.toSeconds() + " s",
        Markdown.number(latencies.count(), 0),
        Markdown.number((double) latencies.count() / length.toSeconds(), 0),
        Markdown.number(latencies.percentile(50), 2),
        Markdown.number(latencies.percentile(99), 2),
        Markdown.number(latencies.max(), 2));
  }
}
