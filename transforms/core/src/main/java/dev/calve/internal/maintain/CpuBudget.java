package dev.calve.internal.maintain;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Limits the CPU time that some threads take together, by making them pause. Thread-safe. */
final class CpuBudget implements AutoCloseable {
  /** Unused time is saved up for this long, so that small tasks run at full speed. */
  private static final long SAVED_NANOS = TimeUnit.SECONDS.toNanos(4);

  /** How far the other threads may overdraw the budget. The low-priority thread waits meanwhile. */
  private static final long CREDIT_NANOS = TimeUnit.SECONDS.toNanos(8);

  /** The part of the budget that the low-priority thread gets even if the others would take all. */
  private static final double LOW_PRIORITY_SHARE = 1 / 3.0;

  /**
   * Threads that read and write manifests. They mostly wait for the store, so cores do not limit
   * them.
   */
  private static final int READERS = 8;

  private static final long PAUSE_MILLIS = 50;
  private static final int ROWS_BETWEEN_CHECKS = 2048;

  private final double cores;
  private final BooleanSupplier stopped;
  private final BooleanSupplier isLifted;
  private final List<Thread> threads = new CopyOnWriteArrayList<>();

  /** Reads and writes manifests for Iceberg, whose own threads would not be counted. */
  final ExecutorService reader =
      Executors.newFixedThreadPool(
          READERS,
          work -> {
            Thread thread = new Thread(work, "calve-maintain-reader");
            thread.setDaemon(true);
            threads.add(thread);
            return thread;
          });

  private final Account all = new Account();
  private final Account ofLowPriority = new Account();
  private volatile @Nullable Thread lowPriority;

  private static final class Account {
    private long spent;
    private long paidUntil = System.nanoTime() - SAVED_NANOS;

    /** The nanoseconds until the budget covers the CPU time that the threads have used. */
    synchronized long overdraft(List<Thread> threads, double cores) {
      ThreadMXBean cpu = ManagementFactory.getThreadMXBean();
      long total =
          threads.stream()
              .mapToLong(thread -> Math.max(0, cpu.getThreadCpuTime(thread.getId())))
              .sum();
      long now = System.nanoTime();
      paidUntil =
          Math.max(paidUntil, now - SAVED_NANOS) + (long) (Math.max(0, total - spent) / cores);
      spent = total;
      return paidUntil - now;
    }

    synchronized void forgive(List<Thread> threads) {
      overdraft(threads, Double.POSITIVE_INFINITY);
      paidUntil = Math.min(paidUntil, System.nanoTime());
    }
  }

  /** Time that is used while it {@code isLifted} does not count. */
  CpuBudget(double cores, BooleanSupplier stopped, BooleanSupplier isLifted) {
    this.isLifted = isLifted;
    this.cores = cores;
    this.stopped = stopped;
  }

  static CpuBudget unlimited(BooleanSupplier stopped) {
    return new CpuBudget(Double.POSITIVE_INFINITY, stopped, () -> false);
  }

  /** Counts the caller's CPU time from now on. At most one thread may have low priority. */
  void countThisThread(boolean hasLowPriority) {
    threads.add(Thread.currentThread());
    if (hasLowPriority) {
      lowPriority = Thread.currentThread();
    }
  }

  /** Pauses until the budget covers the time used. Never call it while a commit is being made. */
  void pace() {
    checkStopped();
    for (long nanos = overdraft(); nanos > 0; nanos = overdraft()) {
      LockSupport.parkNanos(Math.min(nanos, TimeUnit.MILLISECONDS.toNanos(PAUSE_MILLIS)));
      checkStopped();
    }
  }

  void checkStopped() {
    if (stopped.getAsBoolean() || Thread.currentThread().isInterrupted()) {
      throw new CancellationException("Stopped");
    }
  }

  /** A {@link #pace} for one thread's rows, which are too many to read the clock for each. */
  Runnable perRow() {
    int[] rows = {0};
    return () -> {
      if (++rows[0] % ROWS_BETWEEN_CHECKS == 0) {
        pace();
      }
    };
  }

  @Override
  public void close() {
    reader.shutdownNow();
  }

  private long overdraft() {
    if (Double.isInfinite(cores)) {
      return 0;
    }
    if (isLifted.getAsBoolean()) {
      all.forgive(threads);
      ofLowPriority.forgive(Stream.ofNullable(lowPriority).toList());
      return 0;
    }
    long overdraft = all.overdraft(threads, cores);
    Thread current = Thread.currentThread();
    if (!current.equals(lowPriority)) {
      return overdraft - CREDIT_NANOS;
    }
    return Math.min(
        overdraft,
        Math.max(
            overdraft - 2 * CREDIT_NANOS,
            ofLowPriority.overdraft(List.of(current), cores * LOW_PRIORITY_SHARE)));
  }
}
