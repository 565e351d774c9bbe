package dev.calve.internal.maintain;

import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Holds some threads to a share of a core between them. Thread-safe. */
final class Budget implements AutoCloseable {
  /** Time that was not used counts for this long, so that small jobs run at full speed. */
  private static final long SAVED_NANOS = TimeUnit.SECONDS.toNanos(4);

  private static final long NAP_MILLIS = 50;
  private static final int ROWS_BETWEEN_CHECKS = 2048;

  private final double cores;
  private final BooleanSupplier stopped;
  private final List<Thread> threads = new CopyOnWriteArrayList<>();

  /** Reads manifests for Iceberg, whose own threads would not be counted. */
  final ExecutorService reader =
      Executors.newSingleThreadExecutor(work -> newThread("reader", work));

  private long spent;
  private long paidUntil = System.nanoTime() - SAVED_NANOS;

  Budget(double cores, BooleanSupplier stopped) {
    this.cores = cores;
    this.stopped = stopped;
  }

  /** A thread whose CPU time counts. */
  Thread newThread(String name, Runnable work) {
    Thread thread = new Thread(work, "calve-maintain-" + name);
    thread.setDaemon(true);
    threads.add(thread);
    return thread;
  }

  /** Waits until what has been spent is earned. Never call it while a commit is being made. */
  void pace() {
    do {
      checkStopped();
    } while (napIfInDebt());
  }

  void checkStopped() {
    if (stopped.getAsBoolean() || Thread.currentThread().isInterrupted()) {
      throw new CancellationException("Stopped");
    }
  }

  /** The same for one thread's rows, which are too many to look at the clock for each. */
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

  private boolean napIfInDebt() {
    long debt = debt();
    if (debt > 0) {
      java.util.concurrent.locks.LockSupport.parkNanos(
          Math.min(debt, TimeUnit.MILLISECONDS.toNanos(NAP_MILLIS)));
    }
    return debt > 0;
  }

  private synchronized long debt() {
    long total =
        threads.stream()
            .mapToLong(
                thread ->
                    Math.max(
                        0, ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId())))
            .sum();
    long now = System.nanoTime();
    paidUntil =
        Math.max(paidUntil, now - SAVED_NANOS) + (long) (Math.max(0, total - spent) / cores);
    spent = total;
    return paidUntil - now;
  }
}
