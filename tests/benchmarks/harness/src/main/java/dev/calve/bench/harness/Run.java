package dev.calve.bench.harness;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.FileUtils;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.jdbc.JdbcCatalog;

/** One contender's copy of one topic into a fresh table, checked and measured. */
record Run(int events, int heapGigabytes, Program.Usage usage, long peakHeapBytes, Audit table) {
  private static final String NO_MAINTENANCE = "--maintenance=off";
  private static final Duration START_UP_LIMIT = Duration.ofMinutes(3);
  private static final int SLOWEST_ROWS_PER_SECOND = 10_000;

  /** Looks at a finished run's tables. */
  interface Check {
    Audit of(Catalog catalog) throws IOException;
  }

  double secondsToFirstCommit() {
    return (table.firstCommitMillis() - usage.startMillis()) / 1e3;
  }

  /** Empty if the contender ran out of memory. */
  static Optional<Run> of(Contender contender, Topic topic, int heapGigabytes, Path directory)
      throws IOException, InterruptedException {
    Check check = catalog -> Audit.of(catalog.loadTable(Warehouse.TABLE), topic);
    if (contender.isCalve()) {
      String maintenance = contender == Contender.CALVE ? "--maintenance=auto" : NO_MAINTENANCE;
      List<String> flags = List.of(Warehouse.PARTITIONED, maintenance);
      return ofCalve(flags, check, topic, heapGigabytes, directory);
    }
    Warehouse warehouse = warehouse(directory);
    warehouse.createTable(topic.input().columns(), contender.tableProperties());
    ProcessBuilder peer =
        Commands.peer(
            contender.program(), topic, warehouse, heapGigabytes, "-Drows=" + topic.size());
    return measure(peer, check, topic, heapGigabytes, directory);
  }

  /** A run in the usual heap, which fails if that is too small. */
  static Run ofCalve(String name, List<String> flags, Check check, Topic topic, Path directory)
      throws IOException, InterruptedException {
    return ofCalve(flags, check, topic, Throughput.HEAP_GIGABYTES, directory)
        .orElseThrow(
            () -> new BenchmarkFailure("Cannot measure " + name + ": it ran out of memory."));
  }

  private static Optional<Run> ofCalve(
      List<String> flags, Check check, Topic topic, int heapGigabytes, Path directory)
      throws IOException, InterruptedException {
    ProcessBuilder command =
        Commands.calve(
            topic,
            warehouse(directory),
            heapGigabytes,
            "--commitInterval=10s",
            NO_MAINTENANCE,
            "--stopAtEnd");
    for (String flag : flags) {
      String name = flag.substring(0, flag.indexOf('=') + 1);
      command.command().removeIf(given -> given.startsWith(name));
      command.command().add(flag);
    }
    return measure(command, check, topic, heapGigabytes, directory);
  }

  private static Warehouse warehouse(Path directory) {
    return new Warehouse(directory.resolve("warehouse"));
  }

  private static Optional<Run> measure(
      ProcessBuilder command, Check check, Topic topic, int heapGigabytes, Path directory)
      throws IOException, InterruptedException {
    Warehouse warehouse = warehouse(directory);
    Program.Usage usage;
    try (Program program = Program.start(command, directory)) {
      usage = program.await(START_UP_LIMIT.plusSeconds(topic.size() / SLOWEST_ROWS_PER_SECOND));
      if (program.ranOutOfMemory()) {
        return Optional.empty();
      }
      program.checkSucceeded();
    }

    Audit table;
    try (JdbcCatalog catalog = warehouse.open()) {
      table = check.of(catalog);
    }
    FileUtils.deleteDirectory(warehouse.directory().toFile());
    long peakHeap = Program.peakHeapBytes(directory);
    return Optional.of(new Run(topic.size(), heapGigabytes, usage, peakHeap, table));
  }
}
