package dev.calve.internal.sql;

import dev.calve.internal.sql.expression.ExactCast;
import dev.calve.internal.sql.expression.Expression;
import dev.calve.internal.sql.expression.Numbers;
import dev.calve.internal.sql.expression.UserCall;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.SqlOperandCountRanges;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types;

/** A user's function as Calcite's operator. It chooses the overload for each call. */
final class UserFunction extends SqlFunction {
  /** Each holds the values of those before it, or comes close. */
  private static final List<TypeID> NUMBERS =
      List.of(TypeID.INTEGER, TypeID.LONG, TypeID.DECIMAL, TypeID.FLOAT, TypeID.DOUBLE);

  /** What it costs to convert an argument in a way that can fail, or that changes its kind. */
  private static final int LOOSE = 100;

  private static final int IMPOSSIBLE = 1_000_000;

  private final List<UserCall.Eval> overloads;

  UserFunction(String name, List<UserCall.Eval> overloads) {
    super(
        name.toUpperCase(Locale.ROOT),
        SqlKind.OTHER_FUNCTION,
        call ->
            SqlTypes.toSql(
                choose(overloads, call.collectOperandTypes()).result(), call.getTypeFactory()),
        null,
        OperandTypes.variadic(SqlOperandCountRanges.any()),
        SqlFunctionCategory.SYSTEM);
    this.overloads = overloads;
  }

  @Override
  public boolean isDeterministic() {
    return false;
  }

  Expression build(RexCall call, List<Expression> operands) {
    UserCall.Eval eval = choose(overloads, call.operands.stream().map(RexNode::getType).toList());
    return new UserCall(
        eval,
        IntStream.range(0, operands.size())
            .mapToObj(i -> convert(operands.get(i), JavaTypes.of(eval.parameters().get(i))))
            .toList(),
        call.getParserPosition().toString());
  }

  /** A BigDecimal takes a decimal of any size as it is. */
  private static Expression convert(Expression operand, Type to) {
    if (to.typeId() != TypeID.DECIMAL) {
      return Casts.implicit(to, operand);
    } else if (operand.type().typeId() == TypeID.DECIMAL) {
      return operand;
    }
    return Casts.implicit(
        Numbers.isWhole(operand.type()) ? Types.DecimalType.of(19, 0) : ExactCast.OF_TEXT, operand);
  }

  private static UserCall.Eval choose(List<UserCall.Eval> overloads, List<RelDataType> arguments) {
    long least = overloads.stream().mapToLong(eval -> cost(eval, arguments)).min().orElseThrow();
    List<UserCall.Eval> best =
        overloads.stream().filter(eval -> cost(eval, arguments) == least).toList();
    if (least >= IMPOSSIBLE) {
      throw new BadQuery(
          "These arguments do not fit. It is called like " + signatures(overloads) + ".");
    } else if (best.size() > 1) {
      throw new BadQuery("This could be " + signatures(best) + ". Choose one with CAST.");
    }
    return best.get(0);
  }

  private static long cost(UserCall.Eval eval, List<RelDataType> arguments) {
    return eval.parameters().size() != arguments.size()
        ? IMPOSSIBLE
        : IntStream.range(0, arguments.size())
            .mapToLong(i -> cost(arguments.get(i), JavaTypes.of(eval.parameters().get(i))))
            .sum();
  }

  private static int cost(RelDataType argument, Type to) {
    Type from = SqlTypes.toIceberg(argument);
    if (SqlTypeUtil.isInterval(argument) || !from.isPrimitiveType()) {
      return IMPOSSIBLE;
    } else if (SqlTypeUtil.isNull(argument) || from.equals(to)) {
      return 0;
    } else if (Numbers.isNumber(from) && Numbers.isNumber(to)) {
      int steps = NUMBERS.indexOf(to.typeId()) - NUMBERS.indexOf(from.typeId());
      if (steps < 0) {
        return LOOSE - steps;
      }
      // A float would round what a double holds.
      return to.typeId() == TypeID.FLOAT ? NUMBERS.size() : steps;
    } else if (to.typeId() == TypeID.TIMESTAMP
        && (from.typeId() == TypeID.TIMESTAMP || from.typeId() == TypeID.DATE)) {
      return 1;
    }
    boolean isText =
        from.typeId() == TypeID.STRING
            || (to.typeId() == TypeID.STRING && from.typeId() != TypeID.BINARY);
    return isText ? 2 * LOOSE : IMPOSSIBLE;
  }

  private static String signatures(List<UserCall.Eval> evals) {
    return evals.stream()
        .map(
            eval ->
                eval.parameters().stream()
                    .map(Class::getSimpleName)
                    .collect(Collectors.joining(", ", eval.name() + "(", ")")))
        .collect(Collectors.joining(" or "));
  }
}
