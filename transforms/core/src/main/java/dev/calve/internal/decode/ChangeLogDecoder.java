package dev.calve.internal.decode;

import dev.calve.internal.batch.PlainJson;
import dev.calve.internal.batch.Values;
import dev.calve.internal.convert.Conversion;
import dev.calve.internal.convert.StructSlot;
import dev.calve.internal.format.Change;
import dev.calve.internal.format.Change.Operation;
import dev.calve.internal.schema.Keys;
import java.util.List;
import java.util.Locale;
import java.util.function.IntPredicate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/** Decodes each change into a row of its own, with columns that say what it was. */
record ChangeLogDecoder(Input input, StructSlot row, Conversion conversion, IntPredicate rows)
    implements IntPredicate {
  @Override
  public boolean test(int index) {
    Change change = input.change(index);
    if (change == null || change.operation() == Operation.TOMBSTONE) {
      return false;
    }
    if (!rows.test(index)) {
      if (change.operation() != Operation.TRUNCATE && change.key() != null) {
        change.key().fill(row);
      }
      row.endRow();
    }
    if (conversion.wish() != null || row.fieldCount() == 0) {
      return conversion.wish() != null;
    }
    row.amend(Keys.OPERATION, change.operation().name().toLowerCase(Locale.ROOT));
    row.amend(Keys.TIME, change.source().time());
    row.amend(Keys.SOURCE, change.source().json());
    row.amend(
        Keys.BEFORE,
        change.after() == null || change.before() == null ? null : json(change.before()));
    return true;
  }

  private String json(Change.Image image) {
    StructType type = row.type().asStructType();
    List<NestedField> columns =
        image.names().stream()
            .map(row::indexOf)
            .filter(place -> place >= 0)
            .distinct()
            .map(place -> type.fields().get(place).asOptional())
            .toList();
    StructSlot old = StructSlot.forRows(new Schema(columns), conversion.ignoringChanges());
    image.fill(old);
    old.endRowWithNulls();
    return PlainJson.write(Values.plain(old.rows(), 0, StructType.of(columns)));
  }
}
