package dev.calve.internal.commit.upsert;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.calve.internal.batch.Changes;
import dev.calve.internal.batch.RowKey;
import dev.calve.internal.column.StructColumn;
import dev.calve.internal.commit.upsert.ChangeBatch.Change;
import dev.calve.internal.commit.upsert.LiveRows.Rows;
import dev.calve.internal.table.ColumnMapping;
import dev.calve.internal.table.Replacements;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Makes the rows of patches, which are changes that keep some of the old row's values: soft
 * deletes, and updates that leave unchanged values out.
 */
final class Patches {
  /** Only other streams' changes come between the delete and the insert that change a row's key. */
  private static final int MAX_RECENT_DELETES = 100_000;

  /** By key, the patched rows that are in no file yet, and that nothing has replaced. */
  final Map<ByteBuffer, RowVersion> rows = new LinkedHashMap<>();

  /** By log position. A patch that changes a row's key has the position of that row's delete. */
  private final Map<Long, RowVersion> recentDeletes = new LinkedHashMap<>();

  /**
   * Set for the changes that were logged during a copy. A row that the copy lacks was deleted
   * before it was read, so its patches do not matter.
   */
  boolean mayLackOldRows;

  private final Replacements replacements;
  private final Schema schema;
  private final Pass pass;
  private @Nullable Projected last;

  private record Projected(Changes run, StructColumn rows, List<Integer> newer) {}

  Patches(Table table, Pass pass) {
    this.replacements = Replacements.of(table);
    this.schema = replacements.schema();
    this.pass = pass;
  }

  RowVersion.Values values(Changes run, int patchIndex) {
    if (last == null || !last.run.equals(run)) {
      Set<Integer> known =
          run.schema().columns().stream()
              .map(column -> replacements.current(column.fieldId()))
              .collect(toSet());
      StructType all =
          StructType.of(schema.columns().stream().map(NestedField::asOptional).toList());
      last =
          new Projected(
              run,
              new ColumnMapping(replacements, Map.of(), null)
                  .between(run.schema().asStruct(), all)
                  .apply(run.patchRows()),
              schema.columns().stream()
                  .map(NestedField::fieldId)
                  .filter(id -> !known.contains(id))
                  .toList());
    }
    return new RowVersion.Values(last.rows, patchIndex, last.newer);
  }

  /** The row that a patch makes, given the live rows of its old key. Null if it makes none. */
  @Nullable RowVersion apply(Change change, RowKey key, @Nullable Rows live) {
    Changes.Patch patch = requireNonNull(change.patch());
    RowVersion moved = patch.from().length == 0 ? recentDeletes.get(change.logPosition()) : null;
    RowVersion old = moved != null || live == null ? moved : live.first();
    if (old == null && patch.rejectIfMissing() != null) {
      if (!mayLackOldRows) {
        pass.reject(patch.rejectIfMissing());
      }
      return null;
    }
    // A soft delete of an unknown key leaves a row only to remember its version.
    if (old == null
        && (change.version() == RowKey.NO_VERSION
            || patch.kept().stream()
                .map(schema::findField)
                .anyMatch(field -> field != null && field.isRequired()))) {
      return null;
    }
    RowVersion.Values values = requireNonNull(change.values());
    return RowVersion.patch(old, key, values, keptColumns(patch, values), change.version());
  }

  void noteDelete(long logPosition, RowVersion row) {
    if (logPosition != TruncateGuard.Point.UNKNOWN) {
      recentDeletes.put(logPosition, row);
      if (recentDeletes.size() > MAX_RECENT_DELETES) {
        recentDeletes.remove(recentDeletes.keySet().iterator().next());
      }
    }
  }

  void clear() {
    rows.clear();
    recentDeletes.clear();
  }

  private List<Integer> keptColumns(Changes.Patch patch, RowVersion.Values values) {
    // On some runners an earlier record can be decoded later, and only then add its column.
    return Stream.concat(
            patch.kept().stream().map(replacements::current),
            patch.keepsNewer() ? values.newer().stream() : Stream.empty())
        .toList();
  }
}
