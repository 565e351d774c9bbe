package dev.calve.internal.schema;

import dev.calve.internal.convert.Numeral;
import dev.calve.internal.convert.Slot;
import dev.calve.internal.convert.TimeText;
import java.math.BigDecimal;
import java.util.EnumSet;
import java.util.Set;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.TimestampType;

/** A kind of value that inference has met in a field. */
public enum Seen {
  BOOLEAN,
  WHOLE,
  WIDE_WHOLE,
  FRACTION,
  DATE,
  /** A date such as 03/04/2025, when nothing says whether the day or the month comes first. */
  AMBIGUOUS_DATE,
  TIMESTAMP,
  TIMESTAMPTZ,
  TEXT,
  OBJECT,
  ARRAY;

  /** The kind of a number that has just been scanned. */
  public static Seen of(Numeral number) {
    if (!number.isPlain()) {
      return FRACTION;
    }
    BigDecimal exact = number.exact();
    if (exact == null || exact.precision() > Slot.DECIMAL_DIGITS) {
      return TEXT;
    }
    return exact.toBigInteger().bitLength() < Long.SIZE ? WHOLE : WIDE_WHOLE;
  }

  /** The kind of a date or time that has just been parsed. */
  public static Seen of(TimeText time) {
    return time.hasOffset() ? TIMESTAMPTZ : time.hasTime() ? TIMESTAMP : DATE;
  }

  /** The primitive type that holds all of these. */
  static Type typeOf(Set<Seen> seen) {
    if (EnumSet.of(BOOLEAN).containsAll(seen)) {
      return Types.BooleanType.get();
    }
    if (EnumSet.range(WHOLE, FRACTION).containsAll(seen)) {
      return seen.contains(FRACTION)
          ? Types.DoubleType.get()
          : seen.contains(WIDE_WHOLE)
              ? DecimalType.of(Slot.DECIMAL_DIGITS, 0)
              : Types.LongType.get();
    }
    if (EnumSet.range(DATE, TIMESTAMPTZ).containsAll(seen)) {
      return seen.contains(TIMESTAMPTZ)
          ? TimestampType.withZone()
          : seen.contains(TIMESTAMP) ? TimestampType.withoutZone() : Types.DateType.get();
    }
    return Types.StringType.get();
  }
}
