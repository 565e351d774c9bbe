package dev.calve.internal.schema.query;

import dev.calve.internal.column.StructColumn;
import java.util.BitSet;
import java.util.Optional;
import java.util.Set;

/** Finds rows of other tables by their keys. */
public interface Lookups {
  /** Gives each key a row of nulls, for a sample that only shows which columns records have. */
  Lookups BLANK =
      (lookup, keys, wanted) -> {
        StructColumn rows = StructColumn.of(lookup.columns().fields());
        rows.endRows(keys.size(), false);
        return Optional.of(new Matches(rows, new BitSet()));
      };

  /**
   * What a search has found.
   *
   * @param rows one for each key, which is null if the table has none
   * @param ambiguous the keys that several rows have
   */
  record Matches(StructColumn rows, BitSet ambiguous) {}

  /**
   * Empty if the rows would take more than {@link Limits#JOINED_BYTES}.
   *
   * @param keys rows of {@link Lookup#keyColumns}, of which only the {@code wanted} count
   */
  Optional<Matches> find(Lookup lookup, StructColumn keys, BitSet wanted);

  /** The snapshots that have answered since the last call, each as {@code TABLE@ID}. */
  default Set<String> takeSnapshots() {
    return Set.of();
  }
}
