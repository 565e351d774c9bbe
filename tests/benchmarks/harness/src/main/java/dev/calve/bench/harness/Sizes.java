package dev.calve.bench.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.apache.commons.lang3.stream.Streams;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.jdbc.JdbcCatalog;

/** How large the files of one partition end up, when no flag says anything about it. */
record Sizes(int seconds) implements Benchmark {
  private static final int EVENTS_PER_SECOND = 1_500;

  /** Random bytes do not compress, so a gigabyte takes minutes and not hours. */
  private static final int RANDOM_BYTES = 1_500;

  private static final long SMALL_BYTES = 192L << 20;

  @Override
  public String run(Workbench workbench) throws Exception {
    Commands.buildCalve(workbench.directory());
    Path directory = workbench.newDirectory("sizes");
    Warehouse warehouse = new Warehouse(directory.resolve("warehouse"));
    Random random = new Random(1);
    try (Topic topic = new Topic(workbench.kafka(), "sizes", Input.JSON)) {
      Runnable send =
          () -> topic.send(topic.size() % Topic.PARTITIONS, event(topic.size(), random));
      send.run();
      try (Program job = Program.start(Commands.calve(topic, warehouse, 1), directory);
          JdbcCatalog catalog = warehouse.awaitTable(job)) {
        Table table = catalog.loadTable(Warehouse.TABLE);
        List<Snapshot> snapshots;
        try (SnapshotWatcher watcher = new SnapshotWatcher(catalog.loadTable(Warehouse.TABLE))) {
          job.pace(EVENTS_PER_SECOND, Duration.ofSeconds(seconds), send);
          topic.flush();
          job.until("last event", () -> watcher.rows() >= topic.size());
          job.rest(() -> sizes(table).stream().filter(size -> size < SMALL_BYTES).count() <= 1);
          snapshots = watcher.snapshots();
        }
        job.stop();
        List<Long> sizes = sizes(table);
        Audit.ofAll(List.of(table), topic.size());
        List<Long> firstWritten =
            snapshots.stream()
                .filter(snapshot -> SnapshotWatcher.added(snapshot) > 0)
                .map(snapshot -> SnapshotWatcher.changes(table, snapshot))
                .flatMap(changes -> Streams.of(changes.addedDataFiles()))
                .map(DataFile::fileSizeInBytes)
                .toList();
        return "Files as first written: median %s MB. At the end: %s MB, median %s MB.\nThe table held each id exactly once.\n"
            .formatted(
                median(firstWritten),
                sizes.stream()
                    .map(size -> String.valueOf(size >> 20))
                    .collect(Collectors.joining(" + ")),
                median(sizes));
      }
    }
  }

  private static byte[] event(int id, Random random) {
    byte[] payload = new byte[RANDOM_BYTES];
    random.nextBytes(payload);
    return "{\"id\":%d,\"payload\":\"%s\"}"
        .formatted(id, Base64.getEncoder().encodeToString(payload))
        .getBytes(UTF_8);
  }

  private static List<Long> sizes(Table table) throws IOException {
    table.refresh();
    try (CloseableIterable<FileScanTask> tasks = table.newScan().planFiles()) {
      return Streams.of(tasks).map(task -> task.file().fileSizeInBytes()).sorted().toList();
    }
  }

  private static String median(List<Long> sizes) {
    return Markdown.number(
        new Samples(sizes.stream().mapToDouble(size -> size / Markdown.MEGABYTE)).median(), 0);
  }
}
