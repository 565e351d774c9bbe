package dev.calve.internal.config;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The last sign of life of the job in this process, for the liveness check. Commits would not do as
 * signs: a job makes none on a quiet source, in an outage or while it builds a large index.
 */
public final class Pulse {
  private static final AtomicInteger COMMITS = new AtomicInteger();
  private static volatile long last = System.nanoTime();

  private Pulse() {}

  /**
   * A checkpoint has begun, rows of a file have been read, or an attempt in an outage has ended.
   */
  public static void beat() {
    last = System.nanoTime();
  }

  /** For a reader that cannot see checkpoints, and would go on polling beside a stuck commit. */
  public static void beatUnlessCommitting() {
    if (COMMITS.get() == 0) {
      beat();
    }
  }

  public static void commitBegan() {
    COMMITS.incrementAndGet();
  }

  public static void commitEnded() {
    COMMITS.decrementAndGet();
    beat();
  }

  public static Duration silence() {
    return Duration.ofNanos(System.nanoTime() - last);
  }
}
