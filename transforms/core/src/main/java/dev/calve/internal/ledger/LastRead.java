package dev.calve.internal.ledger;

import org.jspecify.annotations.Nullable;

/**
 * How new the rows are that were last read of a stream. Times are in epoch milliseconds.
 *
 * @param eventTime the newest among its rows; null if none had one
 * @param readAt when its last record was read, by the clock
 */
public record LastRead(@Nullable Long eventTime, long readAt) {

  /**
   * The name under which a stream is kept. All files share one, and so do all epochs, as their
   * number has no limit. Streams whose unread records cannot be counted go with the files: all that
   * is known of either is when it was last read in full.
   */
  public static String key(String stream) {
    return switch (StreamKind.of(stream)) {
      case LOG -> stream;
      case FILE, COPY, TABLE, KINESIS, PULSAR -> StreamKind.FILE.stream("");
      case EPOCH -> StreamKind.EPOCH.stream("");
    };
  }

  public LastRead merge(LastRead other) {
    return new LastRead(later(eventTime, other.eventTime), Math.max(readAt, other.readAt));
  }

  public static @Nullable Long later(@Nullable Long one, @Nullable Long other) {
    return one == null || (other != null && other > one) ? other : one;
  }
}
