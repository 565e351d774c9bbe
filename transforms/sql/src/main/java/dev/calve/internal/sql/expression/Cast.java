package dev.calve.internal.sql.expression;

import dev.calve.internal.column.BytesColumn;
import dev.calve.internal.column.Column;
import dev.calve.internal.column.Columns;
import dev.calve.internal.column.LongColumn;
import dev.calve.internal.ledger.rejects.Reason;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.schema.convert.Conversion;
import dev.calve.internal.schema.convert.StructSlot;
import dev.calve.option.DateOrder;
import dev.calve.option.EpochUnit;
import java.math.BigDecimal;
import java.util.BitSet;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** CAST. Between numbers it rounds, and between times it truncates. */
public record Cast(Expression operand, Type type, boolean isTry) implements Expression.Unary {
  private static final Set<TypeID> CASTS_TO_ANY = Set.of(TypeID.STRING, TypeID.VARIANT);

  public Cast {
    Type from = operand.type();
    if (Numbers.isNumber(from) && isTime(type)) {
      throw new BadRecord(
          Reason.EXPRESSION,
          "A number cannot be cast to a time, as it has no unit. Give its column that type in"
              + " --inputTypes, or use TIMESTAMP_SECONDS or TIMESTAMP_MILLIS.");
    } else if (isTime(from) && Numbers.isNumber(type)) {
      throw new BadRecord(
          Reason.EXPRESSION, "A time cannot be cast to a number. Use UNIX_SECONDS or UNIX_MILLIS.");
    } else if (!family(from).equals(family(type))
        && Stream.of(from, type).noneMatch(each -> CASTS_TO_ANY.contains(each.typeId()))) {
      throw new BadRecord(
          Reason.EXPRESSION, "A value of type " + from + " cannot be cast to " + type + ".");
    }
  }

  /** Returns the operand itself if it already has the type. */
  public static Expression to(Type type, Expression operand) {
    if (operand instanceof Constant constant && constant.value() == null) {
      return new Constant(type, null);
    }
    return type.equals(operand.type()) ? operand : Constant.fold(new Cast(operand, type, false));
  }

  @Override
  public Column evaluate(Frame frame, BitSet rows) {
    Column values = operand.evaluate(frame, rows);
    if (hasSameEncoding()) {
      return values;
    }
    Column result = Column.of(type);
    Frame.Step step = step(values, result);
    Frame.Step orNull =
        row -> {
          try {
            step.add(row);
          } catch (RowFailure | ArithmeticException e) {
            result.addNull();
          }
        };
    return frame.fill(result, rows, isTry ? orNull : step, values);
  }

  @Override
  public String name() {
    return bareName() + versionSuffix();
  }

  /**
   * Release 0.1.0 cast text to TIMESTAMP by way of TIMESTAMPTZ. That double cast keeps the old
   * text, so that stored totals still match.
   */
  @Override
  public String text() {
    return type.equals(Types.TimestampType.withoutZone())
            && operand instanceof Cast inner
            && inner.is(TypeID.STRING, TypeID.TIMESTAMP)
        ? new Cast(inner.operand, type, inner.isTry).bareName() + "(" + inner.operand.text() + ")"
        : Unary.super.text();
  }

  private String bareName() {
    return (isTry ? "try_cast:" : "cast:") + (type.isPrimitiveType() ? type : type.typeId());
  }

  /** Marks the casts that gave other values in release 0.1.0, whose totals have the bare names. */
  private String versionSuffix() {
    Type from = operand.type();
    if (Numbers.isFloating(from) && Numbers.isWhole(type)) {
      return ":half_even";
    } else if (from.typeId() == TypeID.STRING && type.equals(Types.TimestampType.withoutZone())) {
      return ":no_offset";
    }
    return type.typeId() == TypeID.STRING && (Numbers.isFloating(from) || Printing.hasClock(from))
        ? ":as_sql"
        : "";
  }

  /** Types of one family can be cast to each other. */
  private static TypeID family(Type type) {
    return switch (type.typeId()) {
      case BOOLEAN, INTEGER, LONG, FLOAT, DOUBLE -> TypeID.DECIMAL;
      case DATE, TIME -> TypeID.TIMESTAMP;
      case FIXED, UUID -> TypeID.BINARY;
      default -> type.typeId();
    };
  }

  private static boolean isTime(Type type) {
    return type.typeId() == TypeID.DATE || Printing.hasClock(type);
  }

  private boolean hasSameEncoding() {
    return is(TypeID.TIMESTAMP, TypeID.TIMESTAMP)
        || is(TypeID.INTEGER, TypeID.LONG)
        || is(TypeID.FLOAT, TypeID.DOUBLE)
        || (type.isNestedType() && withoutIds(type).equals(withoutIds(operand.type())));
  }

  private static Type withoutIds(Type type) {
    return TypeUtil.assignFreshIds(type, () -> 0);
  }

  private boolean is(TypeID from, TypeID to) {
    return operand.type().typeId() == from && type.typeId() == to;
  }

  private Frame.Step step(Column values, Column result) {
    Type from = operand.type();
    boolean isBoolean = from.typeId() == TypeID.BOOLEAN;
    if (values instanceof LongColumn in && result instanceof LongColumn out) {
      if (Numbers.isWhole(from) && type.typeId() == TypeID.DOUBLE) {
        return row -> out.addDouble((double) in.get(row));
      } else if ((Numbers.isWhole(from) || isBoolean) && Numbers.isWhole(type)) {
        return row -> Numbers.add(out, type, in.get(row));
      } else if (Numbers.isFloating(from) && Numbers.isWhole(type)) {
        return row ->
            Numbers.add(out, type, new BigDecimal(Math.rint(Numbers.finite(in.getDouble(row)))));
      } else if (is(TypeID.DOUBLE, TypeID.FLOAT)) {
        return row -> out.addDouble(toFloat(in.getDouble(row)));
      } else if (Numbers.isFloating(from) && type.typeId() == TypeID.BOOLEAN) {
        return row -> out.add(in.getDouble(row) == 0 ? 0 : 1);
      } else if (is(TypeID.DATE, TypeID.TIMESTAMP)) {
        return row -> out.add(Math.multiplyExact(in.get(row), Unit.DAY.micros));
      } else if (is(TypeID.TIMESTAMP, TypeID.DATE)) {
        return row -> out.add(Math.floorDiv(in.get(row), Unit.DAY.micros));
      } else if (is(TypeID.TIMESTAMP, TypeID.TIME)) {
        return row -> out.add(Math.floorMod(in.get(row), Unit.DAY.micros));
      }
    }
    if ((Numbers.isNumber(from) || isBoolean) && Numbers.isNumber(type)) {
      return row -> Numbers.add(result, type, Numbers.exact(values, row, from));
    } else if (Numbers.isNumber(from) && type.typeId() == TypeID.BOOLEAN) {
      return row -> ((LongColumn) result).add(Math.abs(Numbers.exact(values, row, from).signum()));
    } else if (type.typeId() == TypeID.STRING && Printing.prints(from)) {
      return row -> Columns.add(result, type, Printing.text(values, row, from));
    } else if (is(TypeID.STRING, TypeID.BINARY)) {
      return row -> result.add(values, row);
    }
    return from.typeId() == TypeID.STRING ? parse(values, result) : convert(values, result);
  }

  private static double toFloat(double value) {
    return Double.isFinite(value) ? Numbers.finite((float) value) : value;
  }

  private Frame.Step parse(Column values, Column result) {
    IntFunction<String> text = row -> Parsing.text(values, row);
    if (Numbers.isFloating(type)) {
      return row -> Columns.add(result, type, orFail(Parsing.floating(text.apply(row), type)));
    } else if (Numbers.isNumber(type)) {
      return row -> Numbers.add(result, type, orFail(Parsing.number(text.apply(row))));
    } else if (type.typeId() == TypeID.BOOLEAN) {
      return row -> Columns.add(result, type, orFail(Parsing.truth(text.apply(row))));
    } else if (!isTime(type)) {
      return convert(values, result);
    }
    Column time = new BytesColumn();
    Frame.Step convert = convert(time, result);
    return row -> {
      time.truncate(0);
      Columns.add(time, operand.type(), orFail(Parsing.time(text.apply(row), type)));
      convert.add(0);
    };
  }

  private <T> T orFail(@Nullable T value) {
    if (value == null) {
      throw cannotCast();
    }
    return value;
  }

  /** Converts by the same rules as a record's value on its way into a column. */
  private Frame.Step convert(Column values, Column result) {
    // SQL works in UTC, so a time with an offset fits either kind of timestamp.
    Type held = type.typeId() == TypeID.TIMESTAMP ? Types.TimestampType.withZone() : type;
    Conversion conversion = Conversion.forQuery(EpochUnit.AUTO, DateOrder.AUTO);
    StructSlot slot =
        StructSlot.forRows(
            TypeUtil.assignIncreasingFreshIds(
                new Schema(NestedField.optional(Integer.MAX_VALUE, "value", held))),
            conversion);
    return row -> {
      slot.rows().truncate(0);
      conversion.startRecord();
      try {
        slot.field(0).put(values, row, operand.type());
      } catch (BadRecord e) {
        throw cannotCast();
      }
      result.add(slot.rows().field(0), 0);
    };
  }

  private RowFailure cannotCast() {
    return new RowFailure(
        "a value cannot be cast to " + type + ". TRY_CAST gives null for such a value");
  }
}
