package dev.calve.internal.sql.join;

import dev.calve.internal.column.Containers;
import dev.calve.internal.sql.expression.Expression;
import dev.calve.internal.sql.expression.Field;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/** Cuts types down to the fields that a query reads. Paths pass through lists. */
public final class ReadFields {
  private ReadFields() {}

  /** The paths of the fields that these expressions read. */
  public static List<List<String>> readBy(Stream<? extends Expression> expressions) {
    return expressions
        .flatMap(Expression::parts)
        .filter(Field.class::isInstance)
        .map(part -> ((Field) part).path())
        .distinct()
        .toList();
  }

  /** Paths into other columns are passed over. */
  static StructType select(StructType struct, Collection<List<String>> paths) {
    List<NestedField> fields = new ArrayList<>();
    for (NestedField field : struct.fields()) {
      List<List<String>> inner = within(field.name(), paths);
      if (!inner.isEmpty()) {
        fields.add(NestedField.from(field).ofType(selectAny(field.type(), inner)).build());
      }
    }
    return StructType.of(fields);
  }

  /** The rest of each path that begins with this name. */
  static List<List<String>> within(String name, Collection<List<String>> paths) {
    return paths.stream()
        .filter(path -> path.get(0).equals(name))
        .map(path -> path.subList(1, path.size()))
        .toList();
  }

  private static Type selectAny(Type type, List<List<String>> paths) {
    if (paths.contains(List.<String>of()) || type.isMapType()) {
      return type;
    }
    return type.isStructType()
        ? select(type.asStructType(), paths)
        : Containers.withContents(type, element -> selectAny(element, paths));
  }
}
