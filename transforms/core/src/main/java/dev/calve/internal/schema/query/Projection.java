package dev.calve.internal.schema.query;

import dev.calve.internal.column.Column;
import dev.calve.internal.column.StructColumn;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.schema.convert.HiddenFields;
import java.io.Serializable;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/** A query with no aggregates. */
public interface Projection extends Query {
  /**
   * What a query makes of a batch.
   *
   * @param columns of {@link #output} and then of {@link #patches}, with a value for each row
   * @param kept the rows that passed the filters, and did not fail
   */
  record Result(List<Column> columns, BitSet kept, Map<Integer, BadRecord> failures) {}

  /** A field within a struct of the record, for which the query computes another value. */
  record Patch(List<String> path, Type type) implements Serializable {
    /** The structs around it, with no other fields. */
    public StructType asRow() {
      Type nested = type;
      for (int i = path.size() - 1; i >= 0; i--) {
        nested = StructType.of(NestedField.optional(-1 - i, path.get(i), nested));
      }
      return nested.asStructType();
    }
  }

  /** Takes rows of {@link From#type}. */
  Result apply(StructColumn rows);

  /** Whether each row also has all the fields of its record, however they change. */
  boolean keepsRecord();

  /** The fields that it leaves out of such a record, or replaces. */
  HiddenFields hidden();

  List<Patch> patches();

  /** Whether the output has the input's column of this name, unchanged. */
  boolean keeps(String column);

  /** Whether anything but a copy under the same name depends on this column of the input. */
  boolean computesFrom(String column);
}
