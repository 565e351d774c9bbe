package dev.calve.internal.launcher;

import static java.util.stream.Collectors.joining;

import dev.calve.internal.batch.PlainJson;
import dev.calve.internal.catalog.PinnedTable;
import dev.calve.internal.config.TablePattern;
import dev.calve.internal.config.Units;
import dev.calve.internal.ledger.History;
import dev.calve.internal.ledger.Ledger;
import dev.calve.internal.ledger.RoutedTables;
import dev.calve.internal.options.Flags;
import dev.calve.internal.options.RejectsOptions;
import dev.calve.internal.options.StatusOptions;
import dev.calve.internal.replay.ReplayDebts;
import dev.calve.internal.terminal.Terminal;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;

/** The {@code status} command. The records' names are the keys of its JSON. */
final class Status {
  private static final int MOST_SHOWN = 20;

  record Report(
      String table,
      long rows,
      long files,
      long bytes,
      int snapshots,
      String rejectsTable,
      long rejects,
      boolean unfinishedReplay,
      List<PipelineState> pipelines) {}

  /** {@code rolledBack} says that commits were undone, and their records are yet to come again. */
  record PipelineState(
      String id,
      long commits,
      @Nullable Instant lastCommit,
      boolean rolledBack,
      long archivedStreams,
      SortedMap<String, String> positions,
      SortedMap<String, Long> routedRows) {}

  private Status() {}

  static void run(String[] flags) {
    StatusOptions options = Flags.parse(StatusOptions.class, flags);
    try (Lookup lookup = Lookup.of(options)) {
      PinnedTable anchor = lookup.require(RejectsOptions.anchorOf(options));
      String rejectsName = RejectsOptions.rejectsOf(options);
      Optional<PinnedTable> rejects = lookup.find(rejectsName);
      Map<String, PinnedTable> routed = new TreeMap<>();
      List<PipelineState> pipelines =
          Ledger.pipelines(anchor.table().properties()).stream()
              .map(id -> state(anchor, id, lookup, routed))
              .toList();
      Collection<PinnedTable> tables = List.of(anchor);
      if (TablePattern.isPattern(options.getTable())) {
        routed.keySet().removeIf(name -> !TablePattern.parse(options.getTable()).matches(name));
        tables = routed.values();
      }
      Report report =
          new Report(
              options.getTable(),
              tables.stream().mapToLong(Status::rows).sum(),
              total(tables, SnapshotSummary.TOTAL_DATA_FILES_PROP),
              total(tables, SnapshotSummary.TOTAL_FILE_SIZE_PROP),
              tables.stream().mapToInt(table -> table.metadata().snapshots().size()).sum(),
              rejectsName,
              total(rejects.stream().toList(), SnapshotSummary.TOTAL_RECORDS_PROP),
              rejects.filter(ReplayDebts::isUnfinished).isPresent(),
              pipelines);
      Terminal.result(options.getJson() ? PlainJson.write(report) : describe(report));
    }
  }

  static long total(PinnedTable table, String key) {
    Snapshot current = table.metadata().currentSnapshot();
    return current == null ? 0 : PropertyUtil.propertyAsLong(current.summary(), key, 0);
  }

  /** Exact unless another engine has left delete files that overlap or are by equality. */
  private static long rows(PinnedTable table) {
    return total(table, SnapshotSummary.TOTAL_RECORDS_PROP)
        - total(table, SnapshotSummary.TOTAL_POS_DELETES_PROP);
  }

  private static long total(Collection<PinnedTable> tables, String key) {
    return tables.stream().mapToLong(table -> total(table, key)).sum();
  }

  /** Also adds the tables that the pipeline routes to, to {@code routed}. */
  private static PipelineState state(
      PinnedTable table, String id, Lookup lookup, Map<String, PinnedTable> routed) {
    SortedMap<String, Long> routedRows = new TreeMap<>();
    for (String name : RoutedTables.read(table, id).uuids().keySet()) {
      lookup
          .find(name)
          .ifPresent(
              found -> {
                routed.put(name, found);
                routedRows.put(name, rows(found));
              });
    }
    History history = History.read(table, id);
    Ledger ledger = history.ledger();
    SortedMap<String, String> positions = new TreeMap<>();
    ledger
        .streams()
        .forEach((stream, position) -> positions.put(stream, position.withProof("").toString()));
    Instant time = ledger.commit() == 0 ? null : Instant.ofEpochMilli(ledger.time());
    return new PipelineState(
        id,
        ledger.commit(),
        time,
        history.rewound(),
        ledger.archived().rows(),
        positions,
        routedRows);
  }

  private static String describe(Report report) {
    List<String> lines = new ArrayList<>();
    lines.add(
        String.format(
            Locale.ROOT,
            "%s: %s in %s (%,.1f MB), %s",
            report.table(),
            Terminal.count(report.rows(), "row"),
            Terminal.count(report.files(), "file"),
            report.bytes() / (double) (1 << 20),
            Terminal.count(report.snapshots(), "snapshot")));
    lines.add(report.rejectsTable() + ": " + Terminal.count(report.rejects(), "reject"));
    if (report.unfinishedReplay()) {
      lines.add("A replay is unfinished, so some of its rows are in neither table. Run it again.");
    }
    if (report.pipelines().isEmpty()) {
      lines.add("This table holds no positions. For a routed table, give --table its pattern.");
    }
    for (PipelineState pipeline : report.pipelines()) {
      Instant time = pipeline.lastCommit();
      lines.add("");
      lines.add(
          "Pipeline "
              + pipeline.id()
              + (time == null
                  ? ""
                  : ": last commit "
                      + Units.format(Duration.between(time, Instant.now()))
                      + " ago, at "
                      + time.truncatedTo(ChronoUnit.SECONDS)));
      if (pipeline.rolledBack()) {
        lines.add("  The table was rolled back. The job reads again from these positions.");
      }
      list(pipeline.positions(), position -> position, lines);
      list(pipeline.routedRows(), rows -> Terminal.count(rows, "row"), lines);
      if (pipeline.archivedStreams() > 0) {
        lines.add("  " + Terminal.count(pipeline.archivedStreams(), "archived position"));
      }
    }
    return lines.stream().map(Terminal::inert).collect(joining("\n"));
  }

  private static <T> void list(
      SortedMap<String, T> entries, Function<T, String> text, List<String> lines) {
    entries.entrySet().stream()
        .limit(MOST_SHOWN)
        .forEach(e -> lines.add("  " + e.getKey() + "  " + text.apply(e.getValue())));
    if (entries.size() > MOST_SHOWN) {
      lines.add("  and " + (entries.size() - MOST_SHOWN) + " more, which --json lists");
    }
  }
}
