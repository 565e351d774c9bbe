package dev.calve.internal.commit.upsert;

import dev.calve.internal.batch.KeyBytes;
import dev.calve.internal.column.BytesColumn;
import dev.calve.internal.column.Column;
import dev.calve.internal.column.Columns;
import dev.calve.internal.column.LongColumn;
import dev.calve.internal.column.StructColumn;
import dev.calve.internal.datafile.rows.DeletedVersionFiles;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.Records;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.NestedField;
import org.roaringbitmap.RoaringBitmap;

/** Takes keys out of a table's {@link DeletedVersions}, for a purge. */
public final class DeletedKeys {
  private DeletedKeys() {}

  /**
   * Has the table's next snapshot forget the keys that match. Nothing is forgotten if the condition
   * also reads other columns, as a deleted key's are unknown.
   *
   * @param matches is given rows with these columns
   */
  public static void forget(
      PinnedTable table, Schema columns, Function<StructColumn, RoaringBitmap> matches) {
    DeletedVersionFiles files = DeletedVersionFiles.of(table);
    if (files == null
        || !columns.columns().stream()
            .allMatch(column -> files.key().fields().contains(column.fieldId()))) {
      return;
    }
    Schema stored = Records.columns(table.table(), files.key().fields());
    List<NestedField> key = files.key().fields().stream().map(stored::findField).toList();
    try (DeletedVersions versions = new DeletedVersions();
        DeletedVersions.Session session = versions.openToSave(table)) {
      session.retain(
          records -> {
            RoaringBitmap gone = matches.apply(decode(records, key, columns));
            BytesColumn kept = new BytesColumn();
            IntStream.range(0, records.size())
                .filter(i -> !gone.contains(i))
                .forEach(i -> kept.add(records, i));
            return kept;
          });
      session.save();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The reverse of {@link KeyBytes}. A record is a version followed by a key. */
  private static StructColumn decode(BytesColumn records, List<NestedField> key, Schema columns) {
    StructColumn rows = StructColumn.of(columns.columns());
    for (int i = 0; i < records.size(); i++) {
      ByteBuffer in = ByteBuffer.wrap(records.data()).position(records.start(i) + Long.BYTES);
      for (NestedField field : key) {
        int index = columns.columns().indexOf(columns.findField(field.fieldId()));
        readValue(in, field.type(), index < 0 ? Column.of(field.type()) : rows.field(index));
      }
      rows.endRow();
    }
    rows.fillGaps();
    return rows;
  }

  private static void readValue(ByteBuffer in, Type type, Column to) {
    if (type instanceof DecimalType decimal) {
      byte[] unscaled = new byte[2 * Long.BYTES];
      in.get(unscaled);
      unscaled[0] ^= Byte.MIN_VALUE;
      Columns.add(to, type, new BigDecimal(new BigInteger(unscaled), decimal.scale()));
    } else if (to instanceof LongColumn numbers) {
      numbers.add(in.getLong() ^ Long.MIN_VALUE);
    } else {
      ByteArrayOutputStream value = new ByteArrayOutputStream();
      for (byte each = in.get(); each != 0 || in.get() != 0; each = in.get()) {
        value.write(each);
      }
      ((BytesColumn) to).add(value.toByteArray());
    }
  }
}
