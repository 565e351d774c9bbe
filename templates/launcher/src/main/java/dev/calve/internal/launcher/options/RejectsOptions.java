package dev.calve.internal.launcher.options;

import static java.util.Objects.requireNonNullElse;

import dev.calve.internal.table.Destination;
import org.apache.beam.sdk.options.Description;
import org.jspecify.annotations.Nullable;

/** A table and its rejects table. */
public interface RejectsOptions extends TableOptions {
  @Description(
      "Where rejected records go. By default the table's name and _rejects, or for several tables"
          + " NAMESPACE.calve_rejects.")
  @Nullable String getRejectsTable();

  void setRejectsTable(@Nullable String value);

  /** The rejects table that these flags mean. */
  static String rejectsOf(RejectsOptions options) {
    return requireNonNullElse(
        options.getRejectsTable(), Destination.defaultRejectsTable(options.getTable()));
  }

  /** The table that holds the positions. */
  static String anchorOf(RejectsOptions options) {
    return Destination.isMany(options.getTable()) ? rejectsOf(options) : options.getTable();
  }
}
