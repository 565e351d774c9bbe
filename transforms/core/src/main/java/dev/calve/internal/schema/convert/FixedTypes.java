package dev.calve.internal.schema.convert;

import dev.calve.internal.table.Replacements;
import dev.calve.internal.table.Summaries;
import dev.calve.internal.table.SummaryKeys;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;

/** The columns of a table whose type can be widened, but not replaced by another. */
public final class FixedTypes {
  public static final FixedTypes NONE = new FixedTypes(Map.of());

  private final Map<Integer, String> reasons;

  private FixedTypes(Map<Integer, String> reasons) {
    this.reasons = reasons;
  }

  /** {@code keys} are the names of the columns by which the options match rows. */
  public static FixedTypes of(Table table, List<String> keys) {
    Schema schema = Replacements.of(table).schema();
    if (keys.isEmpty() && schema.identifierFieldIds().isEmpty() && hasTakenChanges(table)) {
      return ofWholeRows(schema);
    }
    Map<Integer, String> own = new HashMap<>();
    TypeUtil.indexById(schema.asStruct()).values().stream()
        .filter(field -> field.initialDefault() != null || field.writeDefault() != null)
        .forEach(field -> own.put(field.fieldId(), "it has a default value"));
    table
        .sortOrder()
        .fields()
        .forEach(field -> own.put(field.sourceId(), "the table is sorted by it"));
    table.specs().values().stream()
        .flatMap(spec -> spec.fields().stream())
        .forEach(field -> own.put(field.sourceId(), "the table is partitioned by it"));
    Stream.concat(
            schema.identifierFieldIds().stream(),
            keys.stream()
                .flatMap(name -> Stream.ofNullable(FieldLookup.find(schema.asStruct(), name)))
                .map(NestedField::fieldId))
        .forEach(id -> own.put(id, "rows are matched by it"));
    Map<Integer, String> all = new HashMap<>(own);
    Map<Integer, Integer> parents = TypeUtil.indexParents(schema.asStruct());
    own.forEach(
        (id, why) -> {
          for (Integer parent = parents.get(id); parent != null; parent = parents.get(parent)) {
            all.putIfAbsent(parent, why);
          }
        });
    return new FixedTypes(all);
  }

  /**
   * For a table with no key, whose changes find their rows by a hash of all values as they are
   * typed.
   */
  static FixedTypes ofWholeRows(Schema schema) {
    return new FixedTypes(
        TypeUtil.indexById(schema.asStruct()).keySet().stream()
            .collect(
                Collectors.toMap(
                    id -> id, id -> "the table has no key, so changes find their rows by it")));
  }

  private static boolean hasTakenChanges(Table table) {
    return StreamSupport.stream(table.snapshots().spliterator(), false)
        .anyMatch(snapshot -> Summaries.of(snapshot).containsKey(SummaryKeys.ROWS));
  }

  /** Why a column's type cannot be replaced, as a clause. */
  public Optional<String> reason(int id) {
    return Optional.ofNullable(reasons.get(id));
  }
}
