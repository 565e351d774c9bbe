package dev.calve.internal.sql.expression;

import dev.calve.internal.column.BytesColumn;
import dev.calve.internal.column.Column;
import dev.calve.internal.column.Values;
import dev.calve.internal.config.Causes;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.config.UserCode;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.schema.convert.Conversion;
import dev.calve.internal.schema.convert.StructSlot;
import dev.calve.option.DateOrder;
import dev.calve.option.EpochUnit;
import java.io.Serializable;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * A call of a user's function, which may give another result each time. So it is never folded into
 * a constant, and one call in the query's text has one result for a row, however often that is
 * used.
 *
 * @param place where the query has it
 */
public record UserCall(Eval function, List<Expression> operands, String place)
    implements Expression {
  /** One public static method called {@code eval}. */
  public record Eval(
      String name, FunctionJars jars, String className, List<Class<?>> parameters, Type result)
      implements Serializable {
    Method find() {
      try {
        return jars.load(className).getMethod("eval", parameters.toArray(Class<?>[]::new));
      } catch (ReflectiveOperationException | LinkageError e) {
        throw new RefusedException(
            "Cannot load the function %s on a worker: %s. Put %s and all that it uses in --functionJars, compiled for Java %d."
                .formatted(name, Causes.describe(e), className, Runtime.version().feature()));
      }
    }
  }

  public static boolean isAmong(Stream<Expression> expressions) {
    return expressions.flatMap(Expression::parts).anyMatch(UserCall.class::isInstance);
  }

  @Override
  public Type type() {
    return function.result();
  }

  @Override
  public String name() {
    return "function:" + function.name().toLowerCase(Locale.ROOT);
  }

  @Override
  public Column evaluate(Frame frame, BitSet rows) {
    return frame.once(this, rows, wanted -> call(frame, wanted));
  }

  private Column call(Frame frame, BitSet rows) {
    Column[] arguments =
        operands.stream().map(operand -> operand.evaluate(frame, rows)).toArray(Column[]::new);
    Method method = function.find();
    Column result = Column.of(type());
    StructSlot slot =
        StructSlot.forRows(
            new Schema(NestedField.optional(1, "value", type())),
            Conversion.forQuery(EpochUnit.AUTO, DateOrder.AUTO));
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    // Libraries look for their services and resources there.
    thread.setContextClassLoader(method.getDeclaringClass().getClassLoader());
    try {
      return frame.fill(
          result,
          frame.withoutFailed(rows),
          row -> {
            hold(invoke(method, arguments, row), slot);
            Column value = slot.rows().field(0);
            Arguments.checkLength(length(0, value), length(row, arguments));
            result.add(value, 0);
          });
    } finally {
      thread.setContextClassLoader(before);
    }
  }

  private @Nullable Object invoke(Method method, Column[] arguments, int row) {
    @Nullable Object[] values = new Object[arguments.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = Values.plain(arguments[i], row, operands.get(i).type());
      if (values[i] == null && function.parameters().get(i).isPrimitive()) {
        return null;
      }
    }
    try {
      return method.invoke(null, values);
    } catch (InvocationTargetException e) {
      throw new RowFailure(
          UserCode.blameRecord(
              "the function " + function.name(),
              method.getDeclaringClass(),
              e.getTargetException()));
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The slot checks the value as it would a record's. */
  private void hold(@Nullable Object value, StructSlot slot) {
    slot.clear();
    try {
      slot.field(0).put(value);
    } catch (BadRecord e) {
      throw new RowFailure(
          "the function %s returned a value that does not fit the type %s"
              .formatted(function.name(), type()));
    }
  }

  private static long length(int row, Column... columns) {
    long length = 0;
    for (Column column : columns) {
      length += column instanceof BytesColumn bytes ? bytes.length(row) : 0;
    }
    return length;
  }
}
