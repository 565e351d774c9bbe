package dev.calve.internal.table;

import dev.calve.internal.config.Causes;
import dev.calve.internal.config.FailureKind;
import dev.calve.internal.config.Parallel;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.config.Retry;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.io.InputFile;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets a slow commit land on a table that jobs commit to all the time: a small file asks them to
 * wait. It is only a courtesy. Nothing is wrong if it is ignored, lost or left behind.
 */
public final class CommitPriority implements Retry.Listener {
  private static final Logger LOG = LoggerFactory.getLogger(CommitPriority.class);
  private static final String FILE = "calve-turn";
  private static final long LONGEST_MILLIS = 120_000;
  private static final long POLL_MILLIS = 20;

  /** On an object store, each poll costs two requests. */
  private static final long LONGEST_POLL_MILLIS = 250;

  private static final int MOST_TRIES = 20;
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final ThreadLocal<Boolean> HOLDS = ThreadLocal.withInitial(() -> false);

  private final TableHandle handle;
  private final Consumer<RuntimeException> onSetback;
  private @Nullable PinnedTable held;
  private int lost;
  private long tryBegan;
  private long longestTry;

  private CommitPriority(TableHandle handle, Consumer<RuntimeException> onSetback) {
    this.handle = handle;
    this.onSetback = onSetback;
  }

  /**
   * Runs an attempt to commit to a table in {@link Retry}'s loop, and asks for priority after two
   * lost races.
   *
   * @param onSetback hears of each failure, and of every 20th lost race. It may end the loop by
   *     throwing.
   */
  public static <T> T commit(
      String action,
      Duration patience,
      TableHandle handle,
      Consumer<RuntimeException> onSetback,
      Supplier<T> attempt) {
    CommitPriority priority = new CommitPriority(handle, onSetback);
    try {
      return Retry.run(action, patience, priority, () -> priority.attempt(attempt));
    } finally {
      priority.release();
    }
  }

  /** For work that can be put off. It is refused if it keeps losing. */
  public static <T> T insist(String action, TableHandle handle, Function<PinnedTable, T> attempt) {
    Consumer<RuntimeException> refuse =
        error -> {
          if (FailureKind.LOST_RACE.isIn(error)) {
            throw new RefusedException(
                "Cannot " + action + ": other writers keep committing first.", error);
          }
        };
    return commit(action, PATIENCE, handle, refuse, () -> attempt.apply(handle.load()));
  }

  /** For a part of a larger attempt, whose caller waits out outages. It repeats only lost races. */
  public static <T> T outrun(TableHandle handle, Supplier<T> attempt) {
    Consumer<RuntimeException> giveUp =
        error -> {
          throw error;
        };
    return commit("commit to " + handle.name(), PATIENCE, handle, giveUp, attempt);
  }

  @Override
  public void lostRace(RuntimeException error, int times) {
    longestTry = Math.max(longestTry, System.currentTimeMillis() - tryBegan);
    if (++lost % MOST_TRIES == 0) {
      failed(error);
      Retry.Listener.super.lostRace(error, lost / MOST_TRIES);
    }
  }

  @Override
  public void failed(RuntimeException error) {
    release();
    onSetback.accept(error);
  }

  /** Like {@link #await} when the result is run, but it has looked meanwhile. */
  static Runnable lookAhead(PinnedTable table) {
    if (HOLDS.get()) {
      return () -> {};
    }
    Future<Long> until = Parallel.start(() -> askedUntil(table));
    return () -> {
      if (Parallel.await(until) > System.currentTimeMillis()) {
        await(table);
      }
    };
  }

  /** Waits while someone else has asked for priority. */
  static void await(PinnedTable table) {
    long latest = System.currentTimeMillis() + LONGEST_MILLIS;
    long pause = POLL_MILLIS;
    while (!HOLDS.get() && !Thread.currentThread().isInterrupted()) {
      long until = askedUntil(table);
      // A time so far ahead comes from a wrong clock.
      if (until > latest + LONGEST_MILLIS
          || System.currentTimeMillis() >= Math.min(until, latest)) {
        return;
      }
      LockSupport.parkNanos(pause * 1_000_000);
      pause = Math.min(LONGEST_POLL_MILLIS, pause + POLL_MILLIS);
    }
  }

  private <T> T attempt(Supplier<T> attempt) {
    // Priority lasts for two tries, as a commit that is under way can spoil the first. If that is
    // not enough, the other writer is not Calve, and jobs must not wait for ever.
    // It is asked for once, since a job that reads the file while it is rewritten would not wait.
    if (lost % 4 < 2) {
      release();
    } else if (held == null) {
      take();
    }
    tryBegan = System.currentTimeMillis();
    return attempt.get();
  }

  private void take() {
    PinnedTable table = handle.find().orElse(null);
    if (table == null) {
      return;
    }
    await(table);
    long until = System.currentTimeMillis() + Math.min(LONGEST_MILLIS, 4_000 + 6 * longestTry);
    held = table;
    HOLDS.set(true);
    try {
      write(table, until);
    } catch (RuntimeException e) {
      LOG.info("Cannot ask for priority on {}: {}", table.name(), Causes.describe(e));
    }
  }

  private void release() {
    PinnedTable table = held;
    held = null;
    try {
      if (table != null) {
        HOLDS.remove();
        if (Stores.isS3Tables(table.table())) {
          // Nothing can be deleted there.
          write(table, 0);
        } else {
          table.table().io().deleteFile(location(table));
        }
      }
    } catch (RuntimeException e) {
      LOG.info("Cannot give up priority on {}: {}", handle.name(), Causes.describe(e));
    }
  }

  private static void write(PinnedTable table, long until) {
    Stores.write(
        table.table(), location(table), ByteBuffer.allocate(Long.BYTES).putLong(until).array());
  }

  private static long askedUntil(PinnedTable table) {
    try {
      InputFile file = table.table().io().newInputFile(location(table));
      if (!file.exists()) {
        return 0;
      }
      try (InputStream in = file.newStream()) {
        return ByteBuffer.wrap(in.readNBytes(Long.BYTES)).getLong();
      }
    } catch (IOException | RuntimeException goneOrHalfWritten) {
      return 0;
    }
  }

  private static String location(PinnedTable table) {
    return table.metadataFileLocation(FILE);
  }
}
