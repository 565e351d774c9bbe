package dev.calve.internal.source.files;

import java.io.IOException;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Limits how long one listing may read files to identify them. A runner takes no checkpoint
 * meanwhile, and checking a large folder that has moved can take hours. The hashes so far are kept,
 * and the next listing continues.
 */
final class ProbeBudget {
  private static final long MIN_MILLIS = 10_000;

  /** The time is up. */
  static final class SpentException extends IOException {
    private static final long serialVersionUID = 1L;

    @Override
    public synchronized Throwable fillInStackTrace() {
      return this;
    }
  }

  private final LongSupplier clock;
  private long deadline = Long.MAX_VALUE;
  private @Nullable SourceFile current;

  ProbeBudget(LongSupplier clock) {
    this.clock = clock;
  }

  /** A slow listing earns more time, so that most of it is not spent on listing again. */
  void start(long listingMillis) {
    deadline = clock.getAsLong() + Math.max(MIN_MILLIS, listingMillis);
    current = null;
  }

  void stop() {
    deadline = Long.MAX_VALUE;
    current = null;
  }

  /**
   * Throws if the time is up. A local file that was started is finished, as its hashes would be
   * lost if it grew before the next listing.
   */
  void spend(SourceFile file) throws SpentException {
    boolean continues = current == null || (current == file && file.found().isLocal());
    if (!continues && clock.getAsLong() > deadline) {
      throw new SpentException();
    }
    current = file;
  }
}
