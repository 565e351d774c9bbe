package dev.calve.bench.harness;

import static dev.calve.bench.harness.Markdown.MEGABYTE;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;

/** How time and memory change with ten times the input, the partitions and the tables. */
record Scale(int events) implements Benchmark {
  private static final int TIMES = 10;

  private record Load(String title, Topic topic, String flag) {}

  @Override
  public String run(Workbench workbench) throws Exception {
    Commands.buildCalve(workbench.directory());
    try (Topic tiny = new Topic(workbench.kafka(), "tiny", Input.JSON);
        Topic base = new Topic(workbench.kafka(), "base", Input.JSON);
        Topic large = new Topic(workbench.kafka(), "large", Input.JSON);
        Topic wide = new Topic(workbench.kafka(), "wide", Input.JSON, TIMES * Topic.PARTITIONS);
        Topic sharded = new Topic(workbench.kafka(), "sharded", Input.SHARDED)) {
      System.err.println("Sending events");
      tiny.fill(Throughput.START_UP_EVENTS);
      large.fill(TIMES * events);
      List.of(base, wide, sharded).forEach(topic -> topic.fill(events));
      StringBuilder table =
          new StringBuilder(
              Markdown.header(
                  "Load",
                  "Events",
                  "CPU time, s",
                  "Wall time, s",
                  "Peak heap after GC, MB",
                  "Peak resident memory, MB",
                  "Files"));
      int number = 0;
      for (Load load :
          List.of(
              new Load("Start-up", tiny, Warehouse.PARTITIONED),
              new Load("4 Kafka partitions, 3 hours, 1 table", base, Warehouse.PARTITIONED),
              new Load("Ten times the events", large, Warehouse.PARTITIONED),
              new Load("40 Kafka partitions", wide, Warehouse.PARTITIONED),
              new Load(
                  "20 table partitions, all in each batch", base, "--partitionBy=bucket(20,id)"),
              new Load("200 of those", base, "--partitionBy=bucket(200,id)"),
              new Load("20 tables, all in each batch", sharded, "--table=db.t{of20}"),
              new Load("200 of those", sharded, "--table=db.t{of200}"))) {
        String row = measure(load, workbench.newDirectory("load-" + number++));
        System.err.print(row);
        table.append(row);
      }
      return "One run each, with start-up, %s.\n\n%s\nEvery load held each id exactly once.\n"
          .formatted(Markdown.machine(), table);
    }
  }

  private static String measure(Load load, Path directory)
      throws IOException, InterruptedException {
    Run.Check check = catalog -> Audit.ofAll(tables(catalog), load.topic.size());
    Run run = Run.ofCalve(load.title, List.of(load.flag), check, load.topic, directory);
    return Markdown.row(
        load.title,
        Markdown.number(run.events(), 0),
        Markdown.number(run.usage().cpuSeconds(), 1),
        Markdown.number(run.usage().wallSeconds(), 1),
        Markdown.number(run.peakHeapBytes() / MEGABYTE, 0),
        Markdown.number(run.usage().peakResidentBytes() / MEGABYTE, 0),
        Markdown.number(run.table().dataFiles(), 0));
  }

  private static List<Table> tables(Catalog catalog) {
    return catalog.listTables(Warehouse.TABLE.namespace()).stream()
        .filter(name -> !name.name().endsWith("rejects"))
        .map(catalog::loadTable)
        .toList();
  }
}
