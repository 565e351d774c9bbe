package dev.calve.internal.sql.expression;

import static java.util.Objects.requireNonNull;

import org.apache.iceberg.types.Type.TypeID;

/**
 * Tells which keys of a GROUP BY are windows of the event time, and when they close. A window is
 * closed once no time that is yet to come can fall into it. In local time that is not simply at its
 * end, as clocks are set back.
 */
public final class EventWindows {
  private EventWindows() {}

  /** Whether a key is the same for all times in one window of {@code time}, and rises with them. */
  public static boolean isWindowOf(Expression key, Expression time) {
    if (key instanceof Window window) {
      return isClockOf(window.operand(), time);
    } else if (key instanceof Shift shift) {
      return shift.amount() instanceof Constant amount
          && amount.value() != null
          && isWindowOf(shift.time(), time);
    } else if (key instanceof AtZone local) {
      return local.fixedRules() != null && isWindowOf(local.time(), time);
    } else if (key instanceof Cast cast) {
      return isDate(cast)
          ? isClockOf(cast.operand(), time) || isWindowOf(cast.operand(), time)
          : isTimestamp(cast) && isWindowOf(cast.operand(), time);
    }
    return isDate(key) && isClockOf(key, time);
  }

  /**
   * The least value that a window's key has for the event times from {@code closed} on. Windows
   * with a lesser key are closed. Of a HOP, it is about the earliest window that a time lies in.
   */
  public static long firstOpen(Expression key, long closed) {
    long micros = least(key, closed);
    return isDate(key) ? Math.floorDiv(micros, Unit.DAY.micros) : micros;
  }

  /** In microseconds, also for a date. */
  private static long least(Expression part, long closed) {
    if (part instanceof Window window) {
      long start = window.grid().floor(least(window.operand(), closed));
      return window instanceof Window.Hop hop
          ? start - (hop.windows() - 1) * hop.grid().micros()
          : start;
    } else if (part instanceof Shift shift) {
      long time = least(shift.time(), closed);
      // Months take a month's last days to one day, and so do not keep the order of their hours.
      return shift.shift(
          shift.inMonths() ? Unit.DAY.grid().floor(time) : time,
          ((Number) requireNonNull(((Constant) shift.amount()).value())).longValue());
    } else if (part instanceof AtZone local) {
      return local.leastFrom(least(local.time(), closed));
    }
    long time = part instanceof Cast cast ? least(cast.operand(), closed) : closed;
    return isDate(part) ? Unit.DAY.grid().floor(time) : time;
  }

  /** Whether an expression is the time itself, in UTC or in a fixed zone. */
  private static boolean isClockOf(Expression clock, Expression time) {
    if (clock instanceof AtZone local) {
      return local.fixedRules() != null && isClockOf(local.time(), time);
    }
    return (clock instanceof Cast cast && isTimestamp(cast))
        ? isClockOf(cast.operand(), time)
        : clock.text().equals(time.text());
  }

  private static boolean isDate(Expression value) {
    return value.type().typeId() == TypeID.DATE;
  }

  private static boolean isTimestamp(Expression value) {
    return value.type().typeId() == TypeID.TIMESTAMP;
  }
}
