package dev.calve.internal.sql.expression;

import dev.calve.internal.column.Column;
import dev.calve.internal.column.Columns;
import dev.calve.internal.column.Values;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.schema.convert.TypedColumns;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.StructType;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/**
 * The same value for every row.
 *
 * @param value as {@link Values#internal} gives it, but with an array for a buffer
 */
public record Constant(Type type, @Nullable Serializable value) implements Expression {
  /** A longer value is repeated only for the rows that need it. */
  private static final int MAX_REPEATED_BYTES = 64;

  public static Constant of(long value) {
    return new Constant(Types.LongType.get(), value);
  }

  public static Constant of(boolean value) {
    return new Constant(Types.BooleanType.get(), value);
  }

  /**
   * The value of an operation on constants, or else the expression itself. Refuses one that fails.
   */
  public static Expression fold(Expression expression) {
    List<Expression> operands = expression.operands();
    if (operands.isEmpty()
        || expression instanceof Window.Hop
        || expression instanceof UserCall
        || !expression.type().isPrimitiveType()
        || !operands.stream().allMatch(Constant.class::isInstance)) {
      return expression;
    }
    Frame frame = new Frame(new TypedColumns(StructType.of(), List.of()), 1);
    Object value =
        Values.internal(frame.compute("a constant", expression, frame.all()), 0, expression.type());
    BadRecord failure = frame.failures().get(0);
    if (failure != null) {
      throw failure;
    }
    return new Constant(
        expression.type(),
        value instanceof ByteBuffer bytes ? ByteBuffers.toByteArray(bytes) : (Serializable) value);
  }

  @Override
  public Column evaluate(Frame frame, BitSet rows) {
    Column one = Column.of(type);
    Columns.add(one, type, value);
    if (one.bytes() <= MAX_REPEATED_BYTES && frame.size() > 0) {
      one.expect(frame.size());
      while (one.size() < frame.size()) {
        one.addAll(one, 0, Math.min(one.size(), frame.size() - one.size()));
      }
      return one;
    }
    Column result = Column.of(type);
    return frame.fill(result, rows, row -> result.add(one, 0));
  }

  @Override
  public String name() {
    if (value instanceof String text) {
      return "'" + text.replace("'", "''") + "'";
    } else if (value instanceof Float || value instanceof Double) {
      // Java's shortest form of a double differs between its versions.
      return Double.toHexString(((Number) value).doubleValue());
    }
    return value instanceof byte[] bytes
        ? "x'" + HexFormat.of().formatHex(bytes) + "'"
        : String.valueOf(value);
  }
}
