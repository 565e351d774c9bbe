package dev.calve.internal.batch;

import dev.calve.internal.column.StructColumn;
import dev.calve.internal.ledger.CopyPart;
import java.util.List;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Rows that fit one table.
 *
 * @param uuid the UUID of the table that {@code schema} belongs to
 * @param changes empty if the rows are only appended; else there is a write or an offer for each of
 *     them
 * @param part null unless they belong to a copy of a database's table
 */
public record TableRows(
    String table,
    String uuid,
    Schema schema,
    StructColumn values,
    List<Changes> changes,
    @Nullable CopyPart part) {
  public TableRows(
      String table, String uuid, Schema schema, StructColumn values, List<Changes> changes) {
    this(table, uuid, schema, values, changes, null);
  }
}
