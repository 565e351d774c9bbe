package dev.calve.internal.format.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.calve.internal.format.binary.DatabaseTimes;
import dev.calve.internal.format.binary.Micros;
import dev.calve.internal.schema.convert.Slot;
import java.math.BigInteger;
import java.time.Duration;
import java.time.LocalDate;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.iceberg.types.Type.TypeID;
import org.jspecify.annotations.Nullable;

/** Puts Debezium's dates, times and durations into slots. */
final class TemporalValues {
  private static final long NANOS_PER_SECOND = 1_000_000_000;

  // The JDBC driver's marks for infinity.
  private static final long PLUS_INFINITY = 9_223_372_036_825_200_000L;
  private static final long MINUS_INFINITY = -9_223_372_036_832_400_000L;

  // As dates they overflow: one way in the log, and another in a snapshot, where the day also
  // depends on the connector's time zone.
  private static final Set<Long> PLUS_INFINITE_DAYS =
      Set.of(-2_147_472_692L, -622_191_235L, -622_191_234L, -622_191_233L);
  private static final Set<Long> MINUS_INFINITE_DAYS =
      Set.of(-2_147_472_691L, -625_821_273L, -625_821_272L, -625_821_271L);
  private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
  private static final Pattern PLUS_INFINITE_TEXT =
      Pattern.compile("infinity|\\+294247-01-10T.*|-5877611-06-21Z|\\+292278994-08-.*");
  private static final Pattern MINUS_INFINITE_TEXT =
      Pattern.compile("-infinity|-290308-12-21T.*|-5877611-06-22Z|\\+292269055-12-.*");

  // A duration is a number, whose unit its column's doc keeps. So two units never mix in one.
  private static final String MICROSECONDS = "Microseconds";
  private static final String NANOSECONDS = "Nanoseconds";

  private TemporalValues() {}

  /** The doc of a new column, if it holds durations or a list of them. */
  static @Nullable String durationUnit(ConnectType type) {
    return switch (type.logical) {
      case DURATION_MICROS -> MICROSECONDS;
      case DURATION_NANOS -> NANOSECONDS;
      default -> type.kind == ConnectType.Kind.ARRAY ? durationUnit(type.parts.get(0)) : null;
    };
  }

  /** A column whose doc names no unit takes the number as it is sent. */
  static void putDuration(Logical logical, long units, @Nullable String doc, Slot slot) {
    if (logical == Logical.DURATION_NANOS && MICROSECONDS.equals(doc)) {
      slot.putLong(units / 1_000);
    } else if (logical == Logical.DURATION_MICROS && NANOSECONDS.equals(doc)) {
      slot.put(BigInteger.valueOf(units).multiply(BigInteger.valueOf(1_000)));
    } else {
      slot.putLong(units);
    }
  }

  static void putNumber(Logical logical, long units, Slot slot) {
    TypeID column = slot.type().typeId();
    if (column == TypeID.LONG || column == TypeID.INTEGER) {
      slot.putLong(units);
      return;
    }
    switch (logical) {
      case DATE -> {
        if (units < FIRST_DAY
            && (PLUS_INFINITE_DAYS.contains(units) || MINUS_INFINITE_DAYS.contains(units))) {
          putInfinity(logical, PLUS_INFINITE_DAYS.contains(units), slot);
        } else {
          slot.putDate((int) Math.max(Integer.MIN_VALUE, Math.min(Integer.MAX_VALUE, units)));
        }
      }
      case TIME_MILLIS, TIME_MICROS, TIME_NANOS -> putTime(units, logical.perSecond, slot);
      default -> {
        // What would overflow becomes an infinity, which some modes send unscaled.
        long micros = Micros.of(units, logical.perSecond);
        if (micros >= PLUS_INFINITY || micros <= MINUS_INFINITY) {
          putInfinity(logical, micros > 0, slot);
        } else {
          slot.putTimestamp(micros, false);
        }
      }
    }
  }

  static void putText(Logical logical, byte[] utf8, int start, int end, Slot slot) {
    if (slot.type().typeId() == TypeID.STRING || start == end) {
      slot.putText(utf8, start, end);
    } else if (logical == Logical.TIME_TEXT && utf8[end - 1] != 'Z') {
      putOffsetTime(new String(utf8, start, end - start, UTF_8), slot);
    } else if (utf8[start] < '0' || utf8[start] > '9') {
      String text = new String(utf8, start, end - start, UTF_8);
      boolean isLast = PLUS_INFINITE_TEXT.matcher(text).matches();
      if (!isLast && !MINUS_INFINITE_TEXT.matcher(text).matches()) {
        throw slot.wrongType("text that is not a time in the years 1 to 9999");
      }
      putInfinity(logical, isLast, slot);
    } else {
      boolean isPart = logical == Logical.DATE_TEXT || logical == Logical.TIME_TEXT;
      slot.putText(utf8, start, isPart && utf8[end - 1] == 'Z' ? end - 1 : end);
    }
  }

  private static void putInfinity(Logical logical, boolean isLast, Slot slot) {
    if (logical == Logical.DATE || logical == Logical.DATE_TEXT) {
      DatabaseTimes.putInfiniteDate(isLast, slot);
    } else {
      DatabaseTimes.putInfiniteTime(isLast, logical == Logical.INSTANT_TEXT, slot);
    }
  }

  private static void putTime(long units, long perSecond, Slot slot) {
    Duration span =
        Duration.ofSeconds(
            Math.floorDiv(units, perSecond),
            Math.floorMod(units, perSecond) * (NANOS_PER_SECOND / perSecond));
    DatabaseTimes.putTime(span, slot);
  }

  private static void putOffsetTime(String text, Slot slot) {
    try {
      slot.put(OffsetTime.parse(text).withOffsetSameInstant(ZoneOffset.UTC).toLocalTime());
    } catch (DateTimeParseException e) {
      throw slot.wrongType("text that is not a time such as 13:45:00Z");
    }
  }
}
