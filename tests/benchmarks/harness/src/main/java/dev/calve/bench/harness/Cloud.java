package dev.calve.bench.harness;

import static dev.calve.bench.harness.Markdown.number;

import dev.calve.testing.servers.S3Server;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Commits to a distant store and catalog.
 *
 * @param commits how many to measure of each load
 * @param metadataCommits how many {@link MetadataGrowth} makes, or 0 to leave it out
 * @param keys how many the upserts are drawn from
 */
record Cloud(Map<CloudLoad, Integer> commits, int metadataCommits, int keys, String maintenance)
    implements Benchmark {
  private static final String METADATA = "metadata";

  static Cloud parse(Flags flags) {
    List<String> parts =
        flags
            .text("only")
            .map(ids -> List.of(ids.split(",", -1)))
            .orElse(
                Stream.concat(
                        Arrays.stream(CloudLoad.values()).map(CloudLoad::id), Stream.of(METADATA))
                    .toList());
    Map<CloudLoad, Integer> commits = new LinkedHashMap<>();
    parts.stream()
        .filter(id -> !id.equals(METADATA))
        .map(CloudLoad::parse)
        .forEach(load -> commits.put(load, flags.number("commits", load.commits, 1)));
    int metadataCommits = flags.number("metadataCommits", 2_000, MetadataGrowth.HOURS + 20);
    return new Cloud(
        commits,
        parts.contains(METADATA) ? metadataCommits : 0,
        flags.number("keys", 100_000, 1),
        flags.text("maintenance").orElse("auto"));
  }

  @Override
  public String run(Workbench workbench) throws Exception {
    Commands.buildCalve(workbench.directory());
    List<CloudRun> runs = new ArrayList<>();
    try (S3Server s3 = new S3Server(workbench.newDirectory("minio"))) {
      for (CloudLoad load : commits.keySet()) {
        System.err.println(load.title);
        Path directory = workbench.newDirectory(load.id());
        try (Lake lake = new Lake(s3);
            Topic topic = new Topic(workbench.kafka(), load.id(), Input.JSON)) {
          CloudRun run = CloudRun.of(load, this, lake, topic, directory);
          System.err.print(report(List.of(run)));
          runs.add(run);
        }
      }
      List<String> reports = new ArrayList<>();
      if (!runs.isEmpty()) {
        reports.add(report(runs));
      }
      if (metadataCommits > 0) {
        reports.add(MetadataGrowth.run(metadataCommits, maintenance, s3, workbench));
      }
      return String.join("\n", reports);
    }
  }

  private String report(List<CloudRun> runs) {
    Map<String, Function<CloudRun, String>> lines = new LinkedHashMap<>();
    lines.put("Commits measured", run -> number(run.gaps().count(), 0));
    lines.put("Interval, s", run -> number((double) run.load().interval().toSeconds(), 0));
    lines.put("Between commits, median, s", run -> number(run.gaps().median(), 1));
    lines.put("Between commits, longest, s", run -> number(run.gaps().max(), 1));
    lines.put("Commit, median, s", run -> number(run.commitSeconds().median(), 2));
    lines.put("Commit, longest, s", run -> number(run.commitSeconds().max(), 2));
    lines.put("Freshness, median, s", run -> number(run.freshness().median(), 1));
    lines.put("Freshness, p99, s", run -> number(run.freshness().percentile(99), 1));
    lines.put(
        "Most lag in each quarter, s",
        run -> run.lags().stream().map(lag -> number(lag, 1)).collect(Collectors.joining(", ")));
    lines.put("CPU time for each commit, s", run -> number(run.cpuSecondsPerCommit(), 2));
    lines.put("Snapshots by maintenance", run -> number((double) run.upkeep(), 0));
    lines.put("**Requests for each commit**", run -> number(run.requests(""), 1));
    lines.put("to the catalog", run -> number(run.requests("catalog"), 1));
    lines.put("to the store", run -> number(run.requests("store"), 1));
    runs.stream()
        .flatMap(run -> run.requests().keySet().stream())
        .sorted()
        .forEach(
            kind ->
                lines.put(
                    "`" + kind + "`", run -> number(run.requests().getOrDefault(kind, 0.0), 1)));
    return "With %d ms for each request, %d events a second and --maintenance=%s, %s.\n\n"
            .formatted(
                CloudRun.DELAY.toMillis(),
                CloudRun.EVENTS_PER_SECOND,
                maintenance,
                Markdown.machine())
        + Markdown.header(Markdown.cells("", runs, run -> run.load().title))
        + Markdown.rows(runs, lines)
        + "\nEvery table ended with the right rows.\n";
  }
}
