package dev.calve.internal.batch;

import dev.calve.internal.config.StoredJson;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.ledger.Range;
import dev.calve.internal.ledger.SourceProgress;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The range that a chunk covers, and the chunk's place in what its reader emitted. A bundle holds
 * only consecutive chunks of one reader, so no two bundles can each wait for the other.
 *
 * @param lane which of the source's readers
 * @param run changes whenever that reader goes back to the ledger
 * @param index counts the chunks of the run
 * @param after the position that another stream must have reached before this chunk commits: the
 *     end of the reader's previous chunk, if order between streams matters
 * @param progress if set, the chunk only carries this report of the source: it has no records and
 *     belongs to no stream
 */
public record Span(
    String stream,
    Range range,
    int lane,
    long run,
    long index,
    Map<String, Position> after,
    @Nullable SourceProgress progress) {

  public static Span of(SourceProgress progress, long run, long index) {
    return new Span(
        "",
        new Range(Position.START, Position.START),
        progress.lane(),
        run,
        index,
        Map.of(),
        progress);
  }

  public boolean follows(Span previous) {
    return run == previous.run && index == previous.index + 1;
  }

  public static void write(@Nullable Span span, DataOutput out) throws IOException {
    out.writeBoolean(span != null);
    if (span != null) {
      out.writeUTF(span.stream);
      out.writeUTF(span.range.start().toString());
      out.writeUTF(span.range.end().toString());
      out.writeInt(span.lane);
      out.writeLong(span.run);
      out.writeLong(span.index);
      out.writeInt(span.after.size());
      for (Map.Entry<String, Position> other : span.after.entrySet()) {
        out.writeUTF(other.getKey());
        out.writeUTF(other.getValue().toString());
      }
      BinaryCoder.writeText(
          span.progress == null ? null : StoredJson.writeState(span.progress), out);
    }
  }

  public static @Nullable Span read(DataInput in) throws IOException {
    if (!in.readBoolean()) {
      return null;
    }
    String stream = in.readUTF();
    Range range = new Range(Position.parse(in.readUTF()), Position.parse(in.readUTF()));
    int lane = in.readInt();
    long run = in.readLong();
    long index = in.readLong();
    Map<String, Position> after = new HashMap<>();
    for (int left = in.readInt(); left > 0; left--) {
      after.put(in.readUTF(), Position.parse(in.readUTF()));
    }
    String progress = BinaryCoder.readText(in);
    return new Span(
        stream,
        range,
        lane,
        run,
        index,
        after,
        progress == null ? null : StoredJson.readState(SourceProgress.class, progress));
  }
}
