package dev.calve.internal.sql;

import dev.calve.internal.schema.query.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.calcite.sql.JoinType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlIntervalLiteral;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlSnapshot;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.util.SqlBasicVisitor;
import org.jspecify.annotations.Nullable;

/** Refuses the clauses and functions that Calve cannot run, where they are written. */
final class Restrictions extends SqlBasicVisitor<@Nullable Void> {
  private static final String USE_IN_READER = " Use it in the query that reads the table.";
  private static final Set<JoinType> JOINS =
      Set.of(JoinType.INNER, JoinType.LEFT, JoinType.CROSS, JoinType.COMMA);
  private static final int MAX_CALLS = 50_000;

  /** Calcite writes the first operand of these out twice, so nesting them doubles its work. */
  private static final Pattern DOUBLING =
      Pattern.compile("(?i)COALESCE|IFNULL|NULLIF|(NOT )?(BETWEEN.*|IN)|IS (NOT )?DISTINCT FROM");

  final List<SqlSelect> selects = new ArrayList<>();

  /** The tables on the right of a join. */
  final List<SqlIdentifier> tables = new ArrayList<>();

  private final List<UserFunction> users;
  private int calls;

  Restrictions(List<UserFunction> users) {
    this.users = users;
  }

  @Override
  public @Nullable Void visit(SqlCall call) {
    if (++calls > MAX_CALLS) {
      throw BadQuery.tooDeep();
    } else if (DOUBLING.matcher(call.getOperator().getName()).matches()
        && call.operandCount() > 0) {
      call.operand(0).accept(this);
    }
    if (call instanceof SqlSelect select) {
      selects.add(select);
      if (select.getFrom() == null) {
        throw new BadQuery(call, "A SELECT needs FROM " + Query.EVENTS + ".");
      }
      refuse(
          select.getHaving(),
          "HAVING is not supported, as a group's row holds its totals." + USE_IN_READER);
      refuse(
          select.getQualify(),
          "QUALIFY is not supported. To drop duplicates, use --dedupeBy or --primaryKey.");
    } else if (call instanceof SqlOrderBy order) {
      refuse(order.fetch, "LIMIT is not supported." + USE_IN_READER);
      refuse(call, "ORDER BY is not supported. To sort the table's files, use --sortBy.");
    }
    if (call.getOperator().equals(SqlLibraryOperators.INFIX_CAST)
        && !Rewrites.hasMark(call, 0, Keywords.CAST_MARK)) {
      refuse(call, "A type must follow :: directly.");
    }
    switch (call.getKind()) {
      case JOIN -> check((SqlJoin) call);
      case UNNEST -> {}
      case UNION, INTERSECT, EXCEPT ->
          refuse(call, call.getKind() + " is not supported." + USE_IN_READER);
      case OVER ->
          refuse(call, "OVER is not supported. Use GROUP BY with DATE_TRUNC, TUMBLE or HOP.");
      case LAMBDA -> refuse(call, Alternatives.NO_ARROWS);
      case ROLLUP, CUBE, GROUPING_SETS ->
          refuse(call, call.getKind() + " is not supported." + USE_IN_READER);
      default -> {
        if (call.getOperator() instanceof SqlFunction function) {
          Functions.check(function.getName(), call, users);
        }
      }
    }
    return super.visit(call);
  }

  @Override
  public @Nullable Void visit(SqlIdentifier name) {
    if (name.isSimple()
        && !name.isComponentQuoted(0)
        && name.getSimple().matches("(?i)CURRENT_(TIMESTAMP|TIME|DATE)|LOCALTIME(STAMP)?")) {
      throw Functions.nondeterministic(name.getSimple(), name);
    }
    return null;
  }

  /** Calcite would drop the digits after the milliseconds. */
  @Override
  public @Nullable Void visit(SqlLiteral literal) {
    if (literal.getValue() instanceof SqlIntervalLiteral.IntervalValue interval
        && interval.getIntervalLiteral().matches(".*\\.\\d{3}0*[1-9].*")) {
      throw new BadQuery(
          literal, "An INTERVAL counts whole milliseconds. Use TIMESTAMPADD with MICROSECOND.");
    }
    return null;
  }

  @Override
  public @Nullable Void visit(SqlDynamicParam parameter) {
    throw new BadQuery(parameter, "A query has no parameters.");
  }

  /** The name in {@code name} or {@code name AS alias}. */
  static Optional<SqlIdentifier> tableOf(SqlNode from) {
    return SqlUtil.stripAs(from) instanceof SqlIdentifier name
        ? Optional.of(name)
        : Optional.empty();
  }

  private void check(SqlJoin join) {
    if (join.isNatural() || !JOINS.contains(join.getJoinType())) {
      refuse(
          join,
          (join.isNatural()
                  ? "NATURAL"
                  : join.getJoinType().name().replaceAll("_JOIN$", "").replace('_', ' '))
              + " JOIN is not supported. Use JOIN or LEFT JOIN, with ON.");
    }
    SqlNode right = SqlUtil.stripAs(join.getRight());
    if (right instanceof SqlSnapshot) {
      refuse(
          right,
          "FOR SYSTEM_TIME is not supported. Leave it out: a join looks up the table as it is"
              + " now.");
    } else if (right instanceof SqlIdentifier name && name.names.size() > 1) {
      tables.add(name);
    } else if ((right.getKind() == SqlKind.LATERAL ? ((SqlCall) right).<SqlNode>operand(0) : right)
            .getKind()
        != SqlKind.UNNEST) {
      refuse(right, "Only UNNEST, or a table of the catalog such as db.users, can be joined.");
    }
  }

  private static void refuse(@Nullable SqlNode node, String why) {
    if (node != null) {
      throw new BadQuery(node, why);
    }
  }
}
