package dev.calve.internal.sql;

import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Rewrites the words and operators that the parser would misread. */
final class Keywords {
  /** Matches text, quoted names and comments, in which no word is a keyword. */
  static final String QUOTED = "'[^']*+'|\"[^\"]*+\"|--[^\\n]*+|/\\*.*?\\*/";

  /** The grammar lacks AT TIME ZONE. It gets {@code % this %}, which binds as tightly. */
  static final String ZONE_MARK = "AT$Z";

  /**
   * The grammar takes {@code a + b::INT} for a cast of the sum. It gets {@code a + b[this::INT]},
   * as brackets apply to the last operand alone.
   */
  static final String CAST_MARK = "AS$T";

  private static final String TYPE =
      "(?:\\w++|\"\\w++\")(?:\\s++(?:PRECISION|VARYING)\\b)?+"
          + "(?:\\s*+\\((?:[^()]|\\([^()]*+\\))*+\\))?+"
          + "(?:\\s++WITH(?:OUT|\\s++LOCAL)?+\\s++TIME\\s++ZONE\\b)?+(?:\\s++ARRAY\\b)*+";

  private static final Pattern WORDS =
      Pattern.compile(
          // The types of casts stay as they are too.
          QUOTED
              + "|\\bAS\\s++\\w++\\s*+\\)"
              + ("|(::\\s*+" + TYPE + ")")
              + "|\\)(?=\\s*+REPLACE\\s*+\\()"
              + "|\\bAT(\\s++)TIME(\\s++)ZONE\\b"
              + "|\\b((?:DATE_TRUNC|DATE_PART|DATE_DIFF|IF)(?=\\s*+\\()"
              + "|(?:TIMESTAMP|TIME|DATE|USER)\\b(?!\\s*+(?:['($]|ZONE\\b|WITH)))",
          Pattern.CASE_INSENSITIVE | Pattern.DOTALL | Pattern.UNICODE_CHARACTER_CLASS);

  private Keywords() {}

  /**
   * Marks {@code ::} and AT TIME ZONE, and quotes the functions that the grammar knows with other
   * arguments, and common names of columns that are keywords. The grammar has no REPLACE after
   * EXCLUDE, so that gets a star of its own.
   */
  static String hide(String sql) {
    return hide(sql, UnaryOperator.identity());
  }

  /**
   * The column in the query as it was written, for one in what {@link #hide} made of it. Both count
   * from 1, like the line.
   */
  static int writtenColumn(String sql, int line, int column) {
    String hidden = hide(sql, added -> "\0".repeat(added.length())).lines().toList().get(line - 1);
    return 1
        + (int) hidden.chars().limit(Math.max(0, column - 1)).filter(each -> each != 0).count();
  }

  /** All that makes the query longer goes through {@code add}. */
  private static String hide(String sql, UnaryOperator<String> add) {
    return WORDS.matcher(sql).replaceAll(match -> Matcher.quoteReplacement(hide(match, add)));
  }

  private static String hide(MatchResult match, UnaryOperator<String> add) {
    if (match.group(1) != null) {
      return add.apply("[" + CAST_MARK) + match.group() + add.apply("]");
    } else if (match.group(2) != null) {
      return "% " + match.group(2) + ZONE_MARK + match.group(3) + "%   ";
    } else if (match.group().equals(")")) {
      return ")" + add.apply(",*");
    }
    return match.group(4) == null
        ? match.group()
        : add.apply("\"") + match.group() + add.apply("\"");
  }
}
