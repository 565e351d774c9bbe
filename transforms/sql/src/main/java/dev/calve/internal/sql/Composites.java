package dev.calve.internal.sql;

import dev.calve.internal.sql.expression.Case;
import dev.calve.internal.sql.expression.Cast;
import dev.calve.internal.sql.expression.Constant;
import dev.calve.internal.sql.expression.Expression;
import dev.calve.internal.sql.expression.Field;
import dev.calve.internal.sql.expression.IsNull;
import dev.calve.internal.sql.expression.ListCast;
import dev.calve.internal.sql.expression.ListContains;
import dev.calve.internal.sql.expression.ListJoin;
import dev.calve.internal.sql.expression.ListOf;
import dev.calve.internal.sql.expression.Numbers;
import dev.calve.internal.sql.expression.StructOf;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** Builds the expressions of lists and structs. */
final class Composites {
  private Composites() {}

  static Expression list(List<Expression> values) {
    Type type = values.isEmpty() ? Types.StringType.get() : shared(values);
    return new ListOf(
        NestedTypes.listOf(type), values.stream().map(each -> Casts.implicit(type, each)).toList());
  }

  static Expression struct(List<String> names, List<Expression> values) {
    return new StructOf(
        NestedTypes.structOf(names, values.stream().map(Expression::type).toList()), values);
  }

  static Expression contains(Expression list, Expression value) {
    Type type = shared(List.of(element(list), value));
    if (!type.isPrimitiveType()) {
      throw new BadQuery("Lists, maps, structs and variants cannot be compared.");
    }
    return new ListContains(
        castEach(list, Casts.implicit(type, element(list))), Casts.implicit(type, value));
  }

  static Expression join(Expression list, Expression separator) {
    return new ListJoin(castEach(list, Casts.text(element(list))), Casts.text(separator));
  }

  /**
   * Casts a list by its elements, and a struct by its fields. Inferred fields have no order that a
   * user knows, so those with the same names are paired. Only an explicit cast pairs others in
   * order.
   */
  static Expression cast(
      RelDataType to,
      Expression operand,
      boolean isExplicit,
      BiFunction<RelDataType, Expression, Expression> castPart) {
    Type from = operand.type();
    if (from.isVariantType()
        || (operand instanceof Constant constant && constant.value() == null)) {
      return Cast.to(SqlTypes.toIceberg(to), operand);
    } else if (from.isListType() && to.getComponentType() != null) {
      return castEach(operand, castPart.apply(to.getComponentType(), element(operand)));
    } else if (!from.isStructType()
        || !to.isStruct()
        || from.asStructType().fields().size() != to.getFieldCount()) {
      throw new BadQuery(
          "Only a list can be cast to a list, and a struct to a struct of as many fields. For a"
              + " text, use SPLIT or the functions of JSON.");
    }
    List<String> given = lowerCase(from.asStructType().fields().stream().map(NestedField::name));
    List<String> wanted = lowerCase(to.getFieldNames().stream());
    boolean byName = given.containsAll(wanted) && !(isExplicit && operand instanceof StructOf);
    if (!byName && !isExplicit) {
      throw new BadQuery(
          "These structs have different fields. Give them the same with NAMED_STRUCT.");
    }
    List<Expression> fields = new ArrayList<>();
    for (int i = 0; i < wanted.size(); i++) {
      int index = byName ? given.indexOf(wanted.get(i)) : i;
      fields.add(
          castPart.apply(
              to.getFieldList().get(i).getType(),
              operand instanceof StructOf made
                  ? made.operands().get(index)
                  : new Field.Member(operand, index)));
    }
    Expression struct = struct(to.getFieldNames(), List.copyOf(fields));
    return operand instanceof StructOf
        ? struct
        : new Case(List.of(new IsNull(operand), new Constant(struct.type(), null), struct));
  }

  private static List<String> lowerCase(Stream<String> names) {
    return names.map(name -> name.toLowerCase(Locale.ROOT)).toList();
  }

  private static Expression element(Expression list) {
    if (!list.type().isListType()) {
      throw new BadQuery("This needs a list. SPLIT and JSON_VALUE_ARRAY make one of a text.");
    }
    return ListCast.element(list);
  }

  private static Expression castEach(Expression list, Expression cast) {
    return cast instanceof Field ? list : new ListCast(list, cast, NestedTypes.listOf(cast.type()));
  }

  /** The type that values of one kind have in common. A constant text takes the others' type. */
  private static Type shared(List<Expression> values) {
    List<Type> types =
        values.stream()
            .filter(
                each ->
                    !(each instanceof Constant constant
                        && (constant.value() == null || constant.value() instanceof String)))
            .map(Expression::type)
            .toList();
    if (!types.stream().allMatch(Numbers::isNumber)
        && !types.stream().allMatch(Times::isTime)
        && types.stream().map(Type::typeId).distinct().count() > 1) {
      throw new BadQuery("These values are of different kinds. CAST them to one type.");
    }
    return types.stream().reduce(SqlTypes::common).orElse(Translator.common(values));
  }
}
