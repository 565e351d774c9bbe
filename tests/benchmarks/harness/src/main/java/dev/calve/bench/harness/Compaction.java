package dev.calve.bench.harness;

import dev.calve.sandbox.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.LocalInputFile;

/** The CPU time that it takes to make one file of many 1 MB files. */
record Compaction(int events, int repeats, List<String> contenders) implements Benchmark {
  Compaction {
    if (!List.of("calve", "pyarrow", "spark").containsAll(contenders)) {
      throw new IllegalArgumentException(
          "Cannot use --only: choose among calve, pyarrow and spark.");
    }
  }

  private record Result(double cpuSeconds, long bytes) {}

  @Override
  public String run(Workbench workbench) throws Exception {
    Commands.buildCalve(workbench.directory());
    Warehouse tiny = fill(workbench, Throughput.START_UP_EVENTS);
    Warehouse full = fill(workbench, events);
    Map<String, List<Result>> results = new LinkedHashMap<>();
    for (int round = 1; round <= repeats; round++) {
      for (String name : contenders) {
        Result start =
            compact(
                name,
                tiny,
                Throughput.START_UP_EVENTS,
                workbench.newDirectory(round + "-tiny-" + name));
        Result all = compact(name, full, events, workbench.newDirectory(round + "-full-" + name));
        System.err.printf(
            "%s: %.2f s of CPU, of which %.2f s for the start%n",
            name, all.cpuSeconds, start.cpuSeconds);
        results
            .computeIfAbsent(name, any -> new ArrayList<>())
            .add(new Result(all.cpuSeconds - start.cpuSeconds, all.bytes));
      }
    }
    StringBuilder report =
        new StringBuilder(
            Markdown.header("", "CPU time without start-up, s", "Least", "Most", "Written, MB"));
    results.forEach(
        (name, runs) -> {
          Samples cpu = new Samples(runs.stream().mapToDouble(Result::cpuSeconds));
          report.append(
              Markdown.row(
                  name,
                  Markdown.number(cpu.median(), 1),
                  Markdown.number(cpu.min(), 1),
                  Markdown.number(cpu.max(), 1),
                  Markdown.number(runs.get(0).bytes / Markdown.MEGABYTE, 0)));
        });
    int files = files(full).size();
    FileUtils.deleteDirectory(full.directory().toFile());
    return "%,d rows in %d files, %s. Medians of %d alternating runs.\n\n%s"
        .formatted(events, files, Markdown.machine(), repeats, report);
  }

  private static Warehouse fill(Workbench workbench, int rows) throws Exception {
    Path directory = workbench.newDirectory("fill-" + rows);
    Warehouse warehouse = new Warehouse(directory.resolve("warehouse"));
    try (Topic topic = new Topic(workbench.kafka(), "rows-" + rows, Input.JSON)) {
      topic.fill(rows);
      Program.measure(
          Commands.calve(
              topic, warehouse, 1, "--stopAtEnd", "--maintenance=off", "--targetFileSize=3000KB"),
          directory);
    }
    return warehouse;
  }

  private static Result compact(String name, Warehouse filled, int rows, Path directory)
      throws Exception {
    Warehouse own = filled.fork(directory);
    Files.write(directory.resolve("files.txt"), files(filled));
    Path peers = Checkout.root().resolve("tests/benchmarks");
    ProcessBuilder command =
        name.equals("calve")
            ? Commands.withHeap(
                new ProcessBuilder(
                    Commands.script(),
                    "maintain",
                    "--warehouse=" + directory,
                    "--table=" + Warehouse.TABLE,
                    "--maintenance=compact"),
                "1g")
            : new ProcessBuilder(
                peers.resolve("target/python/bin/python").toString(),
                peers.resolve("compact.py").toString(),
                name,
                directory.toString());
    double cpuSeconds = Program.measure(command, directory).cpuSeconds();
    List<String> written =
        name.equals("pyarrow") ? List.of(directory.resolve("copy.parquet").toString()) : files(own);
    long found = 0;
    long bytes = 0;
    if (!Collections.disjoint(written, files(filled))) {
      throw new BenchmarkFailure(
          "Cannot accept the run of " + name + ": it left a file as it was.");
    }
    for (String file : written) {
      try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(Path.of(file)))) {
        found += reader.getRecordCount();
      }
      bytes += Files.size(Path.of(file));
      Files.delete(Path.of(file));
    }
    if (found != rows) {
      throw new BenchmarkFailure(
          "Cannot accept the run of %s: it wrote %,d rows.".formatted(name, found));
    }
    return new Result(cpuSeconds, bytes);
  }

  private static List<String> files(Warehouse warehouse) throws IOException {
    List<String> paths = new ArrayList<>();
    try (JdbcCatalog catalog = warehouse.open();
        CloseableIterable<FileScanTask> tasks =
            catalog.loadTable(Warehouse.TABLE).newScan().planFiles()) {
      tasks.forEach(task -> paths.add(task.file().location().replaceFirst("^file:", "")));
    }
    return paths;
  }
}
