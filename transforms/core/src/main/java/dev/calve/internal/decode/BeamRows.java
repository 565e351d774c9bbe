package dev.calve.internal.decode;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.logicaltypes.EnumerationType;
import org.apache.beam.sdk.schemas.logicaltypes.FixedBytes;
import org.apache.beam.sdk.schemas.logicaltypes.FixedPrecisionNumeric;
import org.apache.beam.sdk.schemas.logicaltypes.NanosInstant;
import org.apache.beam.sdk.schemas.logicaltypes.SqlTypes;
import org.apache.beam.sdk.schemas.logicaltypes.Timestamp;
import org.apache.beam.sdk.values.Row;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.ListType;
import org.apache.iceberg.types.Types.MapType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.apache.iceberg.types.Types.TimestampType;
import org.jspecify.annotations.Nullable;

/**
 * Beam's types and values in Iceberg's terms. Beam's own conversion has no decimals, small integers
 * or microsecond instants, and turns a value that does not fit into a failure of the job.
 */
public final class BeamRows {
  /** For a decimal with no declared precision. A value with more places is rejected. */
  private static final Type ANY_DECIMAL = DecimalType.of(38, 9);

  private static final Map<String, Type> LOGICAL =
      Map.ofEntries(
          Map.entry(SqlTypes.DATE.getIdentifier(), Types.DateType.get()),
          Map.entry(SqlTypes.TIME.getIdentifier(), Types.TimeType.get()),
          Map.entry(SqlTypes.DATETIME.getIdentifier(), TimestampType.withoutZone()),
          Map.entry(SqlTypes.TIMESTAMP.getIdentifier(), TimestampType.withZone()),
          Map.entry(new NanosInstant().getIdentifier(), TimestampType.withZone()),
          Map.entry(Timestamp.IDENTIFIER, TimestampType.withZone()),
          Map.entry(SqlTypes.UUID.getIdentifier(), Types.UUIDType.get()));

  private BeamRows() {}

  /** The columns for rows of this schema. Their ids mean nothing. */
  public static StructType type(Schema schema) {
    List<NestedField> fields = new ArrayList<>();
    for (Schema.Field field : schema.getFields()) {
      fields.add(
          NestedField.builder()
              .withId(fields.size())
              .withName(field.getName())
              .ofType(type(field.getType()))
              .isOptional(field.getType().getNullable())
              .withDoc(field.getDescription().isEmpty() ? null : field.getDescription())
              .build());
    }
    return StructType.of(fields);
  }

  private static Type type(FieldType type) {
    return switch (type.getTypeName()) {
      case BOOLEAN -> Types.BooleanType.get();
      case BYTE, INT16, INT32 -> Types.IntegerType.get();
      case INT64 -> Types.LongType.get();
      case FLOAT -> Types.FloatType.get();
      case DOUBLE -> Types.DoubleType.get();
      case DECIMAL -> ANY_DECIMAL;
      case STRING -> Types.StringType.get();
      case BYTES -> Types.BinaryType.get();
      case DATETIME -> TimestampType.withZone();
      case ROW -> type(requireNonNull(type.getRowSchema()));
      case ARRAY, ITERABLE ->
          ListType.ofOptional(0, type(requireNonNull(type.getCollectionElementType())));
      case MAP ->
          MapType.ofOptional(
              0,
              1,
              type(requireNonNull(type.getMapKeyType())),
              type(requireNonNull(type.getMapValueType())));
      case LOGICAL_TYPE -> logical(requireNonNull(type.getLogicalType()));
    };
  }

  private static Type logical(Schema.LogicalType<?, ?> type) {
    Object logical = type;
    if (logical instanceof EnumerationType) {
      return Types.StringType.get();
    }
    if (logical instanceof FixedBytes fixed) {
      return Types.FixedType.ofLength(fixed.getLength());
    }
    if (logical instanceof FixedPrecisionNumeric
        && type.<Object>getArgument() instanceof Row size) {
      int precision = requireNonNull(size.getInt32("precision"));
      return DecimalType.of(
          precision < 1 || precision > 38 ? 38 : precision, requireNonNull(size.getInt32("scale")));
    }
    Type known = LOGICAL.get(type.getIdentifier());
    return known != null ? known : type(type.getBaseType());
  }

  /** A row in plain Java, as slots take it. */
  static Map<String, @Nullable Object> plain(Row row) {
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    for (int i = 0; i < row.getFieldCount(); i++) {
      Schema.Field field = row.getSchema().getField(i);
      values.put(field.getName(), plain(row.getValue(i), field.getType()));
    }
    return values;
  }

  private static @Nullable Object plain(@Nullable Object value, FieldType type) {
    if (value == null) {
      return null;
    }
    switch (type.getTypeName()) {
      case ARRAY, ITERABLE -> {
        List<@Nullable Object> list = new ArrayList<>();
        FieldType element = requireNonNull(type.getCollectionElementType());
        ((Iterable<?>) value).forEach(each -> list.add(plain(each, element)));
        return list;
      }
      case MAP -> {
        Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
        FieldType keys = requireNonNull(type.getMapKeyType());
        FieldType values = requireNonNull(type.getMapValueType());
        ((Map<?, ?>) value).forEach((key, each) -> map.put(plain(key, keys), plain(each, values)));
        return map;
      }
      case LOGICAL_TYPE -> {
        return plainLogical(value, requireNonNull(type.getLogicalType()));
      }
      default -> {
        return value instanceof Row row
            ? plain(row)
            : value instanceof org.joda.time.ReadableInstant time
                ? Instant.ofEpochMilli(time.getMillis())
                : value;
      }
    }
  }

  @SuppressWarnings("unchecked") // A row holds only values of its schema's types.
  private static @Nullable Object plainLogical(Object value, Schema.LogicalType<?, ?> type) {
    Object logical = type;
    if (logical instanceof EnumerationType names) {
      return names.toString((EnumerationType.Value) value);
    }
    return isPlain(type)
        ? value
        : plain(((Schema.LogicalType<Object, ?>) type).toBaseType(value), type.getBaseType());
  }

  /** Whether Beam holds the type's values as plain Java has them. */
  static boolean isPlain(Schema.LogicalType<?, ?> type) {
    return LOGICAL.containsKey(type.getIdentifier());
  }

  /** Roughly a value's size in bytes. */
  public static long weigh(@Nullable Object value) {
    if (value instanceof Row row) {
      return weigh(row.getValues());
    } else if (value instanceof Map<?, ?> map) {
      return weigh(map.keySet()) + weigh(map.values());
    } else if (value instanceof Iterable<?> all) {
      long sum = Long.BYTES;
      for (Object each : all) {
        sum += weigh(each);
      }
      return sum;
    }
    return (long) Long.BYTES
        + (value instanceof String text
            ? text.length()
            : value instanceof byte[] bytes ? bytes.length : 0);
  }
}
