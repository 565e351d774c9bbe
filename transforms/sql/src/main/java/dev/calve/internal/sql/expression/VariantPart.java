package dev.calve.internal.sql.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.calve.internal.column.StructColumn;
import dev.calve.internal.column.VariantValues;
import java.util.function.Consumer;
import org.apache.iceberg.variants.PhysicalType;
import org.apache.iceberg.variants.VariantArray;
import org.apache.iceberg.variants.VariantValue;
import org.jspecify.annotations.Nullable;

/** A value in a variant. Times and bytes, which JSON lacks, count as strings. */
record VariantPart(VariantValue value) implements JsonPart {
  static @Nullable VariantPart find(StructColumn variants, int row, JsonPath path) {
    VariantValue value = VariantValues.variant(variants, row).value();
    for (JsonPath.Step step : path.steps()) {
      value = enter(value, step);
      if (value == null) {
        return null;
      }
    }
    return new VariantPart(value);
  }

  @Override
  public byte @Nullable [] scalar() {
    if (value.type() == PhysicalType.STRING) {
      return value.asPrimitive().get().toString().getBytes(UTF_8);
    }
    byte[] json = isArray() || value.type() == PhysicalType.OBJECT ? null : json();
    return json == null ? null : new TextPart(json, 0, json.length).scalar();
  }

  @Override
  public byte @Nullable [] json() {
    return value.type() == PhysicalType.NULL ? null : JsonWriter.write(value);
  }

  @Override
  public boolean isArray() {
    return value.type() == PhysicalType.ARRAY;
  }

  @Override
  public void forEachElement(Consumer<JsonPart> each) {
    VariantArray array = value.asArray();
    for (int i = 0; i < array.numElements(); i++) {
      each.accept(new VariantPart(array.get(i)));
    }
  }

  private static @Nullable VariantValue enter(VariantValue value, JsonPath.Step step) {
    if (step.name() != null) {
      return value.type() == PhysicalType.OBJECT ? value.asObject().get(step.name()) : null;
    }
    return value.type() == PhysicalType.ARRAY && step.index() < value.asArray().numElements()
        ? value.asArray().get(step.index())
        : null;
  }
}
