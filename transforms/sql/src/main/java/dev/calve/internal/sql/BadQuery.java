package dev.calve.internal.sql;

import java.util.List;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What is wrong with a query, and where. */
final class BadQuery extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(BadQuery.class);
  private static final int SHOWN_BEFORE = 60;
  private static final int SHOWN = 120;

  private final SqlParserPos position;

  /** {@link SqlParserPos#ZERO} means that the position is unknown. */
  BadQuery(SqlParserPos position, String message) {
    super(message);
    this.position = position;
  }

  BadQuery(String message) {
    this(SqlParserPos.ZERO, message);
  }

  BadQuery(SqlNode node, String message) {
    this(node.getParserPosition(), message);
  }

  static BadQuery tooDeep() {
    return new BadQuery("It is nested too deeply.");
  }

  static BadQuery unsupported(SqlOperator operator) {
    return new BadQuery("This use of %s is not supported.".formatted(operator.getName()));
  }

  /** For a failure inside Calcite, whose message would mean nothing to a user. */
  static BadQuery unsupported(SqlOperator operator, Throwable cause) {
    LOG.debug("Cannot plan a call of {}.", operator, cause);
    return unsupported(operator);
  }

  /** This error, at the given position if it has none of its own. */
  BadQuery orAt(SqlParserPos other) {
    return position.getLineNum() > 0 ? this : new BadQuery(other, String.valueOf(getMessage()));
  }

  /** The message, with the query's line and a mark under the position. */
  String explain(String sql) {
    List<String> lines = sql.lines().toList();
    int number = position.getLineNum();
    if (number < 1 || number > lines.size()) {
      return "Cannot use --sql. " + getMessage();
    }
    String line = lines.get(number - 1).replace('\t', ' ');
    int start =
        Math.max(
            0,
            Math.min(
                line.length(), Keywords.writtenColumn(sql, number, position.getColumnNum()) - 1));
    int from = Math.max(0, start - SHOWN_BEFORE);
    int to = Math.min(line.length(), from + SHOWN);
    int end =
        position.getEndLineNum() == number
            ? Math.min(to, Keywords.writtenColumn(sql, number, position.getEndColumnNum() + 1) - 1)
            : to;
    return "Cannot use --sql, at line %d, column %d. %s\n  %s\n  %s%s"
        .formatted(
            number,
            start + 1,
            getMessage(),
            line.substring(from, to),
            " ".repeat(start - from),
            "^".repeat(Math.max(1, end - start)));
  }
}
