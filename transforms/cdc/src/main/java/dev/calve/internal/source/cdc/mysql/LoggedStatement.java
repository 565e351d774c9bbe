package dev.calve.internal.source.cdc.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import dev.calve.internal.ledger.mirror.TableName;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;

/**
 * A statement in the binlog. It is not parsed: it counts as a change of each table that it may
 * name, unless it is of a kind that is known to leave rows and columns alone.
 *
 * @param database the one that its session was using
 */
record LoggedStatement(String database, String text) {
  /**
   * A comment, or else a token. The text within a comment that has a version is part of the
   * statement.
   */
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?s)/\\*!\\d*|\\*/|/\\*.*?\\*/|(?:--\\s|#)[^\\n"
              + "]*|(`(?:[^`]++|``)*+`|\"(?:[^\"]++|\"\")*+\"|'(?:[^'\\\\]++|\\\\.)*+'|[\\w$\\x{80}-\\x{10FFFF}]+|\\S)");

  /** This pattern and the next two are matched against a statement's {@link #outline}. */
  private static final Pattern HARMLESS =
      Pattern.compile(
          "(CREATE|GRANT|REVOKE|ANALYZE|OPTIMIZE|FLUSH|SET|SAVEPOINT|RELEASE|XA|BEGIN|COMMIT|RENAME"
              + " USER|DROP (?!TABLE|DATABASE|SCHEMA)\\S+|ALTER (?!TABLE )\\S+)( .*)?");

  private static final String HARMLESS_CLAUSE =
      "(ADD ((UNIQUE|FULLTEXT|SPATIAL) )?(INDEX|KEY)|DROP (INDEX|KEY)|(RENAME|ALTER)"
          + " (INDEX|KEY)|ALGORITHM|LOCK|ALTER (COLUMN )?\\S+ (SET|DROP) DEFAULT)("
          + " [^,]*)?|(COMMENT|AUTO_INCREMENT)( =)? \\S+";

  private static final Pattern HARMLESS_ALTER =
      Pattern.compile(
          "(?!.* PARTITION)ALTER TABLE \\S+( \\. \\S+)? (%1$s)( , (%1$s))*"
              .formatted(HARMLESS_CLAUSE));

  /** In ALTER TABLE, only these are followed by a table that it changes. */
  private static final Set<String> BEFORE_TABLE = Set.of("TABLE", "RENAME", "TO", "AS");

  /** Before the length of the database's name: the thread, and the time that it took. */
  private static final int DATABASE_LENGTH_AT = 8;

  /** What the event of LOAD DATA has beyond that of any query. */
  private static final int LOAD_FIELDS = 13;

  static LoggedStatement of(BinlogEvent event) {
    ByteBuffer body = event.read().position(DATABASE_LENGTH_AT);
    int databaseLength = body.get() & 0xFF;
    body.getShort();
    BinlogEvent.skip(
        body,
        (body.getShort() & 0xFFFF) + (event.type() == BinlogEvent.LOAD_QUERY ? LOAD_FIELDS : 0L));
    String database = new String(BinlogEvent.bytes(body, databaseLength), UTF_8);
    body.get();
    return new LoggedStatement(database, UTF_8.decode(body).toString());
  }

  /** The table that it empties, if that is all it does. */
  Optional<TableName> truncated() {
    List<String> tokens = tokens();
    return outline(tokens).matches("TRUNCATE (TABLE )?\\S+( \\. \\S+)?") && isUtf8()
        ? Optional.of(nameAt(tokens, tokens.get(1).equalsIgnoreCase("TABLE") ? 2 : 1))
        : Optional.empty();
  }

  /** Empty if it changes no table. */
  Optional<Predicate<TableName>> touched() {
    List<String> tokens = tokens();
    String outline = outline(tokens);
    if (HARMLESS.matcher(outline).matches() || HARMLESS_ALTER.matcher(outline).matches()) {
      return Optional.empty();
    } else if (outline.matches("DROP (DATABASE|SCHEMA) .*")) {
      return Optional.of(
          table -> table.namespace().equalsIgnoreCase(unquote(tokens.get(tokens.size() - 1))));
    }
    Set<String> names =
        IntStream.range(1, tokens.size())
            .filter(
                i ->
                    !tokens.get(i - 1).equals(".")
                        && (!outline.startsWith("ALTER ")
                            || BEFORE_TABLE.contains(tokens.get(i - 1).toUpperCase(Locale.ROOT))))
            .mapToObj(i -> nameAt(tokens, i).toString().toLowerCase(Locale.ROOT))
            .collect(toSet());
    return Optional.of(
        table ->
            names.contains(table.toString().toLowerCase(Locale.ROOT))
                || (!isUtf8() && !StringUtils.isAsciiPrintable(table.toString())));
  }

  /** It is in its client's character set. */
  private boolean isUtf8() {
    return text.indexOf('\uFFFD') < 0;
  }

  private List<String> tokens() {
    return TOKEN
        .matcher(text)
        .results()
        .map(token -> token.group(1))
        .filter(Objects::nonNull)
        .toList();
  }

  /** The words in upper case, with a mark for whatever is quoted or in parentheses. */
  private static String outline(List<String> tokens) {
    List<String> words = new ArrayList<>();
    int depth = 0;
    for (String token : tokens) {
      if (depth == 0) {
        words.add(
            token.length() > 1 && "`\"'".indexOf(token.charAt(0)) >= 0
                ? "?"
                : token.toUpperCase(Locale.ROOT));
      }
      depth += token.equals("(") ? 1 : token.equals(")") ? -1 : 0;
    }
    return String.join(" ", words);
  }

  private TableName nameAt(List<String> tokens, int index) {
    return index + 2 < tokens.size() && tokens.get(index + 1).equals(".")
        ? new TableName(unquote(tokens.get(index)), unquote(tokens.get(index + 2)))
        : new TableName(database, unquote(tokens.get(index)));
  }

  private static String unquote(String token) {
    String quote = token.substring(0, 1);
    return token.length() > 1 && "`\"".contains(quote)
        ? token.substring(1, token.length() - 1).replace(quote + quote, quote)
        : token;
  }
}
