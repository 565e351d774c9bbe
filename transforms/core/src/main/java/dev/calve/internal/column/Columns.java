package dev.calve.internal.column;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.iceberg.util.DecimalUtil;
import org.apache.iceberg.util.UUIDUtil;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantMetadata;
import org.apache.iceberg.variants.VariantValue;
import org.jspecify.annotations.Nullable;

/** Puts values that a table already holds into columns. Unlike a slot, it checks nothing. */
public final class Columns {
  private Columns() {}

  /** Adds a value as Iceberg's generic readers give it, or as {@link Values#internal} does. */
  public static void add(Column to, Type type, @Nullable Object value) {
    if (value == null) {
      to.addNull();
    } else if (to instanceof LongColumn longs) {
      longs.add(bits(value));
    } else if (to instanceof BytesColumn bytes) {
      bytes.add(bytes(value, type));
    } else if (value instanceof Variant variant) {
      addVariant((StructColumn) to, variant.metadata(), variant.value());
    } else if (value instanceof Record record) {
      List<NestedField> fields = type.asStructType().fields();
      for (int i = 0; i < fields.size(); i++) {
        add(((StructColumn) to).field(i), fields.get(i).type(), record.get(i));
      }
      ((StructColumn) to).endRow();
    } else if (value instanceof Map<?, ?> map) {
      StructColumn entries = (StructColumn) ((ListColumn) to).elements();
      map.forEach(
          (key, each) -> {
            add(entries.field(0), type.asMapType().keyType(), key);
            add(entries.field(1), type.asMapType().valueType(), each);
            entries.endRow();
          });
      ((ListColumn) to).endList();
    } else {
      ((List<?>) value)
          .forEach(
              each -> add(((ListColumn) to).elements(), type.asListType().elementType(), each));
      ((ListColumn) to).endList();
    }
  }

  /** The same values with fewer of their fields, which are found by name. Nothing is copied. */
  public static Column narrow(Column values, Type from, Type to) {
    if (!from.isNestedType() || from.equals(to)) {
      return values;
    } else if (values instanceof ListColumn lists) {
      return lists.withElements(
          narrow(lists.elements(), Containers.entry(from), Containers.entry(to)));
    }
    StructColumn struct = (StructColumn) values;
    List<NestedField> all = from.asStructType().fields();
    return struct.withFields(
        to.asStructType().fields().stream()
            .map(
                field -> {
                  NestedField whole = from.asStructType().field(field.name());
                  return narrow(struct.field(all.indexOf(whole)), whole.type(), field.type());
                })
            .toArray(Column[]::new));
  }

  /** A column that has one value so many times. */
  public static Column repeat(Type type, @Nullable Object value, int count) {
    Column all = Column.of(type);
    if (value == null || count == 0) {
      all.addNulls(count);
      return all;
    }
    add(all, type, value);
    while (all.size() < count) {
      all.addAll(all, 0, Math.min(all.size(), count - all.size()));
    }
    return all;
  }

  public static void addVariant(StructColumn to, VariantMetadata metadata, VariantValue value) {
    ByteBuffer dictionary =
        ByteBuffer.allocate(metadata.sizeInBytes()).order(ByteOrder.LITTLE_ENDIAN);
    ByteBuffer body = ByteBuffer.allocate(value.sizeInBytes()).order(ByteOrder.LITTLE_ENDIAN);
    metadata.writeTo(dictionary, 0);
    value.writeTo(body, 0);
    ((BytesColumn) to.field(0)).add(dictionary.array());
    ((BytesColumn) to.field(1)).add(body.array());
    to.endRow();
  }

  private static long bits(Object value) {
    if (value instanceof Float || value instanceof Double) {
      return Double.doubleToLongBits(((Number) value).doubleValue());
    } else if (value instanceof BigDecimal decimal) {
      return decimal.unscaledValue().longValue();
    } else if (value instanceof Number number) {
      return number.longValue();
    } else if (value instanceof LocalDate date) {
      return date.toEpochDay();
    } else if (value instanceof LocalTime time) {
      return DateTimeUtil.microsFromTime(time);
    } else if (value instanceof LocalDateTime time) {
      return DateTimeUtil.microsFromTimestamp(time);
    } else if (value instanceof OffsetDateTime time) {
      return DateTimeUtil.microsFromTimestamptz(time);
    }
    return (Boolean) value ? 1 : 0;
  }

  private static byte[] bytes(Object value, Type type) {
    if (value instanceof CharSequence text) {
      return text.toString().getBytes(UTF_8);
    } else if (value instanceof ByteBuffer buffer) {
      return ByteBuffers.toByteArray(buffer);
    } else if (value instanceof UUID uuid) {
      return UUIDUtil.convert(uuid);
    } else if (value instanceof BigDecimal decimal) {
      DecimalType size = (DecimalType) type;
      return DecimalUtil.toReusedFixLengthBytes(
          size.precision(),
          size.scale(),
          decimal,
          new byte[TypeUtil.decimalRequiredBytes(size.precision())]);
    }
    return (byte[]) value;
  }
}
