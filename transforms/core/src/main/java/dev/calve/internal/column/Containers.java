package dev.calve.internal.column;

import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.ListType;
import org.apache.iceberg.types.Types.MapType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/** Types with others inside. The contents of a list are its elements, and of a map its values. */
public final class Containers {
  private Containers() {}

  /** The ids of these fields, and of all the fields inside them. */
  public static Set<Integer> ids(Stream<NestedField> fields) {
    return fields
        .flatMap(field -> TypeUtil.indexById(StructType.of(field)).keySet().stream())
        .collect(toSet());
  }

  /** The field of a list's elements or of a map's values. */
  public static NestedField contents(Type container) {
    List<NestedField> fields = container.asNestedType().fields();
    return fields.get(fields.size() - 1);
  }

  /** The same list or map with another type of contents. Any other type stays as it is. */
  public static Type withContents(Type type, UnaryOperator<Type> change) {
    if (type instanceof ListType list) {
      Type element = change.apply(list.elementType());
      return list.isElementOptional()
          ? ListType.ofOptional(list.elementId(), element)
          : ListType.ofRequired(list.elementId(), element);
    }
    if (type instanceof MapType map) {
      Type value = change.apply(map.valueType());
      return map.isValueOptional()
          ? MapType.ofOptional(map.keyId(), map.valueId(), map.keyType(), value)
          : MapType.ofRequired(map.keyId(), map.valueId(), map.keyType(), value);
    }
    return type;
  }

  /** The type of what a {@link ListColumn} holds: a list's element, or a map's entry. */
  public static Type entry(Type type) {
    return type.isListType()
        ? type.asListType().elementType()
        : StructType.of(type.asMapType().fields());
  }
}
