package dev.calve.internal.batch;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.column.StructColumn;
import dev.calve.internal.config.StoredJson;
import dev.calve.internal.ledger.CopyPart;
import dev.calve.internal.ledger.rejects.Reason;
import dev.calve.internal.ledger.rejects.Reject;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.beam.sdk.coders.Coder;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.jspecify.annotations.Nullable;

/**
 * Decoded records: rows that fit one table, and rejects. A chunk makes several batches if it is
 * routed to several tables, or if its rows would not fit in memory together.
 *
 * @param anchor the UUID of the anchor when they were decoded
 * @param rows null if there are only rejects
 * @param records how many records the whole chunk had. Like {@code inputBytes}, it is zero except
 *     in the chunk's last batch.
 * @param eventTime the newest event time, in epoch milliseconds
 * @param lookups the snapshots that its records were looked up in
 * @param span the whole chunk's span; null if the input has no positions
 * @param part counts the chunk's batches from zero
 * @param last whether the chunk has no more batches
 */
public record ColumnBatch(
    String anchor,
    @Nullable TableRows rows,
    List<Reject> rejects,
    long inputBytes,
    int records,
    @Nullable Long eventTime,
    Set<String> lookups,
    @Nullable Span span,
    int part,
    boolean last) {

  public static Coder<ColumnBatch> coder() {
    return new BatchCoder();
  }

  static void writeReject(Reject reject, DataOutput out) throws IOException {
    BinaryCoder.writeText(reject.source(), out);
    BinaryCoder.writeText(reject.position(), out);
    out.writeUTF(reject.target());
    out.writeUTF(reject.reason().name());
    BinaryCoder.writeText(reject.message(), out);
    BinaryCoder.writeBytes(reject.key(), out);
    BinaryCoder.writeBytes(reject.payload(), out);
    BinaryCoder.writeText(reject.context(), out);
    BinaryCoder.writeText(reject.metadata(), out);
    out.writeLong(reject.timeMillis());
  }

  static Reject readReject(DataInput in) throws IOException {
    return new Reject(
        requireNonNull(BinaryCoder.readText(in)),
        BinaryCoder.readText(in),
        in.readUTF(),
        Reason.valueOf(in.readUTF()),
        requireNonNull(BinaryCoder.readText(in)),
        BinaryCoder.readBytes(in),
        BinaryCoder.readBytes(in),
        BinaryCoder.readText(in),
        BinaryCoder.readText(in),
        in.readLong());
  }

  private static final class BatchCoder extends BinaryCoder<ColumnBatch> {
    private static final long serialVersionUID = 1L;
    private static final int NO_ROWS = 0;
    private static final int ROWS = 1;
    private static final int ROWS_OF_COPY = 2;
    private static final int HAS_LOOKUPS = 4;

    @Override
    protected void write(ColumnBatch batch, DataOutput out) throws IOException {
      out.writeUTF(batch.anchor);
      int kind = batch.rows == null ? NO_ROWS : batch.rows.part() == null ? ROWS : ROWS_OF_COPY;
      out.writeByte(batch.lookups.isEmpty() ? kind : kind | HAS_LOOKUPS);
      if (!batch.lookups.isEmpty()) {
        writeText(String.join("\n", new TreeSet<>(batch.lookups)), out);
      }
      if (batch.rows != null) {
        if (batch.rows.part() != null) {
          writeText(StoredJson.writeState(batch.rows.part()), out);
        }
        out.writeUTF(batch.rows.table());
        out.writeUTF(batch.rows.uuid());
        writeText(SchemaParser.toJson(batch.rows.schema()), out);
        batch.rows.values().write(out);
        out.writeInt(batch.rows.changes().size());
        for (Changes changes : batch.rows.changes()) {
          changes.write(out);
        }
      }
      out.writeInt(batch.rejects.size());
      for (Reject reject : batch.rejects) {
        writeReject(reject, out);
      }
      out.writeLong(batch.inputBytes);
      out.writeInt(batch.records);
      out.writeBoolean(batch.eventTime != null);
      if (batch.eventTime != null) {
        out.writeLong(batch.eventTime);
      }
      Span.write(batch.span, out);
      out.writeInt(batch.part);
      out.writeBoolean(batch.last);
    }

    @Override
    protected ColumnBatch read(DataInput in) throws IOException {
      String anchor = in.readUTF();
      int marks = in.readByte();
      int kind = marks & ~HAS_LOOKUPS;
      Set<String> lookups =
          marks == kind ? Set.of() : Set.of(requireNonNull(readText(in)).split("\n"));
      TableRows rows = kind == NO_ROWS ? null : readRows(in, kind == ROWS_OF_COPY);
      List<Reject> rejects = new ArrayList<>();
      for (int left = in.readInt(); left > 0; left--) {
        rejects.add(readReject(in));
      }
      return new ColumnBatch(
          anchor,
          rows,
          rejects,
          in.readLong(),
          in.readInt(),
          in.readBoolean() ? in.readLong() : null,
          lookups,
          Span.read(in),
          in.readInt(),
          in.readBoolean());
    }

    private static TableRows readRows(DataInput in, boolean isOfCopy) throws IOException {
      CopyPart part =
          isOfCopy ? StoredJson.readState(CopyPart.class, requireNonNull(readText(in))) : null;
      String table = in.readUTF();
      String uuid = in.readUTF();
      Schema schema = SchemaParser.fromJson(readText(in));
      StructColumn values = StructColumn.of(schema.columns());
      values.read(in);
      List<Changes> changes = new ArrayList<>();
      for (int left = in.readInt(); left > 0; left--) {
        changes.add(Changes.read(in));
      }
      return new TableRows(table, uuid, schema, values, changes, part);
    }
  }
}
