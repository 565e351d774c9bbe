package dev.calve.internal.decode;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.column.StructColumn;
import dev.calve.internal.column.Values;
import dev.calve.internal.ledger.rejects.Reason;
import dev.calve.internal.schema.convert.BadRecord;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.logicaltypes.EnumerationType;
import org.apache.beam.sdk.values.Row;
import org.apache.iceberg.types.Types.StructType;
import org.jspecify.annotations.Nullable;

/** Makes Beam rows of decoded records: the way back from {@link BeamRows}. */
final class DecodedRows {
  private DecodedRows() {}

  /** Throws {@link BadRecord} if a value fits its column, and not its narrower type in Beam. */
  static Row of(StructColumn rows, int row, StructType type, Schema schema) {
    return row((Map<?, ?>) requireNonNull(Values.plain(rows, row, type)), schema);
  }

  private static Row row(Map<?, ?> plain, Schema schema) {
    List<@Nullable Object> values = new ArrayList<>();
    for (Schema.Field field : schema.getFields()) {
      try {
        values.add(value(plain.get(field.getName()), field.getType()));
      } catch (IllegalArgumentException mayQuoteTheValue) {
        throw new BadRecord(
            Reason.WRONG_TYPE,
            "Cannot give the mapper the value of %s: %s cannot hold it. Give the field another type in its input schema."
                .formatted(BadRecord.quote(field.getName()), field.getType()));
      }
    }
    return Row.withSchema(schema).attachValues(values);
  }

  private static @Nullable Object value(@Nullable Object plain, FieldType type) {
    if (plain == null) {
      return fitting(null, type.getNullable());
    }
    return switch (type.getTypeName()) {
      case BYTE ->
          fitting(((Integer) plain).byteValue(), ((Integer) plain).byteValue() == (int) plain);
      case INT16 ->
          fitting(((Integer) plain).shortValue(), ((Integer) plain).shortValue() == (int) plain);
      case DATETIME ->
          fitting(
              org.joda.time.Instant.ofEpochMilli(((Instant) plain).toEpochMilli()),
              ((Instant) plain).truncatedTo(ChronoUnit.MILLIS).equals(plain));
      case ROW -> row((Map<?, ?>) plain, requireNonNull(type.getRowSchema()));
      case ARRAY, ITERABLE -> {
        List<@Nullable Object> list = new ArrayList<>();
        FieldType element = requireNonNull(type.getCollectionElementType());
        ((List<?>) plain).forEach(each -> list.add(value(each, element)));
        yield list;
      }
      case MAP -> {
        Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
        FieldType keys = requireNonNull(type.getMapKeyType());
        FieldType values = requireNonNull(type.getMapValueType());
        ((Map<?, ?>) plain).forEach((key, each) -> map.put(value(key, keys), value(each, values)));
        yield map;
      }
      case LOGICAL_TYPE -> logical(plain, requireNonNull(type.getLogicalType()));
      default -> plain;
    };
  }

  @SuppressWarnings("unchecked") // The column has the type that BeamRows gives the base type.
  private static @Nullable Object logical(Object plain, Schema.LogicalType<?, ?> type) {
    Object logical = type;
    if (logical instanceof EnumerationType names) {
      return names.valueOf(
          (String) requireNonNull(fitting(plain, names.getValues().contains(plain))));
    }
    return BeamRows.isPlain(type)
        ? plain
        : ((Schema.LogicalType<?, Object>) type)
            .toInputType(requireNonNull(value(plain, type.getBaseType())));
  }

  private static @Nullable Object fitting(@Nullable Object value, boolean fits) {
    if (!fits) {
      throw new IllegalArgumentException();
    }
    return value;
  }
}
