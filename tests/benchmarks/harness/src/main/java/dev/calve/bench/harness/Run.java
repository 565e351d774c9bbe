package dev.calve.bench.harness;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.jdbc.JdbcCatalog;

/** One contender's copy of one topic into a fresh table, checked and measured. */
record Run(int events, int heapGigabytes, Program.Usage usage, long peakHeapBytes, Audit table) {
  static final String NO_MAINTENANCE = "--maintenance=off";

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
      return ofCalve(
          List.of(
              Warehouse.PARTITIONED,
              contender == Contender.CALVE ? NO_MAINTENANCE : "--maintenance=auto"),
          check,
          topic,
          heapGigabytes,
          directory);
    }
    Warehouse warehouse = warehouse(directory);
    warehouse.createTable(topic.input().columns());
    return measure(
        Commands.peer(contender, topic, warehouse.directory(), heapGigabytes),
        check,
        topic,
        heapGigabytes,
        directory);
  }

  static Optional<Run> ofCalve(
      List<String> flags, Check check, Topic topic, int heapGigabytes, Path directory)
      throws IOException, InterruptedException {
    ProcessBuilder command =
        Commands.calve(
            topic,
            warehouse(directory).directory(),
            heapGigabytes,
            "--commitInterval=10s",
            NO_MAINTENANCE,
            "--stopAtEnd");
    for (String flag : flags) {
      command
          .command()
          .removeIf(given -> given.startsWith(flag.substring(0, flag.indexOf('=') + 1)));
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
    Workbench.delete(warehouse.directory());
    long peakHeap = GcLog.peakBytesAfterCollection(directory);
    return Optional.of(new Run(topic.size(), heapGigabytes, usage, peakHeap, table));
  }
}
