package dev.calve.bench.harness;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.util.PropertyUtil;

/** Counts what each contender loses and doubles when it is killed, with its state and without. */
record Kills(int kills, List<Contender> contenders) implements Benchmark {
  private static final int INTERVAL_SECONDS = 2;
  private static final int EVENTS_PER_SECOND = 200;

  /** After the last event, a table that has not grown for this long is taken to be complete. */
  private static final Duration QUIET = Duration.ofSeconds(6 * INTERVAL_SECONDS);

  @Override
  public String run(Workbench workbench) throws Exception {
    Commands.buildCalve(workbench.directory());
    StringBuilder table =
        new StringBuilder(Markdown.header("", "State", "Events", "Lost", "Doubled"));
    for (Contender contender : contenders) {
      for (boolean keepsState : List.of(true, false)) {
        String name = contender.id() + (keepsState ? "-kept" : "-lost");
        try (Topic topic = new Topic(workbench.kafka(), name, Input.JSON)) {
          IdTally ids = count(contender, keepsState, topic, workbench.newDirectory(name));
          String row =
              Markdown.row(
                  contender.title(),
                  keepsState ? "restored" : "lost",
                  Markdown.number(topic.size(), 0),
                  Markdown.number((double) ids.missing(), 0),
                  Markdown.number((double) ids.repeated(), 0));
          System.err.print(row);
          table.append(row);
        }
      }
    }
    return "%d kills each, %s.\n\n%s".formatted(kills, Markdown.machine(), table);
  }

  private IdTally count(Contender contender, boolean keepsState, Topic topic, Path directory)
      throws Exception {
    Warehouse warehouse = new Warehouse(directory.resolve("warehouse"));
    warehouse.createTable(Input.JSON.columns(), Map.of());
    Path state = directory.resolve("state");
    Random random = new Random(1);
    try (JdbcCatalog catalog = warehouse.open()) {
      Table table = catalog.loadTable(Warehouse.TABLE);
      for (int start = 0; start <= kills; start++) {
        if (!keepsState) {
          FileUtils.deleteDirectory(state.toFile());
        }
        Optional<Path> restored = newestCheckpoint(state);
        try (Program job =
            Program.start(
                command(contender, topic, warehouse, state, restored),
                Files.createDirectory(directory.resolve("start-" + start)))) {
          long before = rows(table);
          feedUntil(
              job,
              topic,
              "first commit",
              () -> rows(table) > before && !newestCheckpoint(state).equals(restored));
          // Every other kill comes as a checkpoint completes, which is when all of them commit.
          Optional<Path> last = newestCheckpoint(state);
          long due =
              System.currentTimeMillis()
                  + 1_000 * INTERVAL_SECONDS
                  + random.nextInt(1_000 * INTERVAL_SECONDS);
          boolean atCheckpoint = start % 2 == 0;
          feedUntil(
              job,
              topic,
              "moment to kill",
              () ->
                  atCheckpoint
                      ? !newestCheckpoint(state).equals(last)
                      : System.currentTimeMillis() >= due);
          if (start == kills) {
            topic.flush();
            awaitQuiet(job, table);
          }
        }
      }
      table.refresh();
      IdTally ids = new IdTally(topic.size());
      Audit.tally(table, ids);
      return ids;
    }
  }

  private static void feedUntil(Program job, Topic topic, String what, Callable<Boolean> condition)
      throws Exception {
    long start = System.currentTimeMillis();
    int first = topic.size();
    job.until(
        what,
        () -> {
          while (topic.size() - first
              < (System.currentTimeMillis() - start) * EVENTS_PER_SECOND / 1_000) {
            topic.send(Instant.now());
          }
          return condition.call();
        });
  }

  private static void awaitQuiet(Program job, Table table) throws InterruptedException {
    for (long seen = -1; seen != rows(table); job.checkRunning()) {
      seen = rows(table);
      Thread.sleep(QUIET.toMillis());
    }
  }

  private static long rows(Table table) {
    table.refresh();
    Snapshot current = table.currentSnapshot();
    return current == null
        ? 0
        : PropertyUtil.propertyAsLong(current.summary(), SnapshotSummary.TOTAL_RECORDS_PROP, 0);
  }

  /** A running job deletes old checkpoints meanwhile, which {@link File} tolerates. */
  private static Optional<Path> newestCheckpoint(Path state) {
    return children(state.toFile())
        .flatMap(Kills::children)
        .map(checkpoint -> new File(checkpoint, "_metadata"))
        .filter(File::exists)
        .map(file -> Map.entry(file, file.lastModified()))
        .max(Map.Entry.comparingByValue())
        .map(newest -> newest.getKey().toPath());
  }

  private static Stream<File> children(File folder) {
    return Stream.ofNullable(folder.listFiles()).flatMap(Arrays::stream);
  }

  private static ProcessBuilder command(
      Contender contender, Topic topic, Warehouse warehouse, Path state, Optional<Path> restored)
      throws IOException {
    if (contender.isCalve()) {
      ProcessBuilder calve =
          Commands.calve(
              topic,
              warehouse,
              1,
              "--commitInterval=" + INTERVAL_SECONDS + "s",
              "--stateDir=" + state);
      restored.ifPresent(checkpoint -> calve.command().add("--savepointPath=" + checkpoint));
      return calve;
    }
    return Commands.peer(
        contender,
        topic,
        warehouse,
        1,
        "-Dcommit.seconds=" + INTERVAL_SECONDS,
        "-Dstate.folder=" + state.toUri(),
        "-Dstate.restore=" + restored.map(checkpoint -> checkpoint.toUri().toString()).orElse(""));
  }
}
