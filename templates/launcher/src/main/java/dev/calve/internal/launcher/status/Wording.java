package dev.calve.internal.launcher.status;

import static dev.calve.internal.launcher.terminal.Terminal.count;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.calve.internal.launcher.status.Report.PipelineState;
import dev.calve.internal.launcher.status.Report.RecentRejects;
import dev.calve.internal.launcher.status.Report.SizeClass;
import dev.calve.internal.launcher.status.Report.TableState;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** The report in words, which the terminal and the page lay out each in their own way. */
final class Wording {
  private static final int MOST_SHOWN = 20;

  /** Problems that have the same remedy. */
  record Advice(List<String> problems, String remedy) {}

  private Wording() {}

  static String size(Report report) {
    return "%s%s in %s (%s), %s"
        .formatted(
            report.rowsExact() ? "" : "at most ",
            count(report.rows(), "row"),
            count(report.files(), "file"),
            Figures.size((double) report.bytes()),
            count(report.snapshots(), "snapshot"));
  }

  static String verdict(Report report) {
    return report.healthy() ? "Healthy" : "Needs attention";
  }

  static List<Advice> advice(Report report) {
    Map<String, List<String>> byRemedy = new LinkedHashMap<>();
    for (Finding finding : report.findings()) {
      byRemedy.computeIfAbsent(finding.remedy(), any -> new ArrayList<>()).add(finding.problem());
    }
    return byRemedy.entrySet().stream()
        .map(each -> new Advice(firstOf(each.getValue()), each.getKey()))
        .toList();
  }

  /** The report's main facts by their labels, in the order in which they are shown. */
  static Map<String, String> facts(Report report) {
    Map<String, String> facts = new LinkedHashMap<>();
    Instant last = report.lastCommit();
    Instant until = report.completeUntil();
    facts.put(
        "Last commit", last == null ? "none in its history" : Figures.moment(last, report.time()));
    facts.put(
        "Complete until",
        until == null
            ? "unknown: " + report.completeUntilUnknown()
            : Figures.moment(until, report.time()));
    RecentRejects recent = report.recentRejects();
    if (recent.rejected() > 0) {
      facts.put(
          "Recent rejects",
          "%s of %s (%s)"
              .formatted(
                  Figures.number(recent.rejected()),
                  count(recent.records(), "record"),
                  recent.reasons().entrySet().stream()
                      .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                      .map(each -> each.getKey() + ": " + Figures.number(each.getValue()))
                      .collect(joining(", "))));
    }
    List<TableState> tables =
        report.tables().stream()
            .filter(table -> !table.name().equals(report.rejectsTable()))
            .toList();
    if (report.files() > 0) {
      facts.put(
          "Small files",
          "%s, at most %s in a partition; the target size is %s"
              .formatted(
                  Figures.number(sum(tables, TableState::smallFiles)),
                  Figures.number(
                      tables.stream().mapToLong(TableState::mostSmallFiles).max().orElse(0)),
                  tables.stream()
                      .map(table -> Figures.size((double) table.targetFileSize()))
                      .distinct()
                      .collect(joining(" or "))));
      facts.put("Manifests", Figures.number(sum(tables, TableState::manifests)));
    }
    if (sum(tables, TableState::deleteFiles) > 0) {
      facts.put(
          "Deletes",
          (report.rowsExact() ? "" : "at least ")
              + count(sum(tables, TableState::deletedRows), "row")
              + ", in "
              + count(sum(tables, TableState::deleteFiles), "delete file"));
    }
    return facts;
  }

  /** A line on the rejects table, if there is one. */
  static Optional<String> rejects(Report report) {
    return report.tables().stream()
        .filter(table -> table.name().equals(report.rejectsTable()))
        .findFirst()
        .map(table -> table.name() + ": " + count(report.rejects(), "reject"));
  }

  static String label(SizeClass sizes) {
    Long upTo = sizes.upTo();
    if (upTo == null) {
      return "over " + Figures.size((double) sizes.above());
    }
    return (sizes.above() == 0 ? "up" : Figures.size((double) sizes.above()))
        + " to "
        + Figures.size((double) upTo);
  }

  /** A pipeline's progress, then its positions and its routed tables. */
  static List<String> lines(PipelineState pipeline, Instant now) {
    List<String> lines = new ArrayList<>();
    Instant last = pipeline.lastCommit();
    if (last != null) {
      lines.add(
          "Commit " + Figures.number(pipeline.commits()) + " at " + Figures.moment(last, now));
    }
    Long lag = pipeline.sourceLag();
    if (lag != null) {
      lines.add("It was then " + count(lag, "record") + " behind its source");
    }
    Long delay = pipeline.commitDelayMs();
    if (delay != null) {
      lines.add("Its rows had waited for up to " + Figures.duration(delay));
    }
    if (pipeline.rolledBack()) {
      lines.add(
          "The table was rolled back. The job reads again from "
              + (pipeline.positions().isEmpty() ? "where it began." : "these positions."));
    }
    if (pipeline.database() != null) {
      lines.addAll(lines(pipeline.database(), now));
      return lines;
    }
    lines.addAll(
        firstOf(
            pipeline.positions().entrySet().stream()
                .map(at -> at.getKey() + "  " + at.getValue())
                .toList()));
    if (pipeline.archivedStreams() > 0) {
      lines.add(count(pipeline.archivedStreams(), "archived position"));
    }
    lines.addAll(
        firstOf(
            pipeline.routedRows().entrySet().stream()
                .map(to -> to.getKey() + "  " + count(to.getValue(), "row"))
                .toList()));
    return lines;
  }

  static String phase(DatabaseState.MirrorStatus mirror) {
    Long lag = mirror.lagMs();
    return switch (mirror.phase()) {
      case FOLLOWING ->
          "it was " + Figures.duration(requireNonNullElse(lag, 0L)) + " behind the database";
      case CHECKING -> "it is being checked for what foreign keys have done";
      case WAITING -> "it waits for its job, as " + mirror.reason();
      case COPYING ->
          "its copy has %s of about %s"
              .formatted(
                  Figures.number(requireNonNull(mirror.copiedRows())),
                  count(
                      Math.max(requireNonNull(mirror.estimatedRows()), mirror.copiedRows()),
                      "row"));
      case BLOCKED -> "it cannot be mirrored";
    };
  }

  private static List<String> lines(DatabaseState database, Instant now) {
    List<String> lines = new ArrayList<>();
    if (database.position() != null && database.asOf() != null) {
      lines.add(
          "The log is read up to "
              + database.position()
              + ", of "
              + Figures.moment(database.asOf(), now));
    }
    if (database.slotBytes() != null) {
      lines.add("The slot then kept " + Figures.size((double) database.slotBytes()) + " of log");
    }
    lines.addAll(
        firstOf(
            database.tables().stream()
                .sorted(Comparator.comparing(DatabaseState.MirrorStatus::phase).reversed())
                .map(
                    mirror ->
                        mirror.source()
                            + ": "
                            + phase(mirror)
                            + (mirror.rejects() == 0
                                ? ""
                                : "; " + count(mirror.rejects(), "reject")))
                .toList()));
    return lines;
  }

  private static List<String> firstOf(List<String> lines) {
    return lines.size() <= MOST_SHOWN
        ? lines
        : Stream.concat(
                lines.stream().limit(MOST_SHOWN),
                Stream.of(
                    "and "
                        + Figures.number(lines.size() - MOST_SHOWN)
                        + " more, which --json lists"))
            .toList();
  }

  private static long sum(List<TableState> tables, ToLongFunction<TableState> figure) {
    return tables.stream().mapToLong(figure).sum();
  }
}
