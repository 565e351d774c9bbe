package dev.calve.internal.table;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.column.BytesColumn;
import dev.calve.internal.column.Column;
import dev.calve.internal.column.Columns;
import dev.calve.internal.column.LongColumn;
import dev.calve.internal.column.Values;
import dev.calve.internal.parquet.HalfFloats;
import dev.calve.internal.parquet.Int96;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.function.BiFunction;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.Float16LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UnknownLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Converts a column of a data file to the type that the table has for it. Besides Iceberg's own
 * types, it takes those of files that were registered as they are, as by pyiceberg's {@code
 * add_files}.
 */
final class StoredTypes {

  private StoredTypes() {}

  /**
   * Null if the types do not go together. The function throws {@link ArithmeticException} if the
   * table's type cannot hold a value.
   */
  static @Nullable UnaryOperator<Column> conversion(PrimitiveType stored, Type type) {
    PrimitiveTypeName physical = stored.getPrimitiveTypeName();
    LogicalTypeAnnotation logical = stored.getLogicalTypeAnnotation();
    if (logical instanceof UnknownLogicalTypeAnnotation || type.typeId() == TypeID.UNKNOWN) {
      return column -> Columns.repeat(type, null, column.size());
    }
    boolean isWhole = physical == PrimitiveTypeName.INT32 || physical == PrimitiveTypeName.INT64;
    boolean isBytes =
        physical == PrimitiveTypeName.BINARY || physical == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
    boolean isDecimal = logical instanceof DecimalLogicalTypeAnnotation;
    return switch (type.typeId()) {
      case BOOLEAN -> asItIs(physical == PrimitiveTypeName.BOOLEAN);
      case INTEGER, LONG, DATE -> isWhole && !isDecimal ? whole(stored, type) : null;
      case FLOAT, DOUBLE ->
          logical instanceof Float16LogicalTypeAnnotation
              ? each(type, (from, row) -> HalfFloats.read(bytes(from, row)))
              : asItIs(
                  physical == PrimitiveTypeName.FLOAT
                      || (physical == PrimitiveTypeName.DOUBLE && type.typeId() == TypeID.DOUBLE));
      case DECIMAL -> decimal(stored, (DecimalType) type);
      case TIME, TIMESTAMP, TIMESTAMP_NANO ->
          physical == PrimitiveTypeName.INT96
              ? int96(type)
              : isWhole && !isDecimal ? time(logical, type) : null;
      case UUID -> asItIs(isBytes && stored.getTypeLength() == 2 * Long.BYTES);
      case FIXED -> asItIs(isBytes && stored.getTypeLength() == ((Types.FixedType) type).length());
      default -> asItIs(isBytes && !isDecimal && type.isPrimitiveType());
    };
  }

  private static @Nullable UnaryOperator<Column> asItIs(boolean goTogether) {
    return goTogether ? UnaryOperator.identity() : null;
  }

  private static UnaryOperator<Column> whole(PrimitiveType stored, Type type) {
    boolean isLong = type.typeId() == TypeID.LONG;
    if (!isUnsigned(stored)) {
      return isLong || stored.getPrimitiveTypeName() == PrimitiveTypeName.INT32
          ? UnaryOperator.identity()
          : eachLong(Math::toIntExact);
    }
    return eachLong(
        value -> {
          long number = unsigned(stored, value).longValueExact();
          return isLong ? number : Math.toIntExact(number);
        });
  }

  private static boolean isUnsigned(PrimitiveType stored) {
    return stored.getLogicalTypeAnnotation() instanceof IntLogicalTypeAnnotation whole
        && !whole.isSigned();
  }

  private static BigInteger unsigned(PrimitiveType stored, long value) {
    return stored.getPrimitiveTypeName() == PrimitiveTypeName.INT32
        ? BigInteger.valueOf(Integer.toUnsignedLong((int) value))
        : new BigInteger(Long.toUnsignedString(value));
  }

  private static @Nullable UnaryOperator<Column> decimal(PrimitiveType stored, DecimalType type) {
    if (isUnsigned(stored)) {
      return each(
          type,
          (from, row) ->
              Values.fitted(new BigDecimal(unsigned(stored, ((LongColumn) from).get(row))), type));
    }
    if (!(stored.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation decimal)
        || decimal.getScale() != type.scale()) {
      return null;
    }
    boolean isBytes = stored.getPrimitiveTypeName().javaType == Binary.class;
    boolean isSame =
        Column.of(type) instanceof LongColumn
            ? !isBytes
            : stored.getPrimitiveTypeName() == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY
                && stored.getTypeLength() == TypeUtil.decimalRequiredBytes(type.precision());
    if (isSame && decimal.getPrecision() <= type.precision()) {
      return UnaryOperator.identity();
    }
    return each(
        type,
        (from, row) -> {
          BigInteger unscaled =
              from instanceof BytesColumn bytes
                  ? new BigInteger(bytes.data(), bytes.start(row), bytes.length(row))
                  : BigInteger.valueOf(((LongColumn) from).get(row));
          return Values.fitted(new BigDecimal(unscaled, type.scale()), type);
        });
  }

  private static UnaryOperator<Column> time(@Nullable LogicalTypeAnnotation logical, Type type) {
    long wanted = nanosPerUnit(type);
    TimeUnit unit =
        logical instanceof TimeLogicalTypeAnnotation time
            ? time.getUnit()
            : logical instanceof TimestampLogicalTypeAnnotation time ? time.getUnit() : null;
    // Version 3 lets a date become a timestamp.
    long stored =
        unit == null
            ? logical instanceof DateLogicalTypeAnnotation ? Values.MICROS_PER_DAY * 1_000 : wanted
            : switch (unit) {
              case MILLIS -> 1_000_000;
              case MICROS -> 1_000;
              case NANOS -> 1;
            };
    return stored == wanted
        ? UnaryOperator.identity()
        : eachLong(
            value ->
                stored < wanted
                    ? Math.floorDiv(value, wanted / stored)
                    : Math.multiplyExact(value, stored / wanted));
  }

  private static UnaryOperator<Column> int96(Type type) {
    return each(type, (from, row) -> Int96.read(bytes(from, row), nanosPerUnit(type)));
  }

  private static long nanosPerUnit(Type time) {
    return time.typeId() == TypeID.TIMESTAMP_NANO ? 1 : 1_000;
  }

  private static ByteBuffer bytes(Column from, int row) {
    return ByteBuffer.wrap(requireNonNull(((BytesColumn) from).copy(row)));
  }

  private static UnaryOperator<Column> eachLong(LongUnaryOperator change) {
    return from -> {
      LongColumn to = new LongColumn();
      for (int row = 0; row < from.size(); row++) {
        if (from.isNull(row)) {
          to.addNull();
        } else {
          to.add(change.applyAsLong(((LongColumn) from).get(row)));
        }
      }
      return to;
    };
  }

  private static UnaryOperator<Column> each(Type type, BiFunction<Column, Integer, Object> value) {
    return from -> {
      Column to = Column.of(type);
      for (int row = 0; row < from.size(); row++) {
        Columns.add(to, type, from.isNull(row) ? null : value.apply(from, row));
      }
      return to;
    };
  }
}
