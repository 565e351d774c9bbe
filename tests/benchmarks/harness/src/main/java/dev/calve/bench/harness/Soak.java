package dev.calve.bench.harness;

import static dev.calve.bench.harness.Markdown.MEGABYTE;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What thousands of quick commits do to a table and to its job, with maintenance and without. */
record Soak(int commits, List<String> modes) implements Benchmark {
  @Override
  public String run(Workbench workbench) throws Exception {
    Commands.buildCalve(workbench.directory());
    List<SoakRun> runs = new ArrayList<>();
    for (String mode : modes) {
      runs.add(SoakRun.of(mode, commits, workbench));
    }
    Map<String, Function<SoakRun, String>> lines = new LinkedHashMap<>();
    lines.put("Commits", run -> Markdown.number(run.history().commitMillis().size(), 0));
    lines.put("Most files in a partition", run -> String.valueOf(run.history().mostFiles()));
    lines.put("Files at the end", run -> String.valueOf(run.summary().get("total-data-files")));
    lines.put(
        "Size at the end, MB",
        run ->
            Markdown.number(Long.parseLong(run.summary().get("total-files-size")) / MEGABYTE, 1));
    lines.put(
        "Rows written for each row",
        run ->
            Markdown.number(
                run.history().rowsWritten() / (double) run.history().rowsIngested(), 2));
    lines.put(
        "Bytes written for each byte ingested",
        run ->
            Markdown.number(
                run.history().bytesWritten() / (double) run.history().bytesIngested(), 2));
    lines.put("Commit, p50, s", run -> Markdown.number(run.commitSeconds(0, 4).median(), 2));
    lines.put("Commit, p99, s", run -> Markdown.number(run.commitSeconds(0, 4).percentile(99), 2));
    lines.put(
        "Commit, p99 in each quarter, s",
        run ->
            IntStream.range(0, 4)
                .mapToObj(i -> Markdown.number(run.commitSeconds(i, i + 1).percentile(99), 2))
                .collect(Collectors.joining(", ")));
    lines.put("Freshness, p50, s", run -> Markdown.number(run.freshness().median(), 2));
    lines.put("Freshness, p99, s", run -> Markdown.number(run.freshness().percentile(99), 2));
    lines.put("Cores used by the job", run -> Markdown.number(run.cores(), 2));
    lines.put("Snapshots at the end", run -> Markdown.number(run.snapshots(), 0));
    lines.put("Planning, s", run -> Markdown.number(run.scan().planSeconds(), 2));
    lines.put("Full scan, s", run -> Markdown.number(run.scan().seconds(), 1));
    String table =
        Markdown.header(Markdown.cells("--maintenance", modes, mode -> mode))
            + Markdown.rows(runs, lines);
    return "%s events a second into 4 partitions, a commit every second, %s.\n\n%s\nEvery table held each id exactly once.\n"
        .formatted(Markdown.number(SoakRun.EVENTS_PER_SECOND, 0), Markdown.machine(), table);
  }
}
