package dev.calve.internal.maintain;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.Replacements;
import dev.calve.internal.table.Summaries;
import dev.calve.option.Maintenance;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import org.apache.iceberg.SnapshotSummary;

/** One table in a running job: when to plan next, and the tasks that wait to run. Thread-safe. */
final class TableSchedule {
  /**
   * Planning reads all manifests, so it is repeated no sooner than this, unless new files may have
   * taken a partition past its limit.
   */
  private static final Duration SCAN_INTERVAL = Duration.ofSeconds(30);

  private static final Duration IDLE_INTERVAL = Duration.ofHours(1);
  private static final Duration LONGEST_BACKOFF = Duration.ofHours(1);

  private final String name;
  private final MaintenanceContext context;
  private final Planner planner;
  private final MaintenanceActions actions;
  private final List<Task> tasks = new ArrayList<>();
  private final Set<String> busy = new HashSet<>();

  /** Until when the claims of failed tasks are left alone, so that other tasks get their turn. */
  private final Map<String, Instant> backedOff = new HashMap<>();

  private Instant nextCheckAt = Instant.MIN;
  private Instant nextScanAt = Instant.MIN;
  private Instant changedAt = Instant.MIN;
  private Instant notBefore = Instant.MIN;
  private Instant longTasksKeptUntil = Instant.MIN;
  private long nextScanAtFiles;
  private int failures;
  private int schemaId = -1;

  /** The {@link System#nanoTime} at which the last task ended. A plan must see what it did. */
  private long taskEndedAt = System.nanoTime();

  /** Whether a thread is planning, or running a quick task. One table's would only conflict. */
  private boolean hasQuickWorker;

  TableSchedule(MaintenanceContext context, String name) {
    this.context = context;
    this.name = name;
    this.planner = new Planner(context, Planner.Occasion.RUNNING);
    this.actions = new MaintenanceActions(context, name);
  }

  /** Notes that the job has committed to the table. */
  synchronized void changed() {
    changedAt = context.clock().instant();
    nextCheckAt = Instant.MIN;
  }

  /** Plans again if it is time, and says whether it did. */
  boolean planIfDue(IntPredicate own) {
    Instant now = context.clock().instant();
    Set<String> claimed;
    long seenSince;
    synchronized (this) {
      if (hasQuickWorker || now.isBefore(nextCheckAt) || now.isBefore(notBefore)) {
        return false;
      }
      hasQuickWorker = true;
      seenSince = taskEndedAt;
      // Plan again soon after a change, to notice partitions going quiet, and later seldom.
      Duration quiet = context.settings().quietAfter();
      nextCheckAt =
          now.plus(
              now.isBefore(nextScanAt)
                  ? scanInterval()
                  : changedAt.plus(quiet.multipliedBy(3)).isAfter(now)
                      ? quiet.dividedBy(2)
                      : IDLE_INTERVAL);
      backedOff.values().removeIf(until -> !until.isAfter(now));
      // Taken before the table is loaded, which may not show a task that ends in between.
      claimed = new HashSet<>(busy);
      claimed.addAll(backedOff.keySet());
    }
    boolean planned =
        context.attempt(
            "plan the maintenance of " + name,
            () ->
                context
                    .handle(name)
                    .findBesideCommitter(seenSince, SCAN_INTERVAL)
                    .ifPresent(table -> plan(table, own, claimed, now)));
    synchronized (this) {
      hasQuickWorker = false;
      if (!planned) {
        notBefore = now.plus(nextBackoff());
      }
    }
    return planned;
  }

  /** The most urgent of the long tasks, or of the quick ones. */
  synchronized Optional<Task> peek(boolean isLong) {
    return tasks.stream()
        .filter(task -> isLong || !hasQuickWorker)
        .filter(task -> task.isLong() == isLong && Collections.disjoint(task.claims(), busy))
        .max(Comparator.comparingDouble(Task::urgency));
  }

  /** Runs a task, unless a newer plan has replaced it or another thread came first. */
  void run(Task task) {
    synchronized (this) {
      if ((hasQuickWorker && !task.isLong())
          || !Collections.disjoint(task.claims(), busy)
          || !tasks.remove(task)) {
        return;
      }
      hasQuickWorker |= !task.isLong();
      busy.addAll(task.claims());
    }
    boolean failed = !actions.attempt(task);
    synchronized (this) {
      hasQuickWorker &= task.isLong();
      taskEndedAt = System.nanoTime();
      busy.removeAll(task.claims());
      // A plan that was made meanwhile may have the same work.
      tasks.removeIf(each -> !Collections.disjoint(each.claims(), task.claims()));
      if (failed) {
        Instant until = context.clock().instant().plus(nextBackoff());
        task.claims().forEach(claim -> backedOff.put(claim, until));
      } else {
        failures = backedOff.isEmpty() ? 0 : failures;
      }
      if (tasks.stream().noneMatch(each -> each.isLong() == task.isLong())) {
        nextCheckAt = Instant.MIN;
        nextScanAt = Instant.MIN;
      }
    }
  }

  private void plan(PinnedTable table, IntPredicate own, Set<String> claimed, Instant now) {
    long files =
        Summaries.count(table.table().currentSnapshot(), SnapshotSummary.TOTAL_DATA_FILES_PROP);
    synchronized (this) {
      boolean hasNewSchema = table.table().schema().schemaId() != schemaId;
      schemaId = table.table().schema().schemaId();
      if (now.isBefore(nextScanAt) && files < nextScanAtFiles && !hasNewSchema) {
        return;
      }
      // A long compaction keeps its files for a while: planned anew after each commit, it would
      // take in every small merge that is made while it waits.
      if (!now.isBefore(longTasksKeptUntil)
          || tasks.stream().noneMatch(TableSchedule::isLongCompaction)) {
        tasks.clear();
        longTasksKeptUntil = now.plus(SCAN_INTERVAL);
      }
      // So that no task starts on files that the new plan treats as unclaimed.
      tasks.removeIf(task -> !isLongCompaction(task));
      tasks.forEach(task -> claimed.addAll(task.claims()));
      claimed.addAll(busy);
    }
    boolean isOwn = own.test(name.hashCode());
    if (isOwn) {
      context.attempt(
          "apply the retention of " + name,
          () -> {
            List<Task> trims =
                actions.expiredRows.plan(
                    context.settings(), table, planner.occasion(), now.toEpochMilli(), claimed);
            enqueue(trims, claimed);
            trims.forEach(task -> claimed.addAll(task.claims()));
          });
    }
    long moreFiles = Integer.MAX_VALUE;
    if (context.settings().mode() != Maintenance.OFF) {
      if (isOwn) {
        enqueue(planner.cleanup(table, actions.expiredFiles.overdue(now)), claimed);
      }
      enqueue(planner.compactions(table, own, claimed), claimed);
      moreFiles =
          Math.max(
              1,
              planner.mostSmallFiles()
                  - requireNonNull(context.totals().health().get(name)).mostSmallFiles());
    }
    boolean isChanging = isOwn && !Replacements.of(table.table()).unfinished().isEmpty();
    if (isOwn) {
      synchronized (this) {
        tasks.forEach(task -> claimed.addAll(task.claims()));
      }
      enqueue(actions.typeChanges.plan(context, table, claimed), claimed);
    }
    synchronized (this) {
      nextScanAt = now.plus(scanInterval());
      nextScanAtFiles = files + moreFiles;
      // It may wait for another branch, which no commit of this job tells of.
      nextCheckAt = isChanging && nextCheckAt.isAfter(nextScanAt) ? nextScanAt : nextCheckAt;
    }
  }

  private synchronized void enqueue(List<Task> planned, Set<String> claimed) {
    planned.stream()
        .filter(task -> Collections.disjoint(task.claims(), claimed))
        .forEach(tasks::add);
  }

  private static boolean isLongCompaction(Task task) {
    return task instanceof Task.Compact && task.isLong();
  }

  private Duration scanInterval() {
    return Collections.min(List.of(SCAN_INTERVAL, context.settings().quietAfter().dividedBy(2)));
  }

  private Duration nextBackoff() {
    return Collections.min(
        List.of(
            LONGEST_BACKOFF, Duration.ofSeconds(10).multipliedBy(1L << Math.min(failures++, 10))));
  }
}
