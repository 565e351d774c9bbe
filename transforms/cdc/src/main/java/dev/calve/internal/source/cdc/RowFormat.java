package dev.calve.internal.source.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.calve.internal.config.Limits;
import dev.calve.internal.format.mirror.Cells;
import dev.calve.internal.format.mirror.RowsHeader;
import dev.calve.internal.ledger.CopyPart;
import dev.calve.internal.ledger.mirror.NumberSize;
import dev.calve.internal.ledger.mirror.SourceColumn;
import dev.calve.internal.ledger.mirror.SourceType;
import dev.calve.internal.ledger.mirror.TableLayout;
import dev.calve.internal.ledger.mirror.TableName;
import dev.calve.internal.schema.convert.FieldLookup;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Readies the rows of one layout for a chunk. Not thread-safe. */
final class RowFormat {
  final TableLayout layout;
  final String header;

  /** By the index of each column that is hashed or masked. */
  private final Map<Integer, Function<String, @Nullable String>> masks = new HashMap<>();

  private final List<Adaptive> adaptive = new ArrayList<>();

  /** A column with no fixed scale, whose decimal gives way to one that holds its values. */
  private record Adaptive(int index, int number, int scale) {}

  RowFormat(
      TableName table,
      TableLayout layout,
      ColumnRules rules,
      boolean isCopied,
      @Nullable CopyPart part) {
    this.layout = layout;
    this.header = RowsHeader.of(layout, isCopied, part).toLine();
    Schema schema = SchemaParser.fromJson(layout.target().schema());
    List<SourceColumn> columns = layout.definition().mirrored();
    for (int i = 0; i < columns.size(); i++) {
      int index = i;
      SourceColumn column = columns.get(i);
      rules.changeOf(table, column).ifPresent(change -> masks.put(index, change));
      NestedField field = FieldLookup.find(schema.asStruct(), column.name());
      Type leaf =
          field == null
              ? null
              : field.type().isListType() ? field.type().asListType().elementType() : field.type();
      if (column.type().leaf().kind() == SourceType.Kind.NUMERIC
          && leaf instanceof DecimalType decimal
          && decimal.equals(
              layout.numbers().getOrDefault(column.number(), NumberSize.UNKNOWN).column())) {
        adaptive.add(new Adaptive(index, column.number(), decimal.scale()));
      }
    }
  }

  /** The sizes that the layout would need for this row, or null if it holds it. */
  @Nullable Map<Integer, NumberSize> outgrownBy(Cells row) {
    for (Adaptive column : adaptive) {
      NumberSize size = sizeOf(row.data(), row.start(column.index), row.end(column.index));
      if (!size.fits(column.scale)) {
        return Map.of(column.number, size);
      }
    }
    return null;
  }

  /** The row with its columns masked, and without the values that make it too large. */
  Cells prepare(Cells row) {
    boolean isTooLarge = row.limit() > Limits.RECORD_BYTES;
    if (masks.isEmpty() && !isTooLarge) {
      return row;
    }
    Cells ready = new Cells();
    int share = Limits.RECORD_BYTES / row.size() - Integer.BYTES;
    for (int i = 0; i < row.size(); i++) {
      Function<String, @Nullable String> mask = masks.get(i);
      if (mask != null && row.hasValue(i)) {
        Optional.ofNullable(
                mask.apply(new String(row.data(), row.start(i), row.end(i) - row.start(i), UTF_8)))
            .ifPresentOrElse(ready::add, ready::addNull);
      } else if (isTooLarge && row.end(i) - row.start(i) > share) {
        ready.addTooLarge();
      } else {
        ready.add(row, i);
      }
    }
    return ready;
  }

  /**
   * The most digits among the numbers in a value, which may be an array. Zeros at either end do not
   * count.
   */
  private static NumberSize sizeOf(byte[] text, int start, int end) {
    int mostWhole = 0;
    int mostPlaces = 0;
    int digits = 0;
    boolean isFraction = false;
    for (int at = start; at < end; at++) {
      byte next = text[at];
      if (next < '0' || next > '9') {
        isFraction = next == '.';
        digits = 0;
      } else if (isFraction) {
        digits++;
        mostPlaces = next == '0' ? mostPlaces : Math.max(mostPlaces, digits);
      } else if (digits > 0 || next != '0') {
        mostWhole = Math.max(mostWhole, ++digits);
      }
    }
    return new NumberSize(mostWhole, mostPlaces);
  }
}
