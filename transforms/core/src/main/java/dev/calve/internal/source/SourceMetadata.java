package dev.calve.internal.source;

import dev.calve.internal.column.Columns;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.Spelling;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Chooses among the columns that a source can add to its records. */
public final class SourceMetadata {
  private SourceMetadata() {}

  /** The columns of {@code all} that are named {@code prefix} plus one of the wanted names. */
  public static Schema select(Schema all, String prefix, List<String> wanted) {
    List<String> names =
        all.columns().stream().map(f -> f.name().substring(prefix.length())).toList();
    for (String name : wanted) {
      if (!names.contains(name)) {
        throw new BadOptionException(
            "Cannot add the metadata column '%s': this source has %s.%s"
                .formatted(name, String.join(", ", names), Spelling.suggest(name, names)));
      }
    }
    return new Schema(
        all.columns().stream()
            .filter(f -> wanted.contains(f.name().substring(prefix.length())))
            .toList());
  }

  /**
   * Adds one record's values to the columns that were chosen. {@code all} has a value for each id,
   * from 1, as {@link Columns#add} takes it.
   */
  public static void add(RawRecords to, @Nullable Object... all) {
    List<NestedField> fields = to.metadataSchema().columns();
    for (int i = 0; i < fields.size(); i++) {
      Columns.add(to.metadata().field(i), fields.get(i).type(), all[fields.get(i).fieldId() - 1]);
    }
  }
}
