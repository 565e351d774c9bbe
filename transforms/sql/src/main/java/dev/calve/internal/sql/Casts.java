package dev.calve.internal.sql;

import dev.calve.internal.sql.expression.Cast;
import dev.calve.internal.sql.expression.Constant;
import dev.calve.internal.sql.expression.ExactCast;
import dev.calve.internal.sql.expression.Expression;
import dev.calve.internal.sql.expression.Narrow;
import dev.calve.internal.sql.expression.Numbers;
import dev.calve.internal.sql.totals.WideTotal;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSpecialOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types;

/** Builds explicit and implicit casts. Only an explicit one may round. */
final class Casts {
  /** Marks a cast that the user wrote. Calcite's own CAST then means an implicit one. */
  static final SqlOperator EXPLICIT = new SqlSpecialOperator("::", SqlKind.CAST);

  private Casts() {}

  static Expression translate(RexCall call, Expression operand) {
    RelDataType from = call.operands.get(0).getType();
    RelDataType to = call.getType();
    if (SqlTypeUtil.isInterval(to) != SqlTypeUtil.isInterval(from)) {
      throw new BadQuery("An interval cannot be cast. Use TIMESTAMPADD or TIMESTAMPDIFF.");
    } else if (!operand.type().isPrimitiveType()
        && SqlTypeUtil.equalSansNullability(SqlTypes.newFactory(), from, to)) {
      return operand;
    } else if (!call.getOperator().equals(SqlStdOperatorTable.CAST)) {
      return explicit(to, operand, call.getKind() == SqlKind.SAFE_CAST);
    }
    Type type = SqlTypes.toIceberg(to);
    // Such a cast is dropped: the enclosing operation chooses a type that holds the number.
    boolean mayLoseDigits =
        Numbers.isFloating(operand.type())
            ? Numbers.isExact(type)
            : Numbers.isExact(operand.type()) && SqlTypes.isWidest(to);
    return mayLoseDigits ? operand : implicit(type, operand);
  }

  /** Casts an operand to the type that its operation needs, and fails rather than round. */
  static Expression implicit(Type type, Expression operand) {
    Type from = operand.type();
    if (type.isNestedType() && !isSameInSql(from, type)) {
      return Composites.cast(
          SqlTypes.toSql(type, SqlTypes.newFactory()),
          operand,
          false,
          (to, part) -> implicit(SqlTypes.toIceberg(to), part));
    }
    boolean mayRound =
        from.typeId() == TypeID.STRING
            || Numbers.isFloating(from)
            || Numbers.scale(from) > Numbers.scale(type);
    return Numbers.isExact(type) && mayRound
        ? Constant.fold(new ExactCast(operand, type))
        : Cast.to(type, operand);
  }

  static Expression text(Expression operand) {
    checkPlain(operand);
    return Cast.to(Types.StringType.get(), operand);
  }

  /** The functions of text and numbers take any primitive but bytes. */
  static void checkPlain(Expression operand) {
    if (!operand.type().isPrimitiveType() || operand.type().typeId() == TypeID.BINARY) {
      throw new BadQuery("This takes no lists, structs or bytes.");
    }
  }

  /** Nested types may differ in what SQL does not see, such as their fields' ids. */
  private static boolean isSameInSql(Type one, Type other) {
    RelDataTypeFactory types = SqlTypes.newFactory();
    return SqlTypes.toSql(one, types).equals(SqlTypes.toSql(other, types));
  }

  private static Expression explicit(RelDataType to, Expression operand, boolean isTry) {
    Type type = SqlTypes.toIceberg(to);
    if (type.isNestedType() && !operand.type().isVariantType()) {
      return Composites.cast(
          to, operand, true, (partType, part) -> explicit(partType, part, isTry));
    }
    Expression cast =
        operand instanceof WideTotal total && Numbers.isNumber(type)
            ? total.as(type, isTry)
            : isTry && !type.equals(operand.type())
                ? Constant.fold(new Cast(operand, type, true))
                : Cast.to(type, operand);
    return switch (to.getSqlTypeName()) {
      case TINYINT -> new Narrow(cast, Byte.SIZE, isTry);
      case SMALLINT -> new Narrow(cast, Short.SIZE, isTry);
      case TIME, TIMESTAMP, TIMESTAMP_TZ, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          Times.round(cast, to.getPrecision());
      default -> cast;
    };
  }
}
