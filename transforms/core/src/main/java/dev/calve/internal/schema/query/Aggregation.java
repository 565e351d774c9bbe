package dev.calve.internal.schema.query;

import dev.calve.internal.column.Column;
import dev.calve.internal.column.StructColumn;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.schema.convert.BadRecord;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;

/**
 * A query that sums records up in groups. Its table is its state: each row has its group's key and
 * running totals, and a commit adds to them what its records brought.
 */
public interface Aggregation extends Query {
  String GROUP = "_calve_group";
  String STATE = "_calve_state";

  /** Some groups and their totals, or changes to their totals. Not thread-safe. */
  interface Groups {
    /**
     * Adds rows of {@link From#type}, and returns why some were left out.
     *
     * @param deletes the rows to take out instead
     * @param closed the event time, in microseconds, up to which windows take no more rows
     */
    Map<Integer, BadRecord> add(StructColumn events, BitSet deletes, long closed);

    /** Adds what {@link #forEach} gave, or a row of the table has. */
    void merge(byte[] group, byte[] state);

    /** Hands on each group's key and state. */
    void forEach(BiConsumer<byte[], byte[]> each);

    /** Each group's key, in the order in which they came. */
    List<byte[]> keys();

    /** Roughly the heap that the groups take. */
    long bytes();

    /**
     * Takes some groups out. Returns the columns of {@link Query#output}, with a row for each of
     * them that has any records.
     */
    List<Column> finish(List<byte[]> keys);
  }

  Groups newGroups();

  /** Text that is equal for queries whose states can be merged. It is stored in the table. */
  String signature();

  /** A hash that is equal for queries that compute the same row from a state. It is stored. */
  String columns();

  /** Finds {@link #GROUP} or {@link #STATE}, and refuses a table that lacks it. */
  static NestedField column(Table table, String name) {
    NestedField column = table.schema().findField(name);
    if (column == null) {
      throw new RefusedException(
          "Cannot add to the totals in %s: it has no column %s. Put that back, or start the job on a new table."
              .formatted(table.name(), name));
    }
    return column;
  }
}
