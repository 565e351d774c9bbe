package dev.calve.bench.harness;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.jdbc.JdbcCatalog;

/** Loads of files whose shape, and not their size, is what costs. Each has a 512 MB heap. */
record Loads(int repeats, List<String> launchers) implements Benchmark {
  private static final int SPARSE_RECORDS = 50_000;
  private static final int SPARSE_FIELDS = 4_000;
  private static final int LARGE_RECORDS = 12;

  @Override
  public String run(Workbench workbench) throws Exception {
    Commands.buildCalve(workbench.directory());
    Path one = Files.writeString(workbench.directory().resolve("one.json"), "{\"id\":0}\n");
    Random random = new Random(1);
    Path sparse =
        write(
            workbench,
            "sparse.json",
            SPARSE_RECORDS,
            () ->
                random
                    .ints(0, SPARSE_FIELDS)
                    .distinct()
                    .limit(5)
                    .mapToObj(field -> "\"f%d\":%d".formatted(field, random.nextInt(1_000)))
                    .collect(joining(",")));
    Path large =
        write(
            workbench,
            "large.json",
            LARGE_RECORDS,
            () ->
                "\"text\":\""
                    + random
                        .ints(15_000_000 / 8)
                        .mapToObj(HexFormat.of()::toHexDigits)
                        .collect(joining())
                    + "\"");
    Map<String, List<Double>> figures = new LinkedHashMap<>();
    for (int round = 1; round <= repeats; round++) {
      for (String launcher : launchers) {
        BiConsumer<String, Double> note =
            (what, value) ->
                figures
                    .computeIfAbsent(launcher + " | " + what, any -> new ArrayList<>())
                    .add(value);
        Path directory = workbench.newDirectory(round + "-" + launchers.indexOf(launcher));
        Program.Usage start = load(launcher, one, directory, "512m", 1);
        note.accept("One row, wall time", start.wallSeconds());
        note.accept("One row, CPU time", start.cpuSeconds());
        // Release 0.1.0 needs a larger heap for this one.
        String heap = launcher.equals(Commands.script()) ? "512m" : "4g";
        note.accept(
            "Sparse records, CPU time without start-up",
            load(launcher, sparse, directory, heap, SPARSE_RECORDS).cpuSeconds()
                - start.cpuSeconds());
        if (launcher.equals(Commands.script())) {
          note.accept(
              "Compacting those twice over, CPU time",
              compactTwo(sparse, directory, SPARSE_RECORDS));
          load(launcher, large, directory, heap, LARGE_RECORDS);
          note.accept(
              "Compacting 15 MB records, CPU time", compactTwo(large, directory, LARGE_RECORDS));
        }
      }
    }
    StringBuilder report =
        new StringBuilder(
            "Medians of %d runs, %s.\n\n".formatted(repeats, Markdown.machine())
                + Markdown.header("Launcher", "Load", "Seconds"));
    figures.forEach(
        (what, values) ->
            report.append(
                Markdown.row(
                    what,
                    Markdown.number(
                        new Samples(values.stream().mapToDouble(each -> each)).median(), 2))));
    return report.toString();
  }

  private static Path write(Workbench workbench, String name, int records, Supplier<String> members)
      throws IOException {
    return Files.write(
        workbench.directory().resolve(name),
        IntStream.range(0, records)
            .mapToObj(id -> "{\"id\":" + id + "," + members.get() + "}")
            .toList());
  }

  /** Loads the file into its table a second time, and compacts that. */
  private static double compactTwo(Path input, Path directory, int rows) throws Exception {
    load(
        Commands.script(),
        input,
        directory,
        "512m",
        2 * rows,
        "--pipelineId=again",
        "--maintenance=off");
    double cpuSeconds =
        run(Commands.script(), "maintain", input, directory, "512m", List.of()).cpuSeconds();
    check(input, directory, SnapshotSummary.TOTAL_DATA_FILES_PROP, 1);
    check(input, directory, SnapshotSummary.TOTAL_RECORDS_PROP, 2 * rows);
    return cpuSeconds;
  }

  private static Program.Usage load(
      String launcher, Path input, Path directory, String heap, int rows, String... flags)
      throws Exception {
    List<String> all = new ArrayList<>(List.of("--input=" + input));
    all.addAll(List.of(flags));
    Program.Usage usage = run(launcher, "files-to-iceberg", input, directory, heap, all);
    check(input, directory, SnapshotSummary.TOTAL_RECORDS_PROP, rows);
    return usage;
  }

  private static Program.Usage run(
      String launcher, String command, Path input, Path directory, String heap, List<String> flags)
      throws Exception {
    ProcessBuilder calve =
        new ProcessBuilder(
            launcher,
            command,
            "--warehouse=" + warehouse(input, directory).directory(),
            "--table=" + Warehouse.TABLE);
    calve.command().addAll(flags);
    return Program.measure(Commands.withHeap(calve, heap), directory);
  }

  private static void check(Path input, Path directory, String total, int expected) {
    try (JdbcCatalog catalog = warehouse(input, directory).open()) {
      String found = catalog.loadTable(Warehouse.TABLE).currentSnapshot().summary().get(total);
      if (!String.valueOf(expected).equals(found)) {
        throw new BenchmarkFailure(
            "Cannot accept the table of %s: its %s is %s.".formatted(input, total, found));
      }
    }
  }

  private static Warehouse warehouse(Path input, Path directory) {
    return new Warehouse(directory.resolve(input.getFileName() + "-warehouse"));
  }
}
