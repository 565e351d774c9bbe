package dev.calve.internal.maintain;

import static java.util.stream.Collectors.toSet;

import dev.calve.internal.config.RefusedException;
import dev.calve.internal.config.Retry;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.table.PinnedTable;
import dev.calve.option.Maintenance;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Does all the maintenance that tables need, now and at full speed. */
public final class FullPass implements AutoCloseable {
  /** A round compacts up to 50,000 files. Many are needed only if others keep writing. */
  private static final int MOST_ROUNDS = 20;

  /** Each shard's worker plans for the whole table, and they take turns to commit. */
  private static final int MOST_SHARDS = 32;

  private static final int MOST_FAILURES = 2;
  private static final Logger LOG = LoggerFactory.getLogger(FullPass.class);

  private final MaintenanceContext context;
  private final Planner planner;

  private FullPass(MaintenanceContext context, Planner.Occasion occasion) {
    this.context = context;
    this.planner = new Planner(context, occasion);
  }

  /** For {@code calve maintain}. */
  public static FullPass asked(
      Supplier<Catalog> catalog, MaintenanceSettings settings, List<String> debtors, Clock clock) {
    CpuBudget budget = CpuBudget.unlimited(() -> false);
    return new FullPass(
        new MaintenanceContext(catalog, settings, debtors, clock, budget, new MaintenanceTotals()),
        Planner.Occasion.ASKED);
  }

  /** For a command that has changed some tables, and that does no other maintenance. */
  public static void changeTypes(
      Supplier<Catalog> catalog, MaintenanceSettings settings, Collection<String> tables) {
    try (FullPass pass = asked(catalog, settings, List.of(), Clock.systemUTC())) {
      tables.forEach(pass::changeTypes);
    }
  }

  /** For a job whose input has ended. */
  static FullPass ending(MaintenanceContext job, BooleanSupplier stopped) {
    CpuBudget budget = CpuBudget.unlimited(stopped);
    return new FullPass(
        new MaintenanceContext(
            job.catalog(), job.settings(), job.debtors(), job.clock(), budget, job.totals()),
        Planner.Occasion.ENDING);
  }

  public MaintenanceTotals totals() {
    return context.totals();
  }

  /** Removes the rows that are past their retention. Failures are logged and counted. */
  public void trim(String name) {
    MaintenanceActions actions = new MaintenanceActions(context, name);
    // One time for all rounds, or there would always be more.
    long now = context.clock().millis();
    Function<PinnedTable, List<Task>> plan =
        table ->
            actions.expiredRows.plan(context.settings(), table, planner.occasion(), now, Set.of());
    context.attempt(
        "apply the retention of " + name,
        () ->
            actions.runUntilDone(
                "apply the retention of " + name,
                () -> context.handle(name).find().map(plan).orElse(List.of())));
  }

  /** How many workers the table has compactions for, and at least one. */
  public int usefulShards(String table) {
    int[] tasks = {0};
    context.attempt(
        "plan the maintenance of " + table,
        () ->
            tasks[0] =
                planner.compactions(context.handle(table).load(), any -> true, Set.of()).size());
    return Math.max(1, Math.min(MOST_SHARDS, tasks[0]));
  }

  /** Compacts the partitions whose hash is {@code own}. Failures are logged and counted. */
  public void compact(String table, IntPredicate own) {

    context.attempt(
        "compact " + table,
        () -> {
          long before = Long.MAX_VALUE;
          for (int round = 0; round < MOST_ROUNDS; round++) {
            List<Task> tasks =
                context
                    .handle(table)
                    .find()
                    .map(found -> planner.compactions(found, own, Set.of()))
                    .orElse(List.of());
            long files = tasks.stream().mapToLong(task -> task.claims().size()).sum();
            // Beside a job there is always a little more, and a pass has to end.
            if (files == 0
                || (files >= before && files < TableHealth.MOST_SMALL_FILES * 100)
                || !run(table, tasks)) {
              return;
            }
            before = files;
          }
        });
  }

  /**
   * Carries the table's changes of type through, as far as its other branches allow.
   *
   * @throws RefusedException if that fails, as queries would miss values
   */
  public void changeTypes(String name) {
    MaintenanceActions actions = new MaintenanceActions(context, name);
    long failures = context.totals().of(MaintenanceTotals.Count.FAILURES);
    for (int round = 0; ; round++) {
      PinnedTable table =
          Retry.run("load " + name, Retry.OUTAGE, context.handle(name)::find).orElse(null);
      List<Task> tasks =
          table == null
              ? List.of()
              : Retry.run(
                  "read " + name,
                  Retry.OUTAGE,
                  () -> actions.typeChanges.plan(context, table, Set.of()));
      if (tasks.isEmpty()) {
        if (table != null) {
          warnOfBranches(
              table, actions.typeChanges.progress(table, () -> context.whole(name).load()));
        }
        return;
      }
      if (round == MOST_ROUNDS
          || context.totals().of(MaintenanceTotals.Count.FAILURES) > failures + MOST_FAILURES) {
        throw new RefusedException(
            "Cannot finish the changes of type in %s: the warnings above say what failed. All rows are in the table, but queries miss values until calve maintain has finished."
                .formatted(name));
      }
      tasks.forEach(actions::attempt);
    }
  }

  private static void warnOfBranches(PinnedTable table, TypeChanges.Progress progress) {
    if (!progress.branches().isEmpty()) {
      LOG.warn(
          "The column {} of {} keeps its old type for now, as the branch {} has files that lack the"
              + " new one. {}",
          BadRecord.quote(progress.columns().get(0).column()),
          table.name(),
          progress.branches().get(0),
          TypeChanges.remedy(progress.branches()));
    }
  }

  /** Merges manifests, expires snapshots and removes orphans. */
  public void tidy(String table) {

    context.attempt(
        "tidy " + table,
        () ->
            context
                .handle(table)
                .find()
                .ifPresent(found -> run(table, planner.cleanup(found, Duration.ZERO))));
  }

  /** What the pass would do, a line for each step. It writes nothing. */
  public List<String> describe(String name) {
    PinnedTable table = context.handle(name).load();
    List<Task> tasks =
        new ArrayList<>(
            new ExpiredRows()
                .plan(
                    context.settings(),
                    table,
                    planner.occasion(),
                    context.clock().millis(),
                    Set.of()));
    tasks.addAll(planner.compactions(table, any -> true, Set.of()));
    tasks.addAll(
        new TypeChanges()
            .plan(
                context,
                table,
                tasks.stream().flatMap(task -> task.claims().stream()).collect(toSet())));
    tasks.addAll(planner.cleanup(table, Duration.ZERO));
    List<String> lines = new ArrayList<>();
    for (Task task : tasks) {
      if (task instanceof Task.RemoveOrphans) {
        new MaintenanceActions(context, name)
            .findOrphans(context.whole(name).load(), new Reachable(() -> {}))
            .forEach(file -> lines.add("Would delete the orphan " + file));
      } else {
        lines.add("Would " + task.describe(name) + ".");
      }
    }
    return lines;
  }

  /** What the pass leaves undone on a table, and why. */
  public List<String> omissions(PinnedTable pinned) {
    Table table = pinned.table();
    if (!context.settings().deletes(table)) {
      return context.settings().mode() == Maintenance.COMPACT
          ? List.of()
          : List.of(
              (context.settings().expires(table) ? "No files of " : "No snapshots or files of ")
                  + pinned.name()
                  + " are deleted, as "
                  + context.settings().whyNothingIsDeleted(table));
    }
    return Stream.concat(
            heldSnapshots(context.whole(pinned.name()).load()).stream(),
            Orphans.obstacle(table)
                .map(why -> "No orphans of " + pinned.name() + " are removed, as " + why + ".")
                .stream())
        .toList();
  }

  /** Why snapshots stay that the settings would let go. */
  private List<String> heldSnapshots(PinnedTable whole) {
    List<String> lines = new ArrayList<>();
    for (ExpiryHold hold : ExpiryHold.on(whole)) {
      lines.add("No snapshots of " + whole.name() + " are expired, as " + hold.why());
    }
    if (!lines.isEmpty()) {
      return lines;
    }
    Expiry expiry = Expiry.plan(context, whole, true);
    if (expiry.inGrace() > 0) {
      lines.add(
          ("%,d of the snapshots of %s stay for now: they were current within the last hour, so"
                  + " queries may still be reading them. Run this again in an hour.")
              .formatted(expiry.inGrace(), whole.name()));
    }
    if (expiry.referenced() > 0) {
      lines.add(
          ("%,d of the snapshots of %s stay past the retention, for a tag, a branch or"
                  + " history.expire.min-snapshots-to-keep.")
              .formatted(expiry.referenced(), whole.name()));
    }
    return lines;
  }

  @Override
  public void close() {
    context.budget().close();
  }

  private boolean run(String table, List<Task> tasks) {
    MaintenanceActions actions = new MaintenanceActions(context, table);
    boolean allDone = true;
    for (Task task : tasks) {
      allDone &= actions.attempt(task);
    }
    return allDone;
  }
}
