package dev.calve.internal.sql.expression;

import dev.calve.internal.ledger.rejects.Reason;
import dev.calve.internal.schema.convert.BadRecord;
import java.io.Serializable;
import java.time.DayOfWeek;
import java.time.Month;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.format.SignStyle;
import java.time.temporal.ChronoField;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.iceberg.types.Types;

/** A pattern of STRFTIME and STRPTIME. Names are English, whatever the machine's locale. */
public record TimePattern(String source) implements Serializable {
  private static final int MAX_LENGTH = 200;
  private static final String CODES = "YymdjHIpMSgfzaAbB%";
  private static final Pattern TOKEN = Pattern.compile("(?s)%(.?)|[^%]+");

  /** As in POSIX, the two digits 69 are 1969, and 68 are 2068. */
  private static final int FIRST_SHORT_YEAR = 1969;

  public TimePattern {
    String used = codes(source);
    if (source.length() > MAX_LENGTH
        || used.isEmpty()
        || !used.chars().allMatch(code -> CODES.indexOf(code) >= 0)) {
      throw new BadRecord(
          Reason.EXPRESSION,
          "A pattern is like '%Y-%m-%d %H:%M:%S', with at most "
              + MAX_LENGTH
              + " characters. Its codes are"
              + CODES.replaceAll("\\S", " %$0")
              + ".");
    }
  }

  /** Whether it has any of these codes. */
  public boolean has(String wanted) {
    return codes(source).chars().anyMatch(code -> wanted.indexOf(code) >= 0);
  }

  DateTimeFormatter printer() {
    return build(false).toFormatter(Locale.ROOT);
  }

  /** The parts that the pattern lacks are the first of their kind. */
  DateTimeFormatter parser() {
    DateTimeFormatterBuilder builder = build(true);
    if (!has("j")) {
      builder
          .parseDefaulting(ChronoField.MONTH_OF_YEAR, 1)
          .parseDefaulting(ChronoField.DAY_OF_MONTH, 1);
    }
    if (!has("I")) {
      builder.parseDefaulting(ChronoField.HOUR_OF_DAY, 0);
    }
    return builder
        .parseDefaulting(ChronoField.MINUTE_OF_HOUR, 0)
        .parseDefaulting(ChronoField.SECOND_OF_MINUTE, 0)
        .parseDefaulting(ChronoField.OFFSET_SECONDS, 0)
        .toFormatter(Locale.ROOT)
        .withResolverStyle(ResolverStyle.STRICT);
  }

  String name() {
    return new Constant(Types.StringType.get(), source).name();
  }

  /** A percent sign at the end counts as the code of a space, which is none. */
  private static String codes(String source) {
    return TOKEN
        .matcher(source + " ")
        .results()
        .map(token -> token.group(1))
        .filter(Objects::nonNull)
        .collect(Collectors.joining());
  }

  private DateTimeFormatterBuilder build(boolean parses) {
    DateTimeFormatterBuilder to = new DateTimeFormatterBuilder().parseCaseInsensitive();
    for (Matcher token = TOKEN.matcher(source); token.find(); ) {
      String code = token.group(1);
      switch (code == null ? "" : code) {
        case "Y" -> to.appendValue(ChronoField.YEAR, 4);
        case "y" -> to.appendValueReduced(ChronoField.YEAR, 2, 2, FIRST_SHORT_YEAR);
        case "m" -> number(to, ChronoField.MONTH_OF_YEAR, 2, parses);
        case "d" -> number(to, ChronoField.DAY_OF_MONTH, 2, parses);
        case "j" -> number(to, ChronoField.DAY_OF_YEAR, 3, parses);
        case "H" -> number(to, ChronoField.HOUR_OF_DAY, 2, parses);
        case "I" -> number(to, ChronoField.CLOCK_HOUR_OF_AMPM, 2, parses);
        case "M" -> number(to, ChronoField.MINUTE_OF_HOUR, 2, parses);
        case "S" -> number(to, ChronoField.SECOND_OF_MINUTE, 2, parses);
        case "g" -> to.appendFraction(ChronoField.NANO_OF_SECOND, parses ? 1 : 3, 3, false);
        case "f" ->
            to.appendFraction(ChronoField.NANO_OF_SECOND, parses ? 1 : 6, parses ? 9 : 6, false);
        case "p" -> to.appendText(ChronoField.AMPM_OF_DAY, Map.of(0L, "AM", 1L, "PM"));
        case "a", "A" ->
            to.appendText(ChronoField.DAY_OF_WEEK, names(DayOfWeek.values(), code.equals("a")));
        case "b", "B" ->
            to.appendText(ChronoField.MONTH_OF_YEAR, names(Month.values(), code.equals("b")));
        // A lenient parser also takes the minutes, with or without a colon.
        case "z" -> to.parseLenient().appendOffset("+HH", parses ? "Z" : "+00").parseStrict();
        default -> to.appendLiteral(code == null ? token.group() : code);
      }
    }
    return to;
  }

  private static void number(
      DateTimeFormatterBuilder to, ChronoField field, int digits, boolean parses) {
    to.appendValue(field, parses ? 1 : digits, digits, SignStyle.NOT_NEGATIVE);
  }

  private static Map<Long, String> names(Enum<?>[] all, boolean areShort) {
    Map<Long, String> names = new HashMap<>();
    for (Enum<?> each : all) {
      String name = each.name().charAt(0) + each.name().substring(1).toLowerCase(Locale.ROOT);
      names.put(names.size() + 1L, areShort ? name.substring(0, 3) : name);
    }
    return names;
  }
}
