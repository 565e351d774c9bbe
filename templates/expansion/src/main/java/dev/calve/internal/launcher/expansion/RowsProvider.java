package dev.calve.internal.launcher.expansion;

import dev.calve.WriteResult;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.launcher.job.Sinks;
import dev.calve.internal.launcher.options.SinkOptions;
import java.util.List;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.logicaltypes.UnknownLogicalType;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionRowTuple;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/** {@link dev.calve.WriteRows} for other SDKs. */
public final class RowsProvider extends CalveProvider<SinkOptions> {
  public RowsProvider() {
    super(
        "write_rows",
        "Writes rows to Iceberg tables, each once. Bounded input makes one snapshot.",
        SinkOptions.class,
        Settings.ofRows());
  }

  @Override
  public List<String> inputCollectionNames() {
    return List.of("input");
  }

  @Override
  WriteResult write(PCollectionRowTuple input, SinkOptions options, Caller caller) {
    if (input.getAll().size() != 1) {
      throw new BadOptionException(
          "Cannot write %d collections: give one, or flatten them first."
              .formatted(input.getAll().size()));
    }
    PCollection<Row> rows = input.getSinglePCollection();
    if (!rows.hasSchema()) {
      throw new BadOptionException(
          "Cannot write elements that have no schema: make each a beam.Row or a NamedTuple.");
    }
    checkTypes("", FieldType.row(rows.getSchema()));
    if (rows.isBounded() == PCollection.IsBounded.UNBOUNDED) {
      caller.checkUnboundedRows();
    }
    return rows.apply("Write", Sinks.rows(options));
  }

  /** Such a field would be stored in the caller's own encoding, which no reader knows. */
  private static void checkTypes(String path, @Nullable FieldType type) {
    if (type == null) {
      return;
    }
    if (type.getLogicalType() instanceof UnknownLogicalType<?> unknown) {
      throw new BadOptionException(
          ("Cannot write the field '%s': Java does not know its type, %s. Give it a plain type,"
                  + " as in beam.Row(id=int(x)), or with a NamedTuple and with_output_types.")
              .formatted(path, unknown.getIdentifier()));
    }
    checkTypes(path, type.getCollectionElementType());
    checkTypes(path, type.getMapKeyType());
    checkTypes(path, type.getMapValueType());
    Schema row = type.getRowSchema();
    if (row != null) {
      String prefix = path.isEmpty() ? "" : path + ".";
      row.getFields().forEach(field -> checkTypes(prefix + field.getName(), field.getType()));
    }
  }
}
