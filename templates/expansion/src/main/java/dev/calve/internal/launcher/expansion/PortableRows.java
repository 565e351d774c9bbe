package dev.calve.internal.launcher.expansion;

import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.ReadableInstant;

/**
 * Gives a write's results snake-case names, and their times as ISO 8601 text. Python rewrites the
 * coder of a timestamp, to microseconds or under YAML to milliseconds, so neither kind fits both.
 */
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
        Setting.nameOf(field.getName()), type.equals(FieldType.DATETIME) ? FieldType.STRING : type);
  }

  private static Row convert(Row row, Schema schema) {
    Row.Builder converted = Row.withSchema(schema);
    for (Object value : row.getValues()) {
      converted.addValue(
          value instanceof ReadableInstant time ? time.toInstant().toString() : value);
    }
    return converted.build();
  }
}
