package dev.calve.internal.schema.query;

import dev.calve.internal.column.StructColumn;
import dev.calve.internal.schema.convert.BadRecord;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.StructType;

/** What a query reads: the events, and what its joins add to them. */
public interface From extends Serializable {
  /**
   * Events after their joins.
   *
   * @param origins the event that each row was made of, in ascending order
   * @param failures by event. The query keeps none of such an event's rows.
   */
  record Joined(StructColumn rows, int[] origins, Map<Integer, BadRecord> failures) {}

  /** The columns of the events that it reads. */
  Schema input();

  /** Those, and the ones that it only names to leave them out. */
  Schema named();

  /** The columns of the rows that {@link #join} gives, and that the rest of the query takes. */
  StructType type();

  List<Lookup> lookups();

  /** Whether an event can make any number of rows. If not, it has exactly one. */
  boolean unnests();

  /** Empty if the rows would pass {@link Limits#JOINED_ROWS} or {@link Limits#JOINED_BYTES}. */
  Optional<Joined> join(StructColumn events, Lookups tables);
}
