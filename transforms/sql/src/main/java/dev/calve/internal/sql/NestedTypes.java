package dev.calve.internal.sql;

import dev.calve.internal.config.Limits;
import dev.calve.internal.schema.convert.BadRecord;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/** Makes the types of computed lists, structs and maps, within the limits of a table. */
final class NestedTypes {
  private NestedTypes() {}

  static Type listOf(Type element) {
    return withFreshIds(Types.ListType.ofOptional(0, element));
  }

  static StructType structOf(List<String> names, List<Type> types) {
    Set<String> seen = new HashSet<>();
    List<NestedField> fields = new ArrayList<>();
    for (String name : names) {
      if (name.isEmpty()
          || name.length() > Limits.NAME_LENGTH
          || !seen.add(name.toLowerCase(Locale.ROOT))) {
        throw new BadQuery(
            "A struct cannot have the field "
                + BadRecord.quote(name)
                + ": each needs a name of its own, of 1 to "
                + Limits.NAME_LENGTH
                + " characters. NAMED_STRUCT gives names.");
      }
      fields.add(NestedField.optional(fields.size(), name, types.get(fields.size())));
    }
    return withFreshIds(StructType.of(fields)).asStructType();
  }

  static Type mapOf(Type key, Type value) {
    return withFreshIds(Types.MapType.ofOptional(0, 1, key, value));
  }

  private static Type withFreshIds(Type type) {
    if (depth(type) > Limits.NESTING) {
      throw BadQuery.tooDeep();
    }
    AtomicInteger ids = new AtomicInteger();
    Type fresh = TypeUtil.assignFreshIds(type, ids::incrementAndGet);
    if (ids.get() > Limits.COLUMNS) {
      throw new BadQuery("A value may have at most " + Limits.COLUMNS + " fields.");
    }
    return fresh;
  }

  private static int depth(Type type) {
    return type.isNestedType()
        ? 1
            + type.asNestedType().fields().stream()
                .mapToInt(field -> depth(field.type()))
                .max()
                .orElse(0)
        : 0;
  }
}
