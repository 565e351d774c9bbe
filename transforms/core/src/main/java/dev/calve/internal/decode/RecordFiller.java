package dev.calve.internal.decode;

import dev.calve.internal.column.Column;
import dev.calve.internal.schema.convert.StructSlot;
import dev.calve.internal.schema.query.Projection;
import java.util.List;
import org.apache.iceberg.types.Types.StructType;

/** Fills a row with a whole record, less what its query leaves out or replaces. */
final class RecordFiller {
  /** Where the record's own values go. */
  final StructSlot slot;

  private final StructSlot row;
  private final List<Projection.Patch> patches;
  private final List<StructType> types;
  private final List<Column> values;

  /** {@code values} has a column for each of the query's patches. */
  RecordFiller(StructSlot row, Projection query, List<Column> values) {
    this.row = row;
    this.slot = row.hiding(query.hidden());
    this.patches = query.patches();
    this.types = patches.stream().map(Projection.Patch::asRow).toList();
    this.values = values;
  }

  /** Puts the query's values at an index into the structs of a row that has its record's. */
  void patch(int at, int index) {
    for (int i = 0; i < patches.size(); i++) {
      row.declare(types.get(i));
      row.patch(at, patches.get(i).path(), values.get(i), index, patches.get(i).type());
    }
  }
}
