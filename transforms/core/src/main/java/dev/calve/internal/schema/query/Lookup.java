package dev.calve.internal.schema.query;

import java.io.Serializable;
import java.util.List;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/**
 * A table in which a query looks rows up.
 *
 * @param columns those that it reads, as they were when it was planned
 * @param key the ids of the columns among them that it finds a row by
 */
public record Lookup(String table, StructType columns, List<Integer> key) implements Serializable {
  public List<NestedField> keyColumns() {
    return key.stream().map(columns::field).toList();
  }
}
