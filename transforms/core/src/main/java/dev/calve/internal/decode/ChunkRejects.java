package dev.calve.internal.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.calve.internal.batch.Span;
import dev.calve.internal.column.PlainJson;
import dev.calve.internal.column.Values;
import dev.calve.internal.format.FileHeader;
import dev.calve.internal.format.RecordPath;
import dev.calve.internal.format.codecs.Codecs;
import dev.calve.internal.format.json.Parts;
import dev.calve.internal.ledger.rejects.Reject;
import dev.calve.internal.ledger.rejects.RejectContext;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.source.Chunk;
import dev.calve.internal.source.RawRecords;
import dev.calve.option.Format;
import java.util.Arrays;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.jspecify.annotations.Nullable;

/** Makes rejects of a chunk's records, with all that a replay needs. */
final class ChunkRejects {
  private final Chunk chunk;
  private final RawRecords records;
  private final Codecs codecs;
  private @Nullable RejectContext context;
  private @Nullable String contextJson;
  private @Nullable String elementContextJson;

  ChunkRejects(Chunk chunk, Codecs codecs) {
    this.chunk = chunk;
    this.records = chunk.records();
    this.codecs = codecs;
  }

  Reject ofWhole(int record, String target, BadRecord why) {
    String json = records.faults().containsKey(record) ? null : contextJson();
    return reject(record, Parts.WHOLE, records.values().copy(record), json, target, why);
  }

  Reject ofPart(ChunkParts parts, int index, String target, BadRecord why) {
    if (elementContextJson == null) {
      elementContextJson = context().ofElement().toJson();
    }
    return reject(
        parts.message(index),
        parts.ordinal(index),
        Arrays.copyOfRange(records.values().data(), parts.start(index), parts.end(index)),
        parts.isElement(index) ? elementContextJson : contextJson(),
        target,
        why);
  }

  String contextJson() {
    if (contextJson == null) {
      contextJson = context().toJson();
    }
    return contextJson;
  }

  private Reject reject(
      int record,
      int ordinal,
      byte @Nullable [] payload,
      @Nullable String json,
      String target,
      BadRecord why) {
    long offset = records.offset(record);
    Span span = chunk.span();
    Schema schema = records.metadataSchema();
    String columns =
        schema.columns().isEmpty()
            ? null
            : PlainJson.write(Values.plain(records.metadata(), record, schema.asStruct()));
    boolean isRow = json != null && codecs.formatOf(records.header()) == Format.PARQUET;
    String position = span == null ? null : records.position(record, span.range().end()).toString();
    return new Reject(
        span == null && offset >= 0 ? chunk.source() + "@" + offset : chunk.source(),
        ordinal == Parts.WHOLE ? position : Reject.positionOfPart(position, ordinal),
        target,
        why.reason(),
        why.message(),
        records.keys().copy(record),
        isRow && columns != null ? columns.getBytes(UTF_8) : payload,
        json,
        isRow ? null : columns,
        System.currentTimeMillis());
  }

  private RejectContext context() {
    if (context == null) {
      FileHeader header = records.header();
      Schema columns = records.metadataSchema();
      Format format = codecs.formatOf(header);
      RecordPath path = codecs.settings().pathOrTop();
      context =
          new RejectContext(
              format,
              header == null ? null : header.text(),
              columns.columns().isEmpty() ? null : SchemaParser.toJson(columns),
              format != Format.JSON || path.isTop() ? null : path.toString(),
              null);
    }
    return context;
  }
}
