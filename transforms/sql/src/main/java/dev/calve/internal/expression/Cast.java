package dev.calve.internal.expression;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.calve.internal.batch.BytesColumn;
import dev.calve.internal.batch.Column;
import dev.calve.internal.batch.Columns;
import dev.calve.internal.batch.LongColumn;
import dev.calve.internal.config.Limits;
import dev.calve.internal.convert.Conversion;
import dev.calve.internal.convert.Misfit;
import dev.calve.internal.convert.StructSlot;
import dev.calve.option.DateOrder;
import dev.calve.option.EpochUnit;
import java.math.BigDecimal;
import java.util.BitSet;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/**
 * CAST. Between numbers it rounds, and between times it cuts. The rest goes as a record's value
 * goes into a column.
 */
public record Cast(Expression operand, Type type, boolean isTry) implements Expression {
  /** The operand itself if it has the type. */
  public static Expression to(Type type, Expression operand) {
    if (operand instanceof Constant constant && constant.value() == null) {
      return new Constant(type, null);
    }
    return type.equals(operand.type()) ? operand : Constant.fold(new Cast(operand, type, false));
  }

  @Override
  public Column evaluate(Frame frame, BitSet rows) {
    Column values = operand.evaluate(frame, rows);
    if (isHeldAlike()) {
      return values;
    }
    Column result = Column.of(type);
    Frame.Step step = step(values, result);
    return frame.fill(
        result,
        rows,
        !isTry
            ? step
            : row -> {
              try {
                step.add(row);
              } catch (Failure | ArithmeticException e) {
                result.addNull();
              }
            },
        values);
  }

  @Override
  public List<Expression> operands() {
    return List.of(operand);
  }

  @Override
  public String name() {
    return (isTry ? "try_cast:" : "cast:") + (type.isPrimitiveType() ? type : type.typeId());
  }

  private boolean isHeldAlike() {
    return is(TypeID.TIMESTAMP, TypeID.TIMESTAMP)
        || is(TypeID.INTEGER, TypeID.LONG)
        || is(TypeID.FLOAT, TypeID.DOUBLE);
  }

  private boolean is(TypeID from, TypeID to) {
    return operand.type().typeId() == from && type.typeId() == to;
  }

  private Frame.Step step(Column values, Column result) {
    Type from = operand.type();
    boolean isTruth = from.typeId() == TypeID.BOOLEAN;
    if (values instanceof LongColumn in && result instanceof LongColumn out) {
      if (Numbers.isWhole(from) && type.typeId() == TypeID.DOUBLE) {
        return row -> out.addDouble((double) in.get(row));
      } else if ((Numbers.isWhole(from) || isTruth) && Numbers.isWhole(type)) {
        return row -> Numbers.add(out, type, in.get(row));
      } else if (is(TypeID.DATE, TypeID.TIMESTAMP)) {
        return row -> out.add(in.get(row) * Unit.DAY.micros);
      } else if (is(TypeID.TIMESTAMP, TypeID.DATE)) {
        return row -> out.add(Math.floorDiv(in.get(row), Unit.DAY.micros));
      } else if (is(TypeID.TIMESTAMP, TypeID.TIME)) {
        return row -> out.add(Math.floorMod(in.get(row), Unit.DAY.micros));
      }
    }
    if ((Numbers.isNumber(from) || isTruth) && Numbers.isNumber(type)) {
      return row -> Numbers.add(result, type, Numbers.exact(values, row, from));
    } else if (Numbers.isNumber(from) && type.typeId() == TypeID.BOOLEAN) {
      return row -> ((LongColumn) result).add(Math.abs(Numbers.exact(values, row, from).signum()));
    } else if (from.typeId() == TypeID.STRING && Numbers.isNumber(type)) {
      return row -> Numbers.add(result, type, parse((BytesColumn) values, row));
    } else if (is(TypeID.DECIMAL, TypeID.STRING)) {
      return row -> Columns.add(result, type, Numbers.exact(values, row, from).toPlainString());
    } else if (is(TypeID.STRING, TypeID.BINARY)) {
      return row -> result.add(values, row);
    }
    return convert(values, result);
  }

  private BigDecimal parse(BytesColumn text, int row) {
    try {
      if (text.length(row) <= Limits.NUMBER_LENGTH) {
        BigDecimal number =
            new BigDecimal(
                new String(text.data(), text.start(row), text.length(row), ISO_8859_1).strip());
        if (Math.abs((long) number.scale()) <= Limits.NUMBER_LENGTH) {
          return number;
        }
      }
    } catch (NumberFormatException e) {
      throw misfit();
    }
    throw misfit();
  }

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
      } catch (Misfit e) {
        throw misfit();
      }
      result.add(slot.rows().field(0), 0);
    };
  }

  private Failure misfit() {
    return new Failure(
        "a value cannot be cast to " + type + ". TRY_CAST gives null for such a value");
  }
}
