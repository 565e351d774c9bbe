package dev.calve.internal.config;

import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Calve's one loop for outages and lost races. Each attempt loads, judges and commits afresh. */
public final class Retry {
  private static final Logger LOG = LoggerFactory.getLogger(Retry.class);

  /** How long a running job waits out an outage. */
  public static final Duration OUTAGE = Duration.ofHours(1);

  /** How long the launcher waits, since a user is watching. */
  public static final Duration LAUNCH = Duration.ofSeconds(3);

  private static final Duration DROPPED_TABLE = Duration.ofMinutes(1);
  private static final long LONGEST_PAUSE_MILLIS = 5_000;
  private static final int LEAST_ATTEMPTS = 6;
  private static final int MOST_RACES = 1_000;

  /** Hears of each attempt that fails. It may end the loop by throwing. */
  public interface Listener {
    /** Another commit came first, for the {@code times}th time. By default it backs off. */
    default void lostRace(RuntimeException error, int times) {
      pause(times / 2);
    }

    default void failed(RuntimeException error) {}
  }

  private Retry() {}

  /** Runs the attempt until it returns. {@code action} completes the words "Cannot ...". */
  public static <T> T run(String action, Duration patience, Supplier<T> attempt) {
    return run(action, patience, new Listener() {}, attempt);
  }

  public static <T> T run(
      String action, Duration patience, Listener listener, Supplier<T> attempt) {
    long start = System.nanoTime();
    int races = 0;
    for (int failures = 0; ; ) {
      try {
        return attempt.get();
      } catch (RuntimeException e) {
        Pulse.beat();
        boolean isFinal = FailureKind.isFinal(e) || Thread.currentThread().isInterrupted();
        if (!isFinal && FailureKind.LOST_RACE.isIn(e) && ++races < MOST_RACES) {
          listener.lostRace(e, races);
          continue;
        }
        listener.failed(e);
        if (isFinal) {
          throw e;
        }
        if (++failures >= LEAST_ATTEMPTS) {
          giveUpIfDue(action, e, Duration.ofNanos(System.nanoTime() - start), patience);
        }
        if (!patience.equals(LAUNCH) && failures % 16 == 8) {
          LOG.warn("Cannot {} yet, and will keep trying: {}", action, Causes.describe(e));
        }
        pause(failures - 1);
      }
    }
  }

  private static void giveUpIfDue(
      String action, RuntimeException error, Duration waited, Duration patience) {
    // A short wait lets a user drop a table and create it again under a running job.
    if (error instanceof NoSuchTableException && waited.compareTo(DROPPED_TABLE) > 0) {
      throw new RefusedException(
          "Cannot "
              + action
              + ": the table was dropped. Start the job again to create and fill it.",
          error);
    }
    if (FailureKind.BAD_REQUEST.isIn(error)
        || FailureKind.BUG.isIn(error)
        || waited.compareTo(patience) > 0) {
      throw new GaveUpException("Cannot " + action + ": " + Causes.describe(error), error);
    }
  }

  private static void pause(int doublings) {
    long most = Math.min(LONGEST_PAUSE_MILLIS, 4L << Math.min(doublings, 12));
    try {
      Thread.sleep(ThreadLocalRandom.current().nextLong(most / 2, most));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Interrupted while waiting for the catalog");
    }
  }
}
