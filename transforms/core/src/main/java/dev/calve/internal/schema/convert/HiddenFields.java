package dev.calve.internal.schema.convert;

import dev.calve.internal.column.Containers;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/**
 * The fields of a record that must not reach its row, as paths in lower case. A path passes through
 * lists, and so names that field in each element.
 */
public record HiddenFields(Set<List<String>> paths) implements Serializable {
  public static final HiddenFields NONE = new HiddenFields(Set.of());

  public static HiddenFields of(Stream<List<String>> paths) {
    return new HiddenFields(
        Set.copyOf(paths.map(path -> path.stream().map(HiddenFields::lower).toList()).toList()));
  }

  public boolean isEmpty() {
    return paths.isEmpty();
  }

  /** Whether this field is hidden whole. */
  public boolean hides(String name) {
    return !isEmpty() && paths.contains(List.of(lower(name)));
  }

  /** Whether the field at this path is hidden, or one around it. */
  public boolean hides(List<String> path) {
    return !path.isEmpty()
        && (hides(path.get(0)) || within(path.get(0)).hides(path.subList(1, path.size())));
  }

  /** What is hidden inside a field. */
  public HiddenFields within(String name) {
    return isEmpty() ? this : within(Set.of(lower(name)));
  }

  /** The same, for a field that goes by any of these names in lower case. */
  HiddenFields within(Set<String> names) {
    return of(
        paths.stream()
            .filter(path -> path.size() > 1 && names.contains(path.get(0)))
            .map(path -> path.subList(1, path.size())));
  }

  /** The columns that are left. A struct goes with its last field. */
  public StructType removeFrom(StructType type) {
    List<NestedField> left = new ArrayList<>();
    for (NestedField field : type.fields()) {
      Type rest = within(field.name()).removeFromAny(field.type());
      if (!hides(field.name())
          && !(innermost(rest) instanceof StructType struct && struct.fields().isEmpty())) {
        left.add(NestedField.from(field).ofType(rest).build());
      }
    }
    return StructType.of(left);
  }

  /** Whether a column with these fields inside it takes its values whole, as text or a map does. */
  public boolean wouldLeakInto(Type column) {
    return !isEmpty() && !innermost(column).isStructType();
  }

  private Type removeFromAny(Type type) {
    if (isEmpty() || type.isMapType()) {
      return type;
    }
    return type.isStructType()
        ? removeFrom(type.asStructType())
        : Containers.withContents(type, this::removeFromAny);
  }

  private static Type innermost(Type type) {
    return type.isListType() ? innermost(type.asListType().elementType()) : type;
  }

  private static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
