package dev.calve.internal.launcher.job;

import static java.util.stream.Collectors.joining;

import dev.calve.internal.commit.Committed;
import dev.calve.internal.config.Causes;
import dev.calve.internal.config.Units;
import dev.calve.internal.launcher.options.Catalogs;
import dev.calve.internal.launcher.options.RejectsOptions;
import dev.calve.internal.launcher.options.SinkOptions;
import dev.calve.internal.launcher.terminal.Terminal;
import dev.calve.internal.ledger.rejects.Reason;
import dev.calve.internal.table.Destination;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.SharedCatalog;
import dev.calve.internal.table.Summaries;
import dev.calve.internal.table.SummaryKeys;
import dev.calve.internal.table.TableHandle;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reports a job's commits as they appear in the table, and sums them up at the end. */
final class Progress implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Progress.class);
  private static final long PERIOD_SECONDS = 2;
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("HH:mm:ss", Locale.ROOT).withZone(ZoneId.systemDefault());

  private final SinkOptions options;
  private final SharedCatalog catalog;
  private final TableHandle handle;
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final long startedAt = System.nanoTime();
  private final Map<String, Long> rejects = new TreeMap<>();
  private Set<Long> seen = Set.of();
  private long rows;
  private long files;
  private long snapshots;
  private long commits;

  private long compacted;
  private long compactedInto;

  Progress(SinkOptions options) {
    this.options = options;
    this.catalog = new SharedCatalog(Catalogs.spec(options));
    this.handle = new TableHandle(catalog::get, RejectsOptions.anchorOf(options));
    look(handle::find, false);
    Duration maxAge = Units.duration("commitInterval", options.getCommitInterval()).multipliedBy(2);
    Future<?> unused =
        timer.scheduleWithFixedDelay(
            () -> look(() -> handle.findBesideCommitter(startedAt, maxAge), true),
            PERIOD_SECONDS,
            PERIOD_SECONDS,
            TimeUnit.SECONDS);
  }

  /** Reports what is new, and returns how many commits the job has made. */
  synchronized long commits() {
    look(handle::find, true);
    return commits;
  }

  @Override
  public synchronized void close() {
    timer.shutdown();
    commits();
    catalog.close();
    Terminal.note(
        "Wrote %s in %s and %s to %s, in %s."
            .formatted(
                Terminal.count(rows, "row"),
                Terminal.count(files, "file"),
                Terminal.count(snapshots, "snapshot"),
                options.getTable(),
                Units.format(Duration.ofNanos(System.nanoTime() - startedAt))));
    if (compacted > 0 && !Destination.isMany(options.getTable())) {
      Terminal.note(
          "Compacted %s into %s."
              .formatted(Terminal.count(compacted, "file"), Terminal.count(compactedInto, "file")));
    }
    if (!rejects.isEmpty()) {
      Terminal.note(
          "Rejected %s (%s). They are in %s, each with its cause.%s"
              .formatted(
                  Terminal.count(
                      rejects.values().stream().mapToLong(Long::longValue).sum(), "record"),
                  rejects.entrySet().stream()
                      .map(e -> e.getKey() + ": " + e.getValue())
                      .collect(joining(", ")),
                  RejectsOptions.rejectsOf(options),
                  rejects.keySet().equals(Set.of(Reason.TOO_LARGE.code()))
                      ? ""
                      : " Once that is fixed, 'calve replay' moves them."));
    }
  }

  private synchronized void look(Supplier<Optional<PinnedTable>> find, boolean reports) {
    try {
      find.get().ifPresent(table -> look(table, reports));
    } catch (RuntimeException e) {
      LOG.info("Cannot look at {}: {}", options.getTable(), Causes.describe(e));
    }
  }

  private void look(PinnedTable table, boolean reports) {
    Set<Long> present = new HashSet<>();
    for (Snapshot snapshot : table.metadata().snapshots()) {
      present.add(snapshot.snapshotId());
      if (reports
          && !seen.contains(snapshot.snapshotId())
          && Committed.isBy(options.getJobName(), snapshot)) {
        report(table, snapshot);
      }
    }
    seen = present;
  }

  private void report(PinnedTable table, Snapshot snapshot) {
    Committed commit = Committed.of(table.name(), snapshot);
    String maintenance = Summaries.of(snapshot).get(SummaryKeys.MAINTENANCE);
    if (SummaryKeys.RETENTION.equals(maintenance)) {
      return;
    } else if (maintenance != null) {
      compacted += Summaries.count(snapshot, SnapshotSummary.DELETED_FILES_PROP);
      compactedInto += commit.files();
      return;
    }
    boolean routed = Destination.isMany(options.getTable());
    Committed.Routed added =
        routed ? commit.routed() : new Committed.Routed(commit.rows(), commit.files(), 1);
    if (routed && added.tables() == 0 && commit.rejected() == 0) {
      return;
    }
    commits++;
    snapshots += added.tables();
    rows += added.rows();
    files += added.files();
    commit.rejects().forEach((reason, count) -> rejects.merge(reason, count, Long::sum));
    Terminal.note(
        TIME.format(Instant.ofEpochMilli(commit.timeMillis()))
            + "  committed "
            + Terminal.count(added.rows(), "row")
            + " in "
            + Terminal.count(added.files(), "file")
            + (routed ? " to " + Terminal.count(added.tables(), "table") : "")
            + (commit.deletes() > 0 ? ", and " + Terminal.count(commit.deletes(), "delete") : "")
            + (commit.rejected() > 0
                ? ", and " + Terminal.count(commit.rejected(), "reject")
                : ""));
  }
}
