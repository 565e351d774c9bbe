package dev.calve.internal.decode;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.batch.Changes;
import dev.calve.internal.batch.KeyBytes;
import dev.calve.internal.batch.RowKey;
import dev.calve.internal.format.Change;
import dev.calve.internal.ledger.rejects.Reason;
import dev.calve.internal.schema.Dedupe;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.schema.convert.Conversion;
import dev.calve.internal.schema.convert.StructSlot;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Decodes records into rows that a commit keeps only if they repeat no other. */
final class DedupeDecoder implements IntPredicate {
  private final Input input;
  private final Dedupe dedupe;
  private final Schema schema;
  private final StructSlot row;
  private final Conversion conversion;
  private final IntPredicate rows;
  private final List<Changes> changes;

  /** Null if the table lacks one of the id's columns. */
  private final @Nullable RowKey key;

  private final RowKey.@Nullable Encoder encoder;

  DedupeDecoder(
      Input input,
      Dedupe dedupe,
      Schema schema,
      StructSlot row,
      Conversion conversion,
      List<Changes> changes) {
    this.input = input;
    this.dedupe = dedupe;
    this.schema = schema;
    this.row = row;
    this.conversion = conversion;
    this.changes = changes;
    this.rows = input.decoder(row);
    List<Integer> ids =
        row.fieldsNamed(dedupe.columns()).stream().map(NestedField::fieldId).toList();
    Integer time =
        row.fieldsNamed(Stream.ofNullable(dedupe.time()).toList()).stream()
            .filter(column -> column.type().typeId() == TypeID.TIMESTAMP)
            .map(NestedField::fieldId)
            .findFirst()
            .orElse(null);
    this.key = ids.size() == dedupe.columns().size() ? new RowKey(ids, true, time) : null;
    this.encoder = key == null ? null : key.encoder(schema.columns());
  }

  @Override
  public boolean test(int index) {
    Change change = input.hasChanges() ? input.change(index) : null;
    if (change != null && change.operation() != Change.Operation.INSERT) {
      throw new BadRecord(
          Reason.TOMBSTONE,
          "Cannot delete a row under --dedupeBy, which only appends. Use --primaryKey instead.");
    }
    input.requireOwnKey(index, dedupe.columns());
    if (!rows.test(index)) {
      return false;
    }
    if (conversion.needsSchemaChange()) {
      return true;
    }
    int last = row.rows().size() - 1;
    KeyBytes id = encoder == null ? null : encoder.encode(row.rows(), last);
    if (encoder == null || id == null) {
      throw missing(String.join(",", dedupe.columns()));
    }
    long time = encoder.version(row.rows(), last);
    if (dedupe.time() != null && time == RowKey.NO_VERSION) {
      throw missing(dedupe.time());
    }
    if (changes.isEmpty()) {
      changes.add(new Changes(requireNonNull(key), schema));
    }
    changes.get(0).addOffer(id, time, dedupe.spanMicros());
    return true;
  }

  private static BadRecord missing(String columns) {
    return new BadRecord(
        Reason.MISSING_VALUE,
        "Cannot tell whether a record is a repeat: it lacks a value for "
            + BadRecord.quote(columns)
            + ".");
  }
}
