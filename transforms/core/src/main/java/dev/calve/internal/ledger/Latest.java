package dev.calve.internal.ledger;

import org.jspecify.annotations.Nullable;

/**
 * The last that was read of a stream. Times are in epoch milliseconds.
 *
 * @param eventTime the newest among its rows; null if none had one
 * @param readAt when its last record was read, by the clock
 */
public record Latest(@Nullable Long eventTime, long readAt) {

  /**
   * The name under which a stream is kept. Files share one, and so do epochs, as there is no end to
   * them.
   */
  public static String key(String stream) {
    StreamKind kind = StreamKind.of(stream);
    return kind == StreamKind.LOG ? stream : kind.stream("");
  }

  public Latest merge(Latest other) {
    return new Latest(later(eventTime, other.eventTime), Math.max(readAt, other.readAt));
  }

  public static @Nullable Long later(@Nullable Long one, @Nullable Long other) {
    return one == null || (other != null && other > one) ? other : one;
  }
}
