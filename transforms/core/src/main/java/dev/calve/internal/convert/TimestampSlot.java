package dev.calve.internal.convert;

import dev.calve.internal.batch.LongColumn;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import org.apache.iceberg.types.Types.TimestampType;

/** A timestamp with or without a zone, in microseconds. */
final class TimestampSlot extends ColumnSlot<LongColumn> {
  private static final String OUT_OF_RANGE = "a time outside the years 1 to 9999";

  private final boolean zoned = ((TimestampType) place.field().type()).shouldAdjustToUTC();

  TimestampSlot(Place place, LongColumn column, Conversion conversion) {
    super(place, column, conversion);
  }

  @Override
  public void putText(byte[] utf8, int start, int end) {
    TimeText time = conversion.time;
    if (!time.parse(utf8, start, end, conversion.dateOrder())) {
      putNumberText(utf8, start, end, "text that is not a time such as 2025-01-31T13:45:00Z");
      return;
    }
    time.requireOrder(conversion.dateOrder(), place);
    if (!zoned && time.offsetSeconds() != 0) {
      throw place.misfit("a time with an offset", "timestamptz");
    }
    putMicros(time.epochMicros());
  }

  @Override
  public void putNumber(Numeral number) {
    if (number.isSmallWhole()) {
      long value = number.smallValue();
      int shift = shiftToMicros(Math.abs((double) value));
      long factor = shift == 6 ? 1_000_000 : shift == 3 ? 1_000 : 1;
      if (shift >= 0 && Math.abs(value) > TimeText.LIMIT_MICROS / factor) {
        throw misfit(OUT_OF_RANGE);
      }
      putMicros(shift < 0 ? Math.floorDiv(value, 1_000) : value * factor);
      return;
    }
    BigDecimal exact = number.exact();
    BigInteger micros =
        exact == null
            ? null
            : exact
                .movePointRight(shiftToMicros(exact.abs().doubleValue()))
                .setScale(0, RoundingMode.FLOOR)
                .toBigInteger();
    if (micros == null || micros.bitLength() >= Long.SIZE) {
      throw misfit(OUT_OF_RANGE);
    }
    putMicros(micros.longValue());
  }

  @Override
  public void putTimestamp(long micros, boolean ofInstant) {
    putMicros(micros);
  }

  static boolean holds(long micros) {
    return micros >= TimeText.FIRST_MICROS && micros < TimeText.LIMIT_MICROS;
  }

  /** By how many places the decimal point moves. */
  private int shiftToMicros(double size) {
    return switch (conversion.epochUnit) {
      case S -> 6;
      case MS -> 3;
      case US -> 0;
      case NS -> -3;
      case AUTO -> size < 1e11 ? 6 : size < 1e14 ? 3 : size < 1e17 ? 0 : -3;
    };
  }

  private void putMicros(long micros) {
    if (!holds(micros)) {
      throw misfit(OUT_OF_RANGE);
    }
    column.add(micros);
  }
}
