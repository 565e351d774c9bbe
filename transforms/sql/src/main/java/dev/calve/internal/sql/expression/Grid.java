package dev.calve.internal.sql.expression;

import java.io.Serializable;
import java.time.LocalDate;

/**
 * Cuts time into windows of so many microseconds, or else months, from the start of 1970 in UTC.
 *
 * @param offset moves that start, in microseconds
 */
public record Grid(long micros, int months, long offset) implements Serializable {
  private static final int FIRST_YEAR = 1970;

  /** The start of a time's window. */
  long floor(long time) {
    if (months == 0) {
      return time - Math.floorMod(time - offset, micros);
    }
    LocalDate date = Unit.date(time);
    int past = Math.floorMod((date.getYear() - FIRST_YEAR) * 12 + date.getMonthValue() - 1, months);
    return date.withDayOfMonth(1).minusMonths(past).toEpochDay() * Unit.DAY.micros;
  }

  String name() {
    return (months == 0 ? micros + "us" : months + "mo") + (offset == 0 ? "" : "+" + offset);
  }
}
