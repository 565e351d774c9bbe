package dev.calve.internal.convert;

import dev.calve.DateOrder;
import dev.calve.internal.batch.StructColumn;
import dev.calve.internal.config.Limits;
import dev.calve.internal.rejects.Reason;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/** A struct, or a table's whole row. Names are matched without regard to case. */
public final class StructSlot extends ColumnSlot<StructColumn> {
  private final Slot[] fields;
  private final Map<String, Integer> byName = new HashMap<>();
  private final Map<String, Integer> byLowerCase = new HashMap<>();

  StructSlot(Place place, StructColumn column, Conversion conversion) {
    super(place, column, conversion);
    List<NestedField> members = place.field().type().asStructType().fields();
    fields = new Slot[members.size()];
    for (int i = 0; i < fields.length; i++) {
      fields[i] = Slot.of(place.child(members.get(i)), column.field(i), conversion);
      byName.put(members.get(i).name(), i);
      byLowerCase.putIfAbsent(members.get(i).name().toLowerCase(Locale.ROOT), i);
    }
  }

  /** Slots for a new, empty run of a table's rows. */
  public static StructSlot forRows(Schema schema, Conversion conversion) {
    Place root =
        new Place(NestedField.required(-1, "row", schema.asStruct()), "", null, conversion.spec);
    return new StructSlot(root, StructColumn.of(schema.columns()), conversion);
  }

  public StructColumn rows() {
    return column;
  }

  public int fieldCount() {
    return fields.length;
  }

  /** The index of the field with this name, or -1. */
  public int indexOf(String name) {
    // Another engine may have made columns that differ only by case.
    Integer index = byName.get(name);
    return index != null ? index : byLowerCase.getOrDefault(name.toLowerCase(Locale.ROOT), -1);
  }

  /** The slot of a field that the current row has not yet filled. */
  public Slot field(int index) {
    Slot field = fields[index];
    if (column.field(index).size() != column.size()) {
      throw twice(field.place.field().name());
    }
    return field;
  }

  /**
   * Notes that a record was written with this schema. The table gets all its columns, whether or
   * not the record has values for them. Pass the same object for the same schema.
   */
  public void declare(StructType written) {
    conversion.declare(written);
  }

  /** Says how the records that follow write their dates, unless the user has said it. */
  public void assume(DateOrder order) {
    conversion.assume(order);
  }

  public Misfit twice(String name) {
    return new Misfit(
        Reason.DUPLICATE_NAME,
        "Cannot write a record that has two values for column "
            + Misfit.quote(place.pathOf(name))
            + ". Names are matched without regard to case, so its producer must rename one.");
  }

  /** Notes that the current row has a value for which there is no column. */
  public void unknown(String name) {
    if (name.isEmpty() || name.length() > Limits.NAME_LENGTH) {
      throw cannotAdd(name);
    }
    conversion.wishFor(() -> cannotAdd(name));
  }

  private Misfit cannotAdd(String name) {
    return new Misfit(
        Reason.UNKNOWN_COLUMN,
        ("Cannot add a column for %s: a table has at most %d columns, and a name must have 1 to %d"
                + " characters and a path unlike that of every other column or partition field,"
                + " whatever its case. To keep a free-form object whole, give it the type string or"
                + " map in --columnTypes.")
            .formatted(Misfit.quote(place.pathOf(name)), Limits.COLUMNS, Limits.NAME_LENGTH));
  }

  /** Ends the row. Fields that it did not fill are null. */
  public void endRow() {
    for (int i = 0; i < fields.length; i++) {
      if (column.field(i).size() == column.size()) {
        fields[i].putNull();
      }
    }
    column.endRow();
  }

  @Override
  void putObject(Object value) {
    if (!(value instanceof Map<?, ?> members)) {
      super.putObject(value);
      return;
    }
    members.forEach(
        (name, member) -> {
          int index = indexOf(String.valueOf(name));
          if (index >= 0) {
            field(index).put(member);
          } else if (member != null) {
            unknown(String.valueOf(name));
          }
        });
    endRow();
  }
}
