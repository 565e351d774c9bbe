package dev.calve.internal.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.calve.internal.batch.Span;
import dev.calve.internal.column.PlainJson;
import dev.calve.internal.ledger.rejects.Reject;
import dev.calve.internal.ledger.rejects.RejectContext;
import dev.calve.internal.schema.Draft;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.schema.convert.StructSlot;
import dev.calve.option.Format;
import java.util.List;
import java.util.function.IntPredicate;
import org.apache.beam.sdk.values.Row;
import org.apache.iceberg.types.Types.StructType;
import org.jspecify.annotations.Nullable;

/** Beam rows of one schema. A reject keeps its row as JSON. */
record RowInput(List<Row> rows, StructType type, long bytes) implements Input {
  private static final String CONTEXT =
      new RejectContext(Format.JSON, null, null, null, null).toJson();

  @Override
  public int size() {
    return rows.size();
  }

  @Override
  public @Nullable Span span() {
    return null;
  }

  @Override
  public @Nullable String topic() {
    return null;
  }

  @Override
  public IntPredicate decoder(StructSlot row) {
    return index -> {
      row.declare(type);
      row.put(BeamRows.plain(rows.get(index)));
      return true;
    };
  }

  @Override
  public void observe(int index, Draft draft) {}

  @Override
  public Reject reject(int index, String target, BadRecord why) {
    byte[] payload = PlainJson.write(BeamRows.plain(rows.get(index))).getBytes(UTF_8);
    return new Reject(
        "rows",
        null,
        target,
        why.reason(),
        why.message(),
        null,
        payload,
        CONTEXT,
        null,
        System.currentTimeMillis());
  }

  @Override
  public int rejectOverhead() {
    return ChunkInput.REJECT_BYTES;
  }
}
