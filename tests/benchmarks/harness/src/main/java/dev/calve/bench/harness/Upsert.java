package dev.calve.bench.harness;

import static dev.calve.bench.harness.Markdown.MEGABYTE;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.commons.io.FileUtils;

/** What it costs to keep a large table up to date by key, and to read it afterwards. */
record Upsert(
    int rows,
    int commits,
    int changes,
    int intervalSeconds,
    int formatVersion,
    String maintenance,
    List<Contender> contenders)
    implements Benchmark {
  Upsert {
    if (!List.of(Contender.CALVE, Contender.FLINK).containsAll(contenders)) {
      throw new IllegalArgumentException("Cannot use --only: the upserts are for calve and flink.");
    }
  }

  @Override
  public String run(Workbench workbench) throws Exception {
    Commands.buildCalve(workbench.directory());
    Warehouse full = fill(workbench);
    FullScan before = FullScan.of(full, workbench.newDirectory("first-scan"));
    List<UpsertRun> runs = new ArrayList<>();
    // They share the first files, and Calve's maintenance deletes old metadata. So it comes last.
    for (Contender contender :
        contenders.stream().sorted(Comparator.comparing(Contender::isCalve)).toList()) {
      Warehouse own = full.fork(workbench.newDirectory(contender.id() + "-catalog"));
      try (Topic topic = new Topic(workbench.kafka(), contender.id(), Input.JSON)) {
        runs.add(UpsertRun.of(contender, this, own, topic, workbench));
      }
    }
    FileUtils.deleteDirectory(full.directory().toFile());
    return report(runs, before);
  }

  private Warehouse fill(Workbench workbench) throws Exception {
    System.err.printf("Filling a table with %,d rows%n", rows);
    Path directory = workbench.newDirectory("fill");
    Warehouse warehouse = new Warehouse(directory.resolve("warehouse"));
    try (Topic topic = new Topic(workbench.kafka(), "first", Input.JSON)) {
      Updates.fill(topic, rows);
      ProcessBuilder load =
          Commands.calve(
              topic,
              warehouse,
              1,
              "--stopAtEnd",
              "--maintenance=" + maintenance,
              "--commitInterval=10s",
              "--formatVersion=" + formatVersion);
      Program.run(load, directory, Duration.ofHours(1));
    }
    return warehouse;
  }

  private String report(List<UpsertRun> runs, FullScan before) {
    Map<String, Function<UpsertRun, String>> lines = new LinkedHashMap<>();
    lines.put("Commits", run -> Markdown.number(run.commitSeconds().count(), 0));
    lines.put(
        "Changes in a commit, median", run -> Markdown.number(run.changesPerCommit().median(), 0));
    lines.put("Commit, median, s", run -> Markdown.number(run.commitSeconds().median(), 2));
    lines.put("Commit, longest, s", run -> Markdown.number(run.commitSeconds().max(), 2));
    lines.put("First commit, s", run -> Markdown.number(run.coldSeconds(), 2));
    lines.put("Changes per CPU-second", run -> Markdown.number(run.changesPerCpuSecond(), 0));
    lines.put("Index on disk, MB", run -> Markdown.number(run.indexBytes() / MEGABYTE, 0));
    lines.put(
        "Index, bytes for each live row",
        run -> Markdown.number(run.indexBytes() / (double) rows, 1));
    lines.put("Peak heap after GC, MB", run -> Markdown.number(run.peakHeapBytes() / MEGABYTE, 0));
    lines.put("Data files", run -> String.valueOf(run.summary().get("total-data-files")));
    lines.put("Delete files", run -> String.valueOf(run.summary().get("total-delete-files")));
    lines.put("Full scan, s", run -> describe(run.scan()));

    String table =
        Markdown.header(Markdown.cells("", runs, run -> run.contender().title()))
            + Markdown.rows(runs, lines);
    return "%s rows in a version %d table, a commit every %d s, %s.\n\n%s\nBefore the updates, a full scan took %s s.\n"
        .formatted(
            Markdown.number(rows, 0),
            formatVersion,
            intervalSeconds,
            Markdown.machine(),
            table,
            describe(before));
  }

  private static String describe(FullScan scan) {
    return scan.finished()
        ? Markdown.number(scan.seconds(), 1)
        : "stopped at %d, after %s rows"
            .formatted(FullScan.LIMIT.toSeconds(), Markdown.number((double) scan.rows(), 0));
  }
}
