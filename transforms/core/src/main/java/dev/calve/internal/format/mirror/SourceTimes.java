package dev.calve.internal.format.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.calve.internal.column.Values;
import dev.calve.internal.format.binary.DatabaseTimes;
import dev.calve.internal.ledger.mirror.SourceType;
import dev.calve.internal.schema.convert.Slot;
import dev.calve.internal.schema.convert.StringSlot;
import dev.calve.internal.schema.convert.TimeText;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.types.Type.TypeID;
import org.jspecify.annotations.Nullable;

/**
 * Dates, times and intervals as both databases write them in ISO style and in UTC. Not thread-safe.
 */
final class SourceTimes {
  private static final Pattern TIME =
      Pattern.compile("([+-]?)(\\d+):(\\d\\d):(\\d\\d(?:\\.\\d+)?)([+-].*)?");
  private static final Pattern INTERVAL =
      Pattern.compile(
          "(?:(\\S+) years? ?)?(?:(\\S+) mons? ?)?(?:(\\S+) days?"
              + " ?)?(?:([+-]?)(\\d+):(\\d+):(\\S+))?");
  private static final Pattern ZERO_DATE = Pattern.compile("0000-00-00[ 0:.]*");

  private final TimeText parsed = new TimeText();

  void putMoment(SourceType.Kind kind, byte[] data, int start, int end, Slot slot) {
    boolean isDate = kind == SourceType.Kind.DATE;
    boolean zoned = kind == SourceType.Kind.INSTANT;
    if (parsed.parse(data, start, end)) {
      if (isDate) {
        slot.putDate((int) Math.floorDiv(parsed.epochMicros(), Values.MICROS_PER_DAY));
      } else {
        slot.putTimestamp(parsed.epochMicros(), zoned);
      }
      return;
    }
    String text = new String(data, start, end - start, UTF_8);
    if (ZERO_DATE.matcher(text).matches()) {
      slot.putNull();
    } else if (!text.endsWith("infinity") || slot instanceof StringSlot) {
      throw slot.wrongType("a date that is no day of the years 1 to 9999");
    } else if (isDate) {
      DatabaseTimes.putInfiniteDate(text.equals("infinity"), slot);
    } else {
      DatabaseTimes.putInfiniteTime(text.equals("infinity"), zoned, slot);
    }
  }

  /** A time with an offset goes in UTC. A column of whole numbers gets microseconds. */
  static void putTime(String text, Slot slot) {
    Matcher time = TIME.matcher(text);
    if (!time.matches()) {
      throw slot.wrongType("text that is not a time");
    }
    Duration span =
        Duration.ofHours(Long.parseLong(time.group(2)))
            .plusMinutes(Long.parseLong(time.group(3)))
            .plusNanos(new BigDecimal(time.group(4)).movePointRight(9).longValueExact());
    if (time.group(1).equals("-")) {
      span = span.negated();
    } else if (time.group(5) != null && span.toDays() == 0) {
      LocalTime local = LocalTime.ofNanoOfDay(span.toNanos());
      span =
          Duration.ofNanos(
              local.minusSeconds(ZoneOffset.of(time.group(5)).getTotalSeconds()).toNanoOfDay());
    }
    if (slot.type().typeId() == TypeID.LONG) {
      slot.putLong(TimeUnit.MICROSECONDS.convert(span));
    } else {
      DatabaseTimes.putTime(span, slot);
    }
  }

  /** In ISO 8601 with all its parts, each with its own sign. An infinite one stays as it is. */
  static String interval(String text) {
    Matcher parts = INTERVAL.matcher(text);
    if (!parts.matches()) {
      return text;
    }
    String sign = requireNonNullElse(parts.group(4), "");
    return "P%sY%sM%sDT%sH%sM%sS"
        .formatted(
            number("", parts.group(1)),
            number("", parts.group(2)),
            number("", parts.group(3)),
            number(sign, parts.group(5)),
            number(sign, parts.group(6)),
            number(sign, parts.group(7)));
  }

  private static String number(String sign, @Nullable String digits) {
    return digits == null
        ? "0"
        : new BigDecimal(sign + digits).stripTrailingZeros().toPlainString();
  }
}
