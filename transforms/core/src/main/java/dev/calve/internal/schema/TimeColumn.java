package dev.calve.internal.schema;

import dev.calve.internal.column.Column;
import dev.calve.internal.column.LongColumn;
import dev.calve.internal.column.StructColumn;
import dev.calve.internal.column.Values;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.ColumnPath;
import dev.calve.internal.config.Spelling;
import dev.calve.internal.schema.convert.FieldLookup;
import dev.calve.internal.schema.query.Query;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * The column that {@code --eventTime} names, in one schema.
 *
 * @param path the column's index in each struct on the way to it
 */
public record TimeColumn(List<Integer> path, long unitMicros) {

  /** Refuses a column that the table lacks, or that holds no times. */
  public static TimeColumn find(String table, Schema schema, String column) {
    String failure = "Cannot use --eventTime=" + column + " for " + table + ": ";
    String remedy =
        " Name a timestamp or date column, or make one with "
            + (table.equals(Query.EVENTS) ? "--inputTypes." : "--columnTypes.");
    List<Integer> path = new ArrayList<>();
    Type type = schema.asStruct();
    for (String step : ColumnPath.steps(column)) {
      List<NestedField> fields = type.isStructType() ? type.asStructType().fields() : List.of();
      NestedField field = FieldLookup.find(type, step);
      if (field == null) {
        throw new BadOptionException(
            failure
                + "no such column."
                + Spelling.suggest(step, fields.stream().map(NestedField::name).toList())
                + remedy);
      }
      path.add(fields.indexOf(field));
      type = field.type();
    }
    return switch (type.typeId()) {
      case TIMESTAMP -> new TimeColumn(path, 1);
      case DATE -> new TimeColumn(path, Values.MICROS_PER_DAY);
      default -> throw new BadOptionException(failure + "its type is " + type + "." + remedy);
    };
  }

  /**
   * The newest time that is not after {@code limit}, both in epoch milliseconds. Null if there is
   * none.
   */
  public @Nullable Long newest(StructColumn rows, long limit) {
    Column column = rows;
    for (int index : path) {
      column = ((StructColumn) column).field(index);
    }
    LongColumn times = (LongColumn) column;
    long most = (limit * 1000 + 999) / unitMicros;
    long newest = Long.MIN_VALUE;
    for (int row = 0; row < times.size(); row++) {
      long time = times.get(row);
      if (time > newest && time <= most && !times.isNull(row)) {
        newest = time;
      }
    }
    return newest == Long.MIN_VALUE ? null : Math.floorDiv(newest * unitMicros, 1000);
  }
}
