package dev.calve.internal.schema.query;

import dev.calve.internal.column.Containers;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.schema.convert.FieldLookup;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/** Checks that a source table has a query's columns, as a missing one would read as null. */
public final class SourceColumns {
  private SourceColumns() {}

  /** Why the query cannot read rows of this type, if it cannot. */
  public static Optional<String> refusal(Query query, StructType source) {
    return firstMissing(query.input(), source)
        .map(
            name ->
                "Cannot run the query: the source table has no column "
                    + BadRecord.quote(name)
                    + ". If it was renamed or dropped, start the job with a query that names the"
                    + " columns as they are now.");
  }

  /** The name of a column that the source lacks. */
  public static Optional<String> firstMissing(Schema columns, StructType source) {
    return missing(columns.asStruct(), source).findFirst().map(columns::findColumnName);
  }

  /** Those of the columns that the source still has. */
  public static Schema remaining(Schema columns, StructType source) {
    return TypeUtil.selectNot(
        columns, Containers.ids(missing(columns.asStruct(), source).map(columns::findField)));
  }

  private static Stream<Integer> missing(StructType wanted, StructType source) {
    return wanted.fields().stream()
        .flatMap(
            field -> {
              NestedField found = FieldLookup.find(source, field.name());
              if (found == null) {
                return Stream.of(field.fieldId());
              }
              return field.type().isStructType() && found.type().isStructType()
                  ? missing(field.type().asStructType(), found.type().asStructType())
                  : Stream.empty();
            });
  }
}
