package dev.calve.internal.maintain;

import dev.calve.internal.config.Parallel;
import dev.calve.option.Maintenance;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.commons.codec.digest.MurmurHash3;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.util.ThreadPools;

/**
 * Maintains a job's tables in the background of one process. A few threads plan and run the quick
 * tasks, one to a table; another runs the long ones, so that small files never wait for large ones.
 * While a table is far behind, more threads do, and the CPU budget is lifted. Thread-safe.
 */
public final class Maintainer implements AutoCloseable {
  /** Partitions are hashed into this many shards, which the runner assigns to processes. */
  public static final int SHARDS = 16;

  /** Quick tasks mostly wait for the catalog and the store. */
  private static final int QUICK_THREADS = Parallel.IO_THREADS / 4;

  private static final long TICK_MILLIS = 200;
  private static final long STOP_MILLIS = 10_000;

  /** A shard that hears of no commit for this long, while others do, is in another process. */
  private static final Duration SHARD_TIMEOUT = Duration.ofMinutes(5);

  private final MaintenanceContext context;
  private final Map<String, TableSchedule> schedules = new ConcurrentHashMap<>();
  private final Map<Integer, Instant> shards = new ConcurrentHashMap<>();
  private final ExecutorService threads =
      ThreadPools.newFixedThreadPool("calve-maintain", QUICK_THREADS + Parallel.CPU_THREADS);
  private boolean hasExtraThreads;
  private volatile boolean stopped;
  private volatile boolean isFarBehind;
  private int started;

  private enum Role {
    QUICK,
    LONG,
    /** Runs long tasks, but only while a table is far behind. */
    EXTRA
  }

  /** {@code debtors} are the tables whose metadata may name files that are owed to others. */
  public Maintainer(
      Supplier<Catalog> catalog, MaintenanceSettings settings, List<String> debtors, Clock clock) {
    CpuBudget budget = new CpuBudget(settings.cores(), () -> stopped, () -> isFarBehind);
    this.context =
        new MaintenanceContext(catalog, settings, debtors, clock, budget, new MaintenanceTotals());
  }

  private static IntPredicate inShards(Set<Integer> shards) {
    return hash -> shards.contains(shardOf(hash, SHARDS));
  }

  public static int shardOf(int hash, int shards) {
    return Math.floorMod(MurmurHash3.hash32(hash), shards);
  }

  public MaintenanceTotals totals() {
    return context.totals();
  }

  /** Notes that this process has a shard, and which tables a commit has changed. It never waits. */
  public void noteCommit(int shard, Collection<String> tables, Collection<String> changed) {
    Instant now = context.clock().instant();
    shards.put(shard, now);
    shards
        .values()
        .removeIf(
            last -> last.plus(SHARD_TIMEOUT).plus(context.settings().quietAfter()).isBefore(now));
    tables.forEach(
        table -> schedules.computeIfAbsent(table, name -> new TableSchedule(context, name)));
    changed.stream().map(schedules::get).filter(Objects::nonNull).forEach(TableSchedule::changed);
    synchronized (threads) {
      for (;
          !stopped && started <= Math.min(QUICK_THREADS, Math.max(1, tables.size()));
          started++) {
        Role role = started == 0 ? Role.LONG : Role.QUICK;
        threads.execute(() -> work(role));
      }
      if (!stopped && isFarBehind && !hasExtraThreads) {
        hasExtraThreads = true;
        IntStream.range(1, Parallel.CPU_THREADS)
            .forEach(any -> threads.execute(() -> work(Role.EXTRA)));
      }
    }
  }

  /** At the end of the input: stops the background work, and does all that these shards need. */
  public void finish(Set<Integer> own, Collection<String> tables, BooleanSupplier interrupted) {
    stop();
    boolean isOn = context.settings().mode() != Maintenance.OFF;
    try (FullPass pass = FullPass.ending(context, interrupted)) {
      for (String table : tables) {

        if (inShards(own).test(table.hashCode())) {
          pass.trim(table);
        }
        if (isOn) {
          pass.compact(table, inShards(own));
        }
        if (inShards(own).test(table.hashCode())) {
          pass.changeTypes(table);
          if (isOn) {
            pass.tidy(table);
          }
        }
      }
    } catch (CancellationException askedToStop) {
      // The next run goes on from the table's metadata.
    }
  }

  @Override
  public void close() {
    stop();
    context.budget().close();
  }

  private void stop() {
    synchronized (threads) {
      stopped = true;
    }
    threads.shutdown();
    try {
      // A commit that is under way gets time to end, and is then cut short like any crash.
      if (!threads.awaitTermination(STOP_MILLIS, TimeUnit.MILLISECONDS)) {
        threads.shutdownNow();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void work(Role role) {
    boolean isLong = role != Role.QUICK;
    context.budget().countThisThread(role == Role.LONG);
    try {
      while (true) {
        context.budget().pace();
        if (!isLong) {
          IntPredicate own = inShards(Set.copyOf(shards.keySet()));
          for (TableSchedule schedule : schedules.values()) {
            if (schedule.planIfDue(own)) {
              isFarBehind =
                  context.totals().health().values().stream().anyMatch(TableHealth::isFarBehind);
            }
            context.budget().pace();
          }
        }
        schedules.values().stream()
            .filter(any -> role != Role.EXTRA || isFarBehind)
            .flatMap(
                schedule -> schedule.peek(isLong).map(task -> Map.entry(schedule, task)).stream())
            .max(Comparator.comparingDouble(each -> each.getValue().urgency()))
            .ifPresentOrElse(
                worst -> worst.getKey().run(worst.getValue()),
                () -> LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(TICK_MILLIS)));
      }
    } catch (CancellationException ended) {
      // The files of an unfinished task are left as orphans.
    }
  }
}
