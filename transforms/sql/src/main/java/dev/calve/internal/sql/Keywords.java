package dev.calve.internal.sql;

import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Rewrites the words that the parser would misread as keywords. */
final class Keywords {
  private static final Pattern WORDS =
      Pattern.compile(
          // Text, quoted names, comments and the types of casts stay as they are.
          "'[^']*+'|\"[^\"]*+\"|--[^\\n]*+|/\\*.*?\\*/|::\\s*+\\w++|\\bAS\\s++\\w++\\s*+\\)"
              + "|\\b(DATE_TRUNC)(?=\\s*+\\()"
              + "|\\b(TIMESTAMP|TIME|DATE|USER)\\b(?!\\s*+(?:['($]|ZONE\\b|WITH))"
              + "|\\)(?=\\s*+REPLACE\\s*+\\()",
          Pattern.CASE_INSENSITIVE | Pattern.DOTALL | Pattern.UNICODE_CHARACTER_CLASS);

  private Keywords() {}

  /**
   * Renames DATE_TRUNC, whose unit the grammar wants last, and quotes common names of columns that
   * are keywords. The grammar has no REPLACE after EXCLUDE, so that gets a star of its own.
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
      char shown = hidden.charAt(i);
      boolean isAdded =
          "\",*".indexOf(shown) >= 0 && !written.startsWith(String.valueOf(shown), at);
      at += isAdded ? 0 : 1;
    }
    return at + 1;
  }

  private static String hide(MatchResult match) {
    if (match.group(1) != null) {
      return Functions.DATE_TRUNC;
    } else if (match.group().equals(")")) {
      return "),*";
    }
    return match.group(2) == null ? match.group() : '"' + match.group() + '"';
  }
}
