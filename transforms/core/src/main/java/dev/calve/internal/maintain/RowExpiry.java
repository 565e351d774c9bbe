package dev.calve.internal.maintain;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.calve.internal.column.BytesColumn;
import dev.calve.internal.column.Column;
import dev.calve.internal.column.LongColumn;
import dev.calve.internal.column.StructColumn;
import dev.calve.internal.ledger.rejects.RejectsTable;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.Replacements;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * When each row of one table expires, in epoch milliseconds.
 *
 * @param time the column that gives a row's age
 * @param columns those that {@link #ofRow} reads
 * @param least the retention of all rows, or of rejects the shortest
 * @param rejects null unless this is the rejects table
 */
record RowExpiry(NestedField time, Schema columns, Duration least, @Nullable Retention rejects) {
  static final long NEVER = Long.MAX_VALUE;

  /** Empty if the table keeps its rows. */
  static Optional<RowExpiry> of(Retention retention, PinnedTable table) {
    Schema schema = Replacements.of(table.table()).schema();
    if (table.name().equals(retention.destination().rejectsTable())) {
      RejectsTable.check(table);
      Schema columns =
          new Schema(Stream.of("time", "pipeline", "target").map(schema::findField).toList());
      return Optional.of(
          new RowExpiry(schema.findField("time"), columns, retention.shortest(), retention));
    } else if (!retention.check(table)) {
      return Optional.empty();
    }
    int id = retention.column(table.name(), schema).orElseThrow();
    return Optional.of(
        new RowExpiry(
            schema.findField(id),
            TypeUtil.select(new Schema(schema.columns()), Set.of(id)),
            requireNonNull(retention.of(table.name())),
            null));
  }

  long ofRow(StructColumn rows, int row) {
    Column times = rows;
    while (times instanceof StructColumn struct && !struct.isNull(row)) {
      times = struct.field(0);
    }
    Duration kept =
        rejects == null ? least : rejects.ofReject(text(rows, 1, row), text(rows, 2, row));
    return kept == null || times.isNull(row)
        ? NEVER
        : lastMillisecond(((LongColumn) times).get(row)) + kept.toMillis();
  }

  /** No row of the file expires before this. */
  long earliestIn(DataFile file) {
    return atBound(file.lowerBounds()).orElse(Long.MIN_VALUE);
  }

  /** No row of the file expires after this. */
  long latestIn(DataFile file) {
    // Writers differ in whether they count the nulls of a struct among those of its fields.
    boolean hasNoNulls =
        columns.asStruct().field(time.fieldId()) != null
            && file.nullValueCounts() != null
            && Long.valueOf(0).equals(file.nullValueCounts().get(time.fieldId()));
    return rejects == null && hasNoNulls ? atBound(file.upperBounds()).orElse(NEVER) : NEVER;
  }

  /** A bound of another length was written before the column was promoted from a date. */
  private Optional<Long> atBound(@Nullable Map<Integer, ByteBuffer> bounds) {
    return Optional.ofNullable(bounds)
        .map(each -> each.get(time.fieldId()))
        .filter(bound -> bound.remaining() == (isDate() ? Integer.BYTES : Long.BYTES))
        .map(bound -> Conversions.<Number>fromByteBuffer(time.type(), bound).longValue())
        .map(value -> lastMillisecond(value) + least.toMillis());
  }

  /** A date is as old as its end. */
  private long lastMillisecond(long value) {
    return isDate() ? TimeUnit.DAYS.toMillis(value + 1) - 1 : Math.floorDiv(value, 1000);
  }

  private boolean isDate() {
    return time.type().typeId() == TypeID.DATE;
  }

  private static String text(StructColumn rows, int field, int row) {
    BytesColumn values = (BytesColumn) rows.field(field);
    return new String(values.data(), values.start(row), values.length(row), UTF_8);
  }
}
