package dev.calve.internal.schema.convert;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.calve.internal.column.BytesColumn;
import dev.calve.internal.column.Column;
import dev.calve.internal.column.Containers;
import dev.calve.internal.column.ListColumn;
import dev.calve.internal.column.StructColumn;
import dev.calve.internal.table.Replacements;
import dev.calve.option.SchemaChanges;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/**
 * Fills the old columns that a table still has beside their {@linkplain Replacements replacements},
 * which readers go by until the change of type is finished. A value that fits only the new one is
 * null.
 */
public final class OldColumns {
  private static final ObjectReader JSON =
      new ObjectMapper()
          .readerFor(Object.class)
          .with(
              DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS,
              DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private final Schema stored;
  private final Map<Integer, NestedField> old;
  private final Schema given;
  private final Schema schema;

  /** For rows of this schema, which may be an earlier one of the table. */
  public OldColumns(Table table, Schema rows) {
    this.stored = table.schema();
    this.given = rows;
    this.old = Replacements.of(table).unfinished();
    old.entrySet()
        .removeIf(
            pair ->
                rows.findField(pair.getKey()) == null
                    || rows.findField(pair.getValue().fieldId()) != null);
    this.schema =
        old.isEmpty()
            ? rows
            : new Schema(
                rows.schemaId(),
                withOld(rows.asStruct()).asStructType().fields(),
                rows.identifierFieldIds());
  }

  public boolean isEmpty() {
    return old.isEmpty();
  }

  /** The schema of what {@link #addTo} returns. */
  public Schema schema() {
    return schema;
  }

  public StructColumn addTo(StructColumn rows) {
    return old.isEmpty() ? rows : (StructColumn) withOld(rows, given.asStruct());
  }

  private Type withOld(Type type) {
    if (!type.isStructType()) {
      return Containers.withContents(type, this::withOld);
    }
    List<NestedField> fields = new ArrayList<>();
    for (NestedField field : type.asStructType().fields()) {
      NestedField.Builder own = NestedField.from(field).ofType(withOld(field.type()));
      if (old.containsKey(field.fieldId())) {
        fields.add(
            NestedField.from(old.get(field.fieldId())).withName(field.name()).asOptional().build());
        own.withName(stored.findField(field.fieldId()).name());
      }
      fields.add(own.build());
    }
    return StructType.of(fields);
  }

  private Column withOld(Column column, Type type) {
    if (column instanceof ListColumn list) {
      return list.withElements(withOld(list.elements(), Containers.entry(type)));
    }
    if (!type.isStructType()) {
      return column;
    }
    List<NestedField> fields = type.asStructType().fields();
    List<Column> columns = new ArrayList<>();
    for (int i = 0; i < fields.size(); i++) {
      Column own = ((StructColumn) column).field(i);
      NestedField before = old.get(fields.get(i).fieldId());
      if (before != null) {
        columns.add(narrowed(own, fields.get(i).type(), before));
      }
      columns.add(withOld(own, fields.get(i).type()));
    }
    return ((StructColumn) column).withFields(columns.toArray(Column[]::new));
  }

  /** The values as an old column holds them. */
  public static Column narrowed(Column values, Type type, NestedField to) {
    Conversion conversion = new Conversion(SchemaChanges.REJECT);
    Column narrow = Column.of(to.type());
    Slot slot =
        Slot.of(
            new FieldPath(to.asOptional(), to.name(), null, conversion, HiddenFields.NONE), narrow);
    boolean isJson = type.typeId() == TypeID.STRING && !to.type().isPrimitiveType();
    for (int row = 0; row < values.size(); row++) {
      conversion.startRecord();
      try {
        if (isJson && !values.isNull(row)) {
          slot.put(JSON.<Object>readValue(((BytesColumn) values).copy(row)));
        } else {
          slot.put(values, row, type);
        }
      } catch (BadRecord | IOException fitsOnlyTheNew) {
        narrow.truncate(row);
        narrow.addNull();
      }
    }
    return narrow;
  }
}
