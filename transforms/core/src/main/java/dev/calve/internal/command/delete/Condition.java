package dev.calve.internal.command.delete;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.calve.internal.column.BytesColumn;
import dev.calve.internal.column.Column;
import dev.calve.internal.column.StructColumn;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.ledger.rejects.RejectsTable;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.schema.query.Projection;
import dev.calve.internal.schema.query.Query;
import dev.calve.internal.schema.query.QueryPlanner;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.Replacements;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.roaringbitmap.BitSetUtil;
import org.roaringbitmap.RoaringBitmap;

/** The SQL expression of {@code --where}, planned for one table. Thread-safe. */
final class Condition {
  private static final String SELECT = "SELECT TRUE AS is_match FROM " + Query.EVENTS + " WHERE\n";
  private static final Pattern PLACE = Pattern.compile("^Cannot use --sql(?:, at line (\\d+))?");

  /** Binary in a rejects table, where people look for text. */
  private static final Set<String> AS_TEXT = Set.of("payload", "key");

  private final Projection query;
  private final boolean isOfRejects;

  /**
   * Positions or indexes of rows.
   *
   * @param failed the rows for which the expression has no value
   * @param why the cause for one of those
   */
  record Matches(RoaringBitmap rows, RoaringBitmap failed, String why) {
    static final Matches NONE = new Matches(new RoaringBitmap(), new RoaringBitmap(), "");

    boolean areNone() {
      return rows.isEmpty() && failed.isEmpty();
    }
  }

  Condition(String where, PinnedTable table) {
    this.isOfRejects = RejectsTable.isOne(table);
    Schema events = retype(Replacements.of(table.table()).schema(), Types.StringType.get());
    this.query = plan(where, events);
    // Only one whole expression is valid both with parentheses around it and without.
    try {
      plan("(" + where + "\n)", events);
    } catch (BadOptionException e) {
      throw notOneExpression();
    }
  }

  /** The table's columns that it reads. There is at least one, so that rows can be counted. */
  Schema columns() {
    return query.input().columns().isEmpty()
        ? new Schema(MetadataColumns.ROW_POSITION)
        : retype(query.input(), Types.BinaryType.get());
  }

  /** {@code rows} has the {@link #columns}. */
  Matches in(StructColumn rows) {
    List<NestedField> fields = columns().columns();
    Column[] values = new Column[fields.size()];
    Arrays.setAll(
        values, i -> isText(fields.get(i)) ? text((BytesColumn) rows.field(i)) : rows.field(i));
    return apply(rows.withFields(values));
  }

  private Matches apply(StructColumn events) {
    Projection.Result result = query.apply(events);
    RoaringBitmap failed = new RoaringBitmap();
    result.failures().keySet().forEach(failed::add);
    return new Matches(
        BitSetUtil.bitmapOf(result.kept()),
        failed,
        result.failures().values().stream().map(BadRecord::message).findFirst().orElse(""));
  }

  private static Projection plan(String where, Schema events) {
    Query planned;
    try {
      planned = QueryPlanner.find().plan(SELECT + where, events, null, false);
    } catch (BadOptionException e) {
      String message =
          PLACE
              .matcher(String.valueOf(e.getMessage()))
              .replaceFirst(
                  place ->
                      "Cannot use --where"
                          + (place.group(1) == null
                              ? ""
                              : ", at line " + (Integer.parseInt(place.group(1)) - 1)));
      throw new BadOptionException(
          message.replaceAll(" [A-Z][^.?\\n]*--inputTypes[^.\\n]*\\.", ""));
    }
    if (planned instanceof Projection projection) {
      return projection;
    }
    throw notOneExpression();
  }

  private static BadOptionException notOneExpression() {
    return new BadOptionException("Cannot use --where: it must be one condition, such as id = 7.");
  }

  private boolean isText(NestedField column) {
    return isOfRejects && AS_TEXT.contains(column.name());
  }

  private Schema retype(Schema schema, Type type) {
    return new Schema(
        schema.columns().stream()
            .map(each -> isText(each) ? NestedField.from(each).ofType(type).build() : each)
            .toList());
  }

  /** Bytes that are not UTF-8 become U+FFFD, so that text inside a binary record is found too. */
  private static Column text(BytesColumn bytes) {
    BytesColumn text = new BytesColumn();
    for (int row = 0; row < bytes.size(); row++) {
      byte[] value = bytes.copy(row);
      text.add(value == null ? null : new String(value, UTF_8).getBytes(UTF_8));
    }
    return text;
  }
}
