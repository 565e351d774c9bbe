package dev.calve.internal.sql;

import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Rewrites the words that the parser would misread as keywords. */
final class Keywords {
  /** Matches text, quoted names and comments, in which no word is a keyword. */
  static final String QUOTED = "'[^']*+'|\"[^\"]*+\"|--[^\\n]*+|/\\*.*?\\*/";

  /** The grammar lacks AT TIME ZONE. It gets {@code % this %}, which binds as tightly. */
  static final String ZONE_MARK = "AT$Z";

  private static final Pattern WORDS =
      Pattern.compile(
          // The types of casts stay as they are too.
          QUOTED
              + "|::\\s*+\\w++|\\bAS\\s++\\w++\\s*+\\)"
              + "|\\bAT(\\s++)TIME(\\s++)ZONE\\b"
              + "|\\b((?:DATE_TRUNC|DATE_PART|DATE_DIFF|IF)(?=\\s*+\\()"
              + "|(?:TIMESTAMP|TIME|DATE|USER)\\b(?!\\s*+(?:['($]|ZONE\\b|WITH)))",
          Pattern.CASE_INSENSITIVE | Pattern.DOTALL | Pattern.UNICODE_CHARACTER_CLASS);

  private Keywords() {}

  /**
   * Quotes the functions that the grammar knows with other arguments, and common names of columns that
   * are keywords. It adds no characters but quotes.
   */
  static String hide(String sql) {
    return WORDS.matcher(sql).replaceAll(match -> Matcher.quoteReplacement(hide(match)));
  }

  /**
   * The column in the query as it was written, for one in what {@link #hide} made of it. Both count
   * from 1, like the line.
   */
  static int writtenColumn(String sql, int line, int column) {
    String written = sql.lines().toList().get(line - 1);
    String hidden = hide(sql).lines().toList().get(line - 1);
    int at = 0;
    for (int i = 0; i < Math.min(column - 1, hidden.length()); i++) {
      boolean isAdded = hidden.charAt(i) == '"' && !written.startsWith("\"", at);
      at += isAdded ? 0 : 1;
    }
    return at + 1;
  }

  private static String hide(MatchResult match) {
    if (match.group(1) != null) {
      return "% " + match.group(1) + ZONE_MARK + match.group(2) + "%   ";
    }
    return match.group(3) == null ? match.group() : '"' + match.group() + '"';
  }
}
