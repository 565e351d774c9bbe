package dev.calve.internal.sql;

import static java.util.Objects.requireNonNullElse;

import dev.calve.internal.config.Limits;
import dev.calve.internal.schema.query.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.avatica.util.Casing;
import org.apache.calcite.config.CharLiteralStyle;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.parser.babel.SqlBabelParserImpl;
import org.jspecify.annotations.Nullable;

/**
 * A parsed query that uses only what Calve can run.
 *
 * @param star set if it selected whole records. A constant has taken its place, as the first
 *     column.
 * @param tables those that it joins
 * @param columns where each other column is written; empty if a star has to be expanded
 */
record Statement(
    SqlNode query,
    @Nullable RecordStar star,
    List<SqlIdentifier> tables,
    List<SqlParserPos> columns) {
  // Babel reserves few words, so columns may be called value, user or year.
  private static final SqlParser.Config PARSER =
      SqlParser.config()
          .withParserFactory(SqlBabelParserImpl.FACTORY)
          .withConformance(Validation.CONFORMANCE)
          .withUnquotedCasing(Casing.UNCHANGED)
          .withCaseSensitive(false)
          .withIdentifierMaxLength(Limits.NAME_LENGTH)
          .withCharLiteralStyles(Set.of(CharLiteralStyle.STANDARD));

  static Statement parse(String sql, List<UserFunction> users) {
    SqlNode query = read(Keywords.hide(sql));
    Restrictions restrictions = new Restrictions(users);
    query.accept(restrictions);
    if (!((query instanceof SqlWith with ? with.body : query) instanceof SqlSelect select)) {
      throw new BadQuery(query, "It must be a SELECT from " + Query.EVENTS + ".");
    }
    List<SqlNode> items = new ArrayList<>(select.getSelectList());
    for (SqlNode item : items) {
      if (!isNamed(item)) {
        throw new BadQuery(item, "This column needs a name. Add AS and one.");
      }
    }
    RecordStar star =
        query instanceof SqlWith ? null : RecordStar.takeFrom(select, items).orElse(null);
    boolean expands = items.stream().anyMatch(item -> RecordStar.starOf(item).isPresent());
    List<SqlParserPos> columns =
        expands ? List.of() : items.stream().map(SqlNode::getParserPosition).toList();
    if (star != null) {
      items.add(0, SqlLiteral.createBoolean(true, SqlParserPos.ZERO));
      select.setSelectList(new SqlNodeList(items, select.getSelectList().getParserPosition()));
    }
    restrictions.selects.forEach(each -> RecordStar.checkOthers(each.getSelectList()));
    return new Statement(query, star, restrictions.tables, columns);
  }

  SqlParserPos positionOf(int column) {
    return column < columns.size() ? columns.get(column) : SqlParserPos.ZERO;
  }

  private static SqlNode read(String sql) {
    try {
      SqlNodeList statements =
          sql.isBlank() ? SqlNodeList.EMPTY : SqlParser.create(sql, PARSER).parseStmtList();
      if (statements.size() != 1) {
        throw new BadQuery(
            statements.isEmpty() ? SqlParserPos.ZERO : statements.get(1).getParserPosition(),
            "It must be one SELECT.");
      }
      return statements.get(0);
    } catch (SqlParseException e) {
      if (e.getCause() instanceof StackOverflowError deep) {
        throw deep;
      }
      Alternatives.checkUnparsed(sql);
      String message = String.valueOf(e.getMessage());
      if (message.matches("(?is)(Encountered \"|Incorrect syntax near the keyword ')unnest.*")) {
        throw new BadQuery(
            requireNonNullElse(e.getPos(), SqlParserPos.ZERO),
            "UNNEST stands after FROM, as in: FROM events e CROSS JOIN UNNEST(e.items) AS i.");
      }
      String why =
          message.startsWith("Encountered \"<EOF>\"")
              ? "It ends too early."
              : message.startsWith("Encountered")
                      || message.startsWith("Lexical")
                      || message.startsWith("Incorrect syntax")
                  ? "This is not expected here. Text goes in single quotes, and a name that is a"
                      + " keyword or has other characters in double quotes."
                  : message.lines().findFirst().orElse("") + ".";
      throw new BadQuery(requireNonNullElse(e.getPos(), SqlParserPos.ZERO), why);
    }
  }

  private static boolean isNamed(SqlNode item) {
    return item instanceof SqlIdentifier
        || item.getKind() == SqlKind.AS
        || RecordStar.starOf(item).isPresent();
  }
}
