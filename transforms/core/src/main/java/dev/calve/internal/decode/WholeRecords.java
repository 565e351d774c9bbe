package dev.calve.internal.decode;

import dev.calve.internal.batch.TableRows;
import dev.calve.internal.column.Column;
import dev.calve.internal.column.Columns;
import dev.calve.internal.column.StructColumn;
import dev.calve.internal.format.Change;
import dev.calve.internal.schema.convert.FieldLookup;
import dev.calve.internal.schema.convert.StructSlot;
import dev.calve.internal.schema.convert.TypedColumns;
import dev.calve.internal.schema.query.Projection;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Decodes records only once for a query that keeps them whole: for their table, from whose columns
 * the query then reads. That serves only if each of an input's records fits the table as it is.
 * Otherwise they are decoded for the query first, as one that it drops must change no schema.
 */
final class WholeRecords {
  /** So many inputs go the long way after one had to, so that bad records waste few tries. */
  private static final int SKIPPED = 8;

  private final Projection query;
  private final TableDecoder table;
  private int toSkip;

  WholeRecords(Projection query, TableDecoder table) {
    this.query = query;
    this.table = table;
  }

  static boolean suit(Projection query) {
    return query.keepsRecord()
        && query.patches().isEmpty()
        && query.hidden().removeFrom(query.input().asStruct()).equals(query.input().asStruct());
  }

  Optional<EventRows> decode(Input input) {
    if (input.hasChanges() || input.tableColumns() != null || input.size() == 0 || toSkip-- > 0) {
      return Optional.empty();
    }
    Input hiding =
        new ForwardingInput(input) {
          @Override
          public IntPredicate decoder(StructSlot row) {
            return source.decoder(row.hiding(query.hidden()));
          }

          @Override
          public @Nullable Change change(int index) {
            return source.change(index);
          }
        };
    Optional<EventRows> events = table.decodeIfAllFit(hiding).flatMap(this::asEvents);
    toSkip = events.isPresent() ? 0 : SKIPPED;
    return events;
  }

  private Optional<EventRows> asEvents(TableRows rows) {
    StructType columns = rows.schema().asStruct();
    List<NestedField> own = new ArrayList<>();
    List<Column> values = new ArrayList<>();
    for (int i = 0; i < columns.fields().size(); i++) {
      NestedField field = columns.fields().get(i);
      Column column = rows.values().field(i);
      if (FieldLookup.find(query.output(), field.name()) == null) {
        own.add(field);
        values.add(column);
      } else if (!column.isNull(0) || !column.isAlike(0, column.size())) {
        return Optional.empty();
      }
    }
    return has(columns, query.input().asStruct())
        ? Optional.of(
            new EventRows(
                (StructColumn) Columns.narrow(rows.values(), columns, query.input().asStruct()),
                new TypedColumns(StructType.of(own), values)))
        : Optional.empty();
  }

  /** Whether the table's values are those that the query would have read. */
  private static boolean has(Type table, Type input) {
    if (table.typeId() != input.typeId() || !table.isNestedType()) {
      return table.equals(input);
    }
    List<NestedField> fields = table.asNestedType().fields();
    return input.asNestedType().fields().stream()
        .allMatch(
            wanted ->
                fields.stream()
                    .anyMatch(
                        field ->
                            field.name().equals(wanted.name())
                                && field.writeDefault() == null
                                && has(field.type(), wanted.type())));
  }
}
