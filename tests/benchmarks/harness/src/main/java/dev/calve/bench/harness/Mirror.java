package dev.calve.bench.harness;

import static java.util.Objects.requireNonNull;

import dev.calve.testing.servers.DatabaseServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;

/**
 * First copies of a database's table, and updates to it, each by a job with {@code --stopAtEnd}.
 */
record Mirror(int rows, int repeats, List<String> loads, List<String> launchers) {
  private static final int START_UP_ROWS = 1_000;

  /** A launcher with some flags. */
  private record Job(String name, String launcher, List<String> flags) {}

  String run() throws Exception {
    Path directory = Workbench.emptyDirectory();
    Commands.buildCalve(directory);
    Map<String, List<double[]>> figures = new LinkedHashMap<>();
    for (String load : loads) {
      try (DatabaseServer server =
          load.equals("mysql") ? DatabaseServer.mySql() : DatabaseServer.postgres("logical")) {
        List<Job> jobs =
            switch (load) {
              case "readers" ->
                  Stream.of("--parallelism=1", "--parallelism=2")
                      .map(flag -> new Job(flag, Commands.script(), List.of(flag)))
                      .toList();
              case "large" -> List.of(new Job("", Commands.script(), List.of()));
              default ->
                  launchers.stream()
                      .map(launcher -> new Job(launcher, launcher, List.of()))
                      .toList();
            };
        for (int round = 0; round < repeats; round++) {
          Map<String, Measured> starts = measure(server, load, START_UP_ROWS, jobs, directory);
          measure(server, load, load.equals("large") ? 10 * rows : rows, jobs, directory)
              .forEach(
                  (what, run) -> {
                    Measured start = requireNonNull(starts.get(what));
                    figures
                        .computeIfAbsent(load + " | " + what, any -> new ArrayList<>())
                        .add(
                            new double[] {
                              run.rows,
                              (run.rows - start.rows)
                                  / (run.usage.cpuSeconds() - start.usage.cpuSeconds()),
                              run.usage.wallSeconds() - start.usage.wallSeconds(),
                              run.peakHeap / Markdown.MEGABYTE,
                              run.files
                            });
                  });
        }
      }
    }
    StringBuilder report =
        new StringBuilder(
            "Medians of %d runs without start-up, %s.\n\n".formatted(repeats, Markdown.machine())
                + Markdown.header(
                    "Load",
                    "Job",
                    "Step",
                    "Rows",
                    "Rows per CPU-second",
                    "Seconds",
                    "Peak heap, MB",
                    "Files"));
    figures.forEach(
        (what, runs) ->
            report.append(
                Markdown.row(
                    Markdown.cells(
                        what,
                        List.of(0, 1, 2, 3, 4),
                        column ->
                            Markdown.number(
                                new Samples(runs.stream().mapToDouble(run -> run[column])).median(),
                                column == 2 ? 1 : 0)))));
    return report.toString();
  }

  private record Measured(long rows, Program.Usage usage, long peakHeap, long files) {}

  /** Each job has a database of its own, so that none reads past another's log. */
  private static Map<String, Measured> measure(
      DatabaseServer server, String load, int rows, List<Job> jobs, Path parent) throws Exception {
    Map<String, Measured> runs = new LinkedHashMap<>();
    for (Job job : jobs) {
      MirrorSource source = MirrorSource.of(server, load.equals("lineitem"), rows);
      Path directory = Files.createDirectory(parent.resolve(load + "-" + source.database().name));
      runs.put(job.name + " | copy", run(job, source, rows, directory));
      if (load.equals("postgres") || load.equals("mysql")) {
        runs.put(job.name + " | updates", run(job, source, source.update(rows / 3), directory));
      }
      source.drop();
      FileUtils.deleteDirectory(directory.resolve("warehouse").toFile());
    }
    return runs;
  }

  private static Measured run(Job job, MirrorSource source, long rows, Path directory)
      throws Exception {
    Warehouse warehouse = new Warehouse(directory.resolve("warehouse"));
    ProcessBuilder command =
        new ProcessBuilder(
            job.launcher,
            "cdc-to-iceberg",
            "--sourceUrl=" + source.database().url(),
            "--stopAtEnd",
            "--warehouse=" + warehouse.directory(),
            "--table=db.{table}");
    command.command().addAll(job.flags);
    Program.Usage usage = Program.measure(Commands.withHeap(command, "1g"), directory);
    try (JdbcCatalog catalog = warehouse.open()) {
      Table table = catalog.loadTable(TableIdentifier.of("db", MirrorSource.TABLE));
      source.check(table);
      long files =
          Long.parseLong(
              table.currentSnapshot().summary().get(SnapshotSummary.TOTAL_DATA_FILES_PROP));
      System.err.printf("%s: %,d rows, %s%n", job.name, rows, usage);
      return new Measured(rows, usage, Program.peakHeapBytes(directory), files);
    }
  }
}
