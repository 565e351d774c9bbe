package dev.calve.internal.schema.convert;

import dev.calve.internal.column.LongColumn;
import dev.calve.internal.column.Values;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.TimestampType;

/** A date, or a time of day. */
final class CalendarSlot extends ColumnSlot<LongColumn> {
  private final boolean isDate = isOf(TypeID.DATE);

  CalendarSlot(FieldPath path, LongColumn column) {
    super(path, column);
  }

  @Override
  public void putText(byte[] utf8, int start, int end) {
    TimeText time = conversion.time;
    if (!isDate) {
      if (!time.parseTimeOfDay(utf8, start, end)) {
        throw wrongType("text that is not a time such as 13:45:00");
      }
      column.add(time.microOfDay());
      return;
    }
    if (!time.parse(utf8, start, end, conversion.dateOrder())) {
      throw wrongType("text that is not a date such as 2025-01-31");
    }
    time.requireOrder(conversion.dateOrder(), path);
    if (time.offsetSeconds() != 0) {
      // Beside times in other zones, nothing says that the dates so far began at midnight in UTC.
      throw path.wrongType("a time of day", TimestampType.withZone());
    } else if (time.microOfDay() != 0) {
      replace(
          time.hasOffset() ? TimestampType.withZone() : TimestampType.withoutZone(),
          "a time of day");
    } else {
      column.add(time.epochDay());
    }
  }

  @Override
  public void putDate(int epochDay) {
    if (!isDate) {
      throw path.wrongType("a date", Types.DateType.get());
    }
    if (epochDay < TimeText.FIRST_MICROS / Values.MICROS_PER_DAY
        || epochDay >= TimeText.LIMIT_MICROS / Values.MICROS_PER_DAY) {
      throw wrongType("a date outside the years 1 to 9999");
    }
    column.add(epochDay);
  }
}
