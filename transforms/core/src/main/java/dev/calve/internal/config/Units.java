package dev.calve.internal.config;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations such as {@code 30s} and sizes such as {@code 256MB}. */
public final class Units {
  private static final Pattern AMOUNT = Pattern.compile("(\\d{1,18}(?:\\.\\d{1,9})?) ?([a-z]*)");
  private static final Map<String, Long> MILLIS =
      Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);
  private static final Map<String, Long> BYTES =
      Map.of("", 1L, "b", 1L, "kb", 1L << 10, "mb", 1L << 20, "gb", 1L << 30);

  private Units() {}

  public static Duration duration(String option, String text) {
    return Duration.ofMillis(
        parse(option, text, MILLIS, "a duration above zero, such as 500ms, 30s, 10m, 2h or 3d"));
  }

  public static long size(String option, String text) {
    return parse(option, text, BYTES, "a size above zero, such as 512KB, 256MB or 1GB");
  }

  /** A share of the whole, such as {@code 0.9} or {@code 90%}. */
  public static double share(String option, String text) {
    if (!text.matches("(\\d{1,3}(\\.\\d{1,9})?|\\.\\d{1,9})%?")) {
      throw new BadOptionException(
          "Cannot use --" + option + "=" + text + ": expected a share, such as 0.9 or 90%.");
    }
    return Double.parseDouble(text.replace("%", "e-2"));
  }

  /** The duration in the largest unit that it fills twice, rounded down. */
  public static String format(Duration duration) {
    long millis = duration.toMillis();
    for (String unit : List.of("d", "h", "m", "s")) {
      long each = requireNonNull(MILLIS.get(unit));
      if (millis >= 2 * each || millis == each) {
        return millis / each + unit;
      }
    }
    return millis + "ms";
  }

  private static long parse(String option, String text, Map<String, Long> units, String expected) {
    Matcher match = AMOUNT.matcher(text.strip().toLowerCase(Locale.ROOT).replace("ib", "b"));
    Long unit = match.matches() ? units.get(match.group(2)) : null;
    BigInteger value =
        unit == null
            ? BigInteger.ZERO
            : new BigDecimal(match.group(1)).multiply(new BigDecimal(unit)).toBigInteger();
    if (value.signum() == 0 || value.bitLength() >= Long.SIZE) {
      throw new BadOptionException(
          "Cannot use --" + option + "=" + text + ": expected " + expected + ".");
    }
    return value.longValue();
  }
}
