package dev.calve.internal.launcher.expansion;

import java.time.Instant;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.logicaltypes.SqlTypes;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.ReadableInstant;

/** Gives a write's results snake-case names, and the kind of timestamp that every SDK has. */
final class PortableRows extends PTransform<PCollection<Row>, PCollection<Row>> {
  private static final long serialVersionUID = 1L;

  @Override
  public PCollection<Row> expand(PCollection<Row> rows) {
    Schema schema =
        rows.getSchema().getFields().stream().map(PortableRows::field).collect(Schema.toSchema());
    return rows.apply(MapElements.into(TypeDescriptors.rows()).via(row -> convert(row, schema)))
        .setRowSchema(schema);
  }

  private static Schema.Field field(Schema.Field field) {
    FieldType type = field.getType();
    return Schema.Field.of(
        Setting.nameOf(field.getName()),
        type.equals(FieldType.DATETIME) ? FieldType.logicalType(SqlTypes.TIMESTAMP) : type);
  }

  private static Row convert(Row row, Schema schema) {
    Row.Builder converted = Row.withSchema(schema);
    for (Object value : row.getValues()) {
      converted.addValue(
          value instanceof ReadableInstant time ? Instant.ofEpochMilli(time.getMillis()) : value);
    }
    return converted.build();
  }
}
