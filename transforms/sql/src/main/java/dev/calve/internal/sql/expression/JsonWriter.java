package dev.calve.internal.sql.expression;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import dev.calve.internal.column.Column;
import dev.calve.internal.column.ListColumn;
import dev.calve.internal.column.PlainJson;
import dev.calve.internal.column.StructColumn;
import dev.calve.internal.column.Values;
import dev.calve.internal.column.VariantValues;
import dev.calve.internal.config.Limits;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.variants.PhysicalType;
import org.apache.iceberg.variants.VariantValue;
import org.jspecify.annotations.Nullable;

/** Writes one value as JSON with no spaces, and fails as soon as that is too long. */
final class JsonWriter {
  private static final JsonFactory JSON =
      JsonFactory.builder().enable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8).build();

  private final ByteArrayBuilder bytes = new ByteArrayBuilder();
  private final JsonGenerator out = JSON.createGenerator(bytes);
  private final LongConsumer checkLength;

  private JsonWriter(LongConsumer checkLength) throws IOException {
    this.checkLength = checkLength;
  }

  static byte[] write(Column values, int row, Type type, LongConsumer checkLength) {
    try {
      JsonWriter writer = new JsonWriter(checkLength);
      writer.add(values, row, type);
      return writer.finish();
    } catch (IOException e) {
      throw tooDeep();
    }
  }

  /**
   * A variant has each name only once, so its JSON is limited by a record's size and not by its
   * own.
   */
  static byte[] write(VariantValue value) {
    try {
      JsonWriter writer =
          new JsonWriter(length -> Arguments.checkLength(length, Limits.RECORD_BYTES));
      writer.add(value);
      return writer.finish();
    } catch (IOException e) {
      throw tooDeep();
    }
  }

  /** Nothing else makes a generator fail that writes to memory. */
  private static RowFailure tooDeep() {
    return new RowFailure("a value is nested too deeply for JSON");
  }

  private byte[] finish() throws IOException {
    out.close();
    checkLength.accept(bytes.size());
    return bytes.toByteArray();
  }

  private void add(Column values, int row, Type type) throws IOException {
    checkLength.accept(bytes.size());
    if (values.isNull(row)) {
      out.writeNull();
    } else if (type.isVariantType()) {
      add(VariantValues.variant((StructColumn) values, row).value());
    } else if (values instanceof StructColumn struct) {
      out.writeStartObject();
      List<NestedField> fields = type.asStructType().fields();
      for (int i = 0; i < fields.size(); i++) {
        out.writeFieldName(fields.get(i).name());
        add(struct.field(i), row, fields.get(i).type());
      }
      out.writeEndObject();
    } else if (values instanceof ListColumn lists && type.isListType()) {
      out.writeStartArray();
      for (int at = lists.start(row); at < lists.end(row); at++) {
        add(lists.elements(), at, type.asListType().elementType());
      }
      out.writeEndArray();
    } else if (values instanceof ListColumn maps) {
      StructColumn entries = (StructColumn) maps.elements();
      out.writeStartObject();
      for (int at = maps.start(row); at < maps.end(row); at++) {
        out.writeFieldName(text(Values.plain(entries.field(0), at, type.asMapType().keyType())));
        add(entries.field(1), at, type.asMapType().valueType());
      }
      out.writeEndObject();
    } else {
      addPrimitive(Values.plain(values, row, type));
    }
  }

  private void add(VariantValue value) throws IOException {
    checkLength.accept(bytes.size());
    if (value.type() == PhysicalType.OBJECT) {
      out.writeStartObject();
      for (String name : value.asObject().fieldNames()) {
        out.writeFieldName(name);
        add(value.asObject().get(name));
      }
      out.writeEndObject();
    } else if (value.type() == PhysicalType.ARRAY) {
      out.writeStartArray();
      for (int i = 0; i < value.asArray().numElements(); i++) {
        add(value.asArray().get(i));
      }
      out.writeEndArray();
    } else {
      addPrimitive(VariantValues.plain(value));
    }
  }

  private void addPrimitive(@Nullable Object plain) throws IOException {
    if (plain == null) {
      out.writeNull();
    } else if (plain instanceof Boolean truth) {
      out.writeBoolean(truth);
    } else if (plain instanceof Number number && Double.isFinite(number.doubleValue())) {
      out.writeNumber(text(number));
    } else {
      out.writeString(text(plain));
    }
  }

  private static String text(@Nullable Object plain) {
    // Java's own shortest form of a double differs between its versions.
    if (plain instanceof Double number) {
      return NumberOutput.toString(number.doubleValue(), true);
    } else if (plain instanceof Float number) {
      return NumberOutput.toString(number.floatValue(), true);
    } else if (plain instanceof BigDecimal number) {
      return number.toPlainString();
    } else if (plain instanceof LocalDateTime time) {
      return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time);
    } else if (plain instanceof LocalTime time) {
      return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
    } else if (plain instanceof Instant time) {
      return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(time.atOffset(ZoneOffset.UTC));
    } else if (plain instanceof byte[] raw) {
      return Base64.getEncoder().encodeToString(raw);
    }
    return plain instanceof Map || plain instanceof List
        ? PlainJson.write(plain)
        : String.valueOf(plain);
  }
}
