package dev.calve.internal.schema.convert;

import dev.calve.internal.column.TypeChange;
import dev.calve.internal.config.ColumnPath;
import dev.calve.internal.ledger.rejects.Reason;
import java.util.HashSet;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.MapType;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * A field and where it lies in the schema, for messages.
 *
 * @param text the names from the table's row down to the field, joined by dots
 * @param parent null for the table's row
 * @param hidden what records may not fill inside it
 */
record FieldPath(
    NestedField field,
    String text,
    @Nullable FieldPath parent,
    Conversion conversion,
    HiddenFields hidden) {
  FieldPath child(NestedField child) {
    return new FieldPath(child, childText(child.name()), this, conversion, hiddenIn(child));
  }

  /** Records may still call a column that was renamed by its old name. */
  private HiddenFields hiddenIn(NestedField child) {
    if (hidden.isEmpty() || !field.type().isStructType()) {
      return hidden;
    }
    Set<String> names = new HashSet<>(Set.of(child.name().toLowerCase(Locale.ROOT)));
    conversion
        .policy
        .former()
        .in(field.fieldId())
        .forEach(
            (name, id) -> {
              if (id == child.fieldId()) {
                names.add(name);
              }
            });
    return hidden.within(names);
  }

  String childText(String name) {
    return parent == null ? name : text + "." + name;
  }

  /** Whether this is a map's key, or a part of one. */
  boolean isInKey() {
    return parent != null
        && (parent.isInKey()
            || (parent.field.type() instanceof MapType map && map.keyId() == field.fieldId()));
  }

  String cannotHold(String what) {
    Type type = field.type();
    String name =
        type.isPrimitiveType() ? type.toString() : type.typeId().name().toLowerCase(Locale.ROOT);
    return "Cannot write "
        + what
        + " to column "
        + BadRecord.quote(text)
        + " of type "
        + name
        + ".";
  }

  BadRecord wrongType(String what, Type betterType) {
    if (conversion.isMapperInput) {
      return new BadRecord(
          Reason.WRONG_TYPE,
          cannotHold(what) + " Give the field another type in the mapper's input schema.");
    } else if (conversion.isQueryInput) {
      FieldPath column = this;
      while (column.parent != null
          && (column.isInKey() || !column.parent.field.type().isStructType())) {
        column = column.parent;
      }
      Type type = column.field.equals(field) ? betterType : Types.StringType.get();
      return new BadRecord(
          Reason.WRONG_TYPE,
          cannotHold(what)
              + " To take such records, start the job with "
              + column.flag("--inputTypes", type)
              + ".");
    }
    FieldPath column = this;
    while (column.parent != null && column.isInKey()) {
      column = column.parent;
    }
    Optional<String> fixed = conversion.fixed.reason(column.field.fieldId());
    boolean isPossible =
        column.field.equals(field)
            && (fixed.isPresent() || TypeChange.isPossible(field.type(), betterType));
    return new BadRecord(
        Reason.WRONG_TYPE,
        cannotHold(what)
            + " To take such records, "
            + fixed
                .map(why -> "as " + why + ", start the job on a new table")
                .orElse("start the job")
            + " with "
            + column.flag("--columnTypes", isPossible ? betterType : Types.StringType.get())
            + ".");
  }

  /** The option that gives this field a type, quoted for a shell. */
  String flag(String name, Type type) {
    return name + "='" + (quotedPath() + ":" + TypeText.print(type)).replace("'", "'\\''") + "'";
  }

  private String quotedPath() {
    String name = ColumnPath.quote(field.name());
    return parent == null || parent.parent == null ? name : parent.quotedPath() + "." + name;
  }
}
