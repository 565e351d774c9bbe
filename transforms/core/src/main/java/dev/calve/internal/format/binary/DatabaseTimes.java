package dev.calve.internal.format.binary;

import dev.calve.internal.schema.convert.Slot;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.util.DateTimeUtil;

/** What databases' dates and times need beyond a slot's own conversions. */
public final class DatabaseTimes {
  private static final LocalDateTime FIRST = LocalDate.of(1, 1, 1).atStartOfDay();
  private static final LocalDateTime LAST = LocalDate.of(9999, 12, 31).atTime(LocalTime.MAX);

  private DatabaseTimes() {}

  /**
   * PostgreSQL's infinities, which Iceberg lacks, become the first and last values that a column
   * takes.
   */
  public static void putInfiniteDate(boolean isLast, Slot slot) {
    slot.putDate((int) (isLast ? LAST : FIRST).toLocalDate().toEpochDay());
  }

  public static void putInfiniteTime(boolean isLast, boolean zoned, Slot slot) {
    slot.putTimestamp(DateTimeUtil.microsFromTimestamp(isLast ? LAST : FIRST), zoned);
  }

  /** MySQL's times are also spans of up to 838 hours, and PostgreSQL's include 24:00. */
  public static void putTime(Duration span, Slot slot) {
    if (!span.isNegative() && span.toDays() == 0) {
      slot.put(LocalTime.ofNanoOfDay(span.toNanos()));
    } else if (slot.type().typeId() == TypeID.STRING) {
      slot.put(span);
    } else {
      throw slot.wrongType("a time that is not within a day");
    }
  }
}
