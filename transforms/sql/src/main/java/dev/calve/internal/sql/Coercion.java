package dev.calve.internal.sql;

import dev.calve.internal.sql.expression.ExactCast;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlBasicTypeNameSpec;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlCollectionTypeNameSpec;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlRowTypeNameSpec;
import org.apache.calcite.sql.SqlTypeNameSpec;
import org.apache.calcite.sql.fun.SqlCase;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * Casts text that is used with a number, before Calcite does. Calcite would round the text to the
 * number's type, or turn the number into text.
 */
record Coercion(SqlValidator validator, SqlValidatorScope scope) {
  private static final Set<String> NUMERIC_OPERATORS =
      Set.of("+", "-", "*", "/", "%", "MOD", "ABS", "SIGN", "FLOOR", "CEIL", "SUM", "AVG");

  /** The operations whose operands need a common type, beside the comparisons of two values. */
  private static final Set<SqlKind> NEED_COMMON_TYPE =
      Set.of(SqlKind.BETWEEN, SqlKind.IN, SqlKind.NOT_IN, SqlKind.CASE);

  private record Operand(SqlNode node, RelDataType type, Consumer<SqlNode> replace) {}

  /** Whether the user wrote this cast. An implicit cast's type has no position in the text. */
  static boolean isExplicit(SqlCall cast) {
    return cast.operand(1).getParserPosition().getLineNum() > 0;
  }

  void apply(SqlCall call) {
    String name = call.getOperator().getName().toUpperCase(Locale.ROOT);
    if (call.isA(Set.of(SqlKind.CAST, SqlKind.SAFE_CAST))) {
      keepFraction(call);
    } else if (name.equals("ROUND") && call.operandCount() > 0) {
      readAsNumbers(List.of(operand(call.operand(0), node -> call.setOperand(0, node))), true);
    } else if (NUMERIC_OPERATORS.contains(name)) {
      readAsNumbers(values(call), true);
    } else if (call.isA(SqlKind.BINARY_COMPARISON)
        || call.isA(NEED_COMMON_TYPE)
        || name.equals("GREATEST")
        || name.equals("LEAST")) {
      List<Operand> values = values(call);
      if (any(values, SqlTypeUtil::isNumeric)) {
        refuseNumberAsBoolean(values);
        readAsNumbers(values, false);
      } else if (call instanceof SqlCase) {
        castTextLiterals(values);
      }
    }
  }

  /** Gives a bare DECIMAL a scale, as Calcite's default of zero would drop the fraction. */
  private void keepFraction(SqlCall cast) {
    if (cast.operand(1) instanceof SqlDataTypeSpec spec && hasBareDecimal(spec.getTypeNameSpec())) {
      if (!(spec.getTypeNameSpec() instanceof SqlBasicTypeNameSpec)) {
        throw new BadQuery(
            spec, "In a list or a struct, a DECIMAL needs its digits, as in DECIMAL(9,2).");
      }
      RelDataType from = validator.deriveType(scope, cast.operand(0));
      int scale = SqlTypeUtil.isExactNumeric(from) ? from.getScale() : ExactCast.OF_TEXT.scale();
      SqlParserPos position = spec.getParserPosition();
      SqlBasicTypeNameSpec scaled =
          new SqlBasicTypeNameSpec(
              SqlTypeName.DECIMAL, ExactCast.OF_TEXT.precision(), scale, position);
      cast.setOperand(1, new SqlDataTypeSpec(scaled, position));
    }
  }

  private static boolean hasBareDecimal(SqlTypeNameSpec type) {
    if (type instanceof SqlCollectionTypeNameSpec list) {
      return hasBareDecimal(list.getElementTypeName());
    } else if (type instanceof SqlRowTypeNameSpec struct) {
      return struct.getFieldTypes().stream()
          .anyMatch(field -> hasBareDecimal(field.getTypeNameSpec()));
    }
    return type instanceof SqlBasicTypeNameSpec name
        && name.getTypeName().getSimple().equals(SqlTypeName.DECIMAL.name())
        && name.getPrecision() == RelDataType.PRECISION_NOT_SPECIFIED;
  }

  /** Calcite would take every number but zero to equal TRUE. */
  private static void refuseNumberAsBoolean(List<Operand> values) {
    for (Operand value : values) {
      if (any(values, SqlTypeUtil::isBoolean)
          && value.node() instanceof SqlNumericLiteral number
          && !Set.of("0", "1").contains(number.toValue())) {
        throw new BadQuery(number, "A boolean is 0 or 1. Write TRUE or FALSE.");
      }
    }
  }

  private void readAsNumbers(List<Operand> values, boolean computes) {
    Predicate<RelDataType> isReadable =
        type ->
            SqlTypeUtil.isNumeric(type)
                || SqlTypeUtil.isCharacter(type)
                || SqlTypeUtil.isNull(type);
    if (any(values, isReadable.negate())) {
      return;
    }
    for (Operand value : values) {
      if (SqlTypeUtil.isCharacter(value.type())) {
        cast(value, typeOfText(values, computes));
      }
    }
  }

  /** Without this, Calcite would make text of COALESCE(ts, '2025-01-01'). */
  private void castTextLiterals(List<Operand> values) {
    List<RelDataType> rest =
        values.stream()
            .filter(value -> !(value.node() instanceof SqlCharStringLiteral))
            .map(Operand::type)
            .filter(type -> !SqlTypeUtil.isNull(type))
            .toList();
    if (!rest.isEmpty()
        && rest.stream()
            .allMatch(type -> SqlTypeUtil.isDatetime(type) || SqlTypeUtil.isBoolean(type))) {
      Type type = rest.stream().map(SqlTypes::toIceberg).reduce(SqlTypes::common).orElseThrow();
      values.stream()
          .filter(value -> value.node() instanceof SqlCharStringLiteral)
          .forEach(value -> cast(value, type));
    }
  }

  private void cast(Operand value, Type type) {
    SqlNode node = value.node();
    SqlNode spec = SqlTypeUtil.convertTypeToSpec(SqlTypes.toSql(type, validator.getTypeFactory()));
    value
        .replace()
        .accept(SqlStdOperatorTable.CAST.createCall(node.getParserPosition(), node, spec));
  }

  private static Type typeOfText(List<Operand> values, boolean computes) {
    if (any(values, SqlTypeUtil::isApproximateNumeric)) {
      // Compared as a float, the text that a float was read from still equals it.
      return computes || any(values, type -> type.getSqlTypeName() == SqlTypeName.DOUBLE)
          ? Types.DoubleType.get()
          : Types.FloatType.get();
    } else if (any(values, SqlTypeUtil::isIntType) && values.stream().allMatch(Coercion::isWhole)) {
      return values.stream().allMatch(Coercion::fitsAnInt)
          ? Types.IntegerType.get()
          : Types.LongType.get();
    }
    return ExactCast.OF_TEXT;
  }

  private static boolean isWhole(Operand value) {
    return SqlTypeUtil.isIntType(value.type())
        || SqlTypeUtil.isNull(value.type())
        || isTextLike(value, "[+-]?\\d{1,18}");
  }

  private static boolean fitsAnInt(Operand value) {
    return SqlTypeUtil.isCharacter(value.type())
        ? isTextLike(value, "[+-]?\\d{1,9}")
        : value.type().getSqlTypeName() != SqlTypeName.BIGINT;
  }

  private static boolean isTextLike(Operand value, String pattern) {
    return value.node() instanceof SqlCharStringLiteral text
        && text.getValueAs(String.class).strip().matches(pattern);
  }

  /** The operands that need a common type. For a CASE, those are its results. */
  private List<Operand> values(SqlCall call) {
    List<Operand> values = new ArrayList<>();
    // A CASE's value and conditions come before its results.
    IntStream.range(call instanceof SqlCase ? 2 : 0, call.operandCount())
        .forEach(
            i -> {
              if (call.operand(i) instanceof SqlNodeList list) {
                IntStream.range(0, list.size())
                    .forEach(j -> values.add(operand(list.get(j), node -> list.set(j, node))));
              } else {
                values.add(operand(call.operand(i), node -> call.setOperand(i, node)));
              }
            });
    return values;
  }

  private Operand operand(SqlNode node, Consumer<SqlNode> replace) {
    return new Operand(node, validator.deriveType(scope, node), replace);
  }

  private static boolean any(List<Operand> values, Predicate<RelDataType> test) {
    return values.stream().map(Operand::type).anyMatch(test);
  }
}
