package dev.calve.bench.harness;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.apache.iceberg.jdbc.JdbcCatalog;

/** One contender's copy of one topic into a fresh table, checked and measured. */
record Run(int events, int heapGigabytes, Program.Usage usage, long peakHeapBytes, Audit table) {
  private static final Duration START_UP_LIMIT = Duration.ofMinutes(3);
  private static final int SLOWEST_ROWS_PER_SECOND = 10_000;

  /** Empty if the contender ran out of memory. */
  static Optional<Run> of(Contender contender, Topic topic, int heapGigabytes, Path directory)
      throws IOException, InterruptedException {
    Warehouse warehouse = new Warehouse(directory.resolve("warehouse"));
    ProcessBuilder command;
    if (contender == Contender.CALVE) {
      command =
          Commands.calve(
              topic,
              warehouse.directory(),
              heapGigabytes,
              Warehouse.PARTITIONED,
              "--commitInterval=10s",
              "--maintenance=off",
              "--stopAtEnd");
    } else {
      warehouse.createTable(topic.input().columns());
      command = Commands.peer(contender, topic, warehouse.directory(), heapGigabytes);
    }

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
      table = Audit.of(catalog.loadTable(Warehouse.TABLE), topic);
    }
    Workbench.delete(warehouse.directory());
    long peakHeap = GcLog.peakBytesAfterCollection(directory);
    return Optional.of(new Run(topic.size(), heapGigabytes, usage, peakHeap, table));
  }
}
