package dev.calve.internal.decode;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.batch.Span;
import dev.calve.internal.column.BytesColumn;
import dev.calve.internal.column.Values;
import dev.calve.internal.config.Limits;
import dev.calve.internal.format.Change;
import dev.calve.internal.format.Codec;
import dev.calve.internal.format.Elements;
import dev.calve.internal.format.ReadFault;
import dev.calve.internal.format.RowChanges;
import dev.calve.internal.format.codecs.Codecs;
import dev.calve.internal.format.mirror.RowsHeader;
import dev.calve.internal.format.registry.Subjects;
import dev.calve.internal.ledger.StreamKind;
import dev.calve.internal.ledger.rejects.Reason;
import dev.calve.internal.ledger.rejects.Reject;
import dev.calve.internal.schema.Draft;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.schema.convert.StructSlot;
import dev.calve.internal.schema.convert.TypedColumns;
import dev.calve.internal.source.Chunk;
import dev.calve.internal.source.RawRecords;
import dev.calve.option.Format;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.types.Types.StructType;
import org.jspecify.annotations.Nullable;

/** A chunk's records, in any format. A message or line that is a batch counts as its elements. */
public final class ChunkInput implements Input {
  static final int REJECT_BYTES = 512;
  private static final Pattern TOPIC = Pattern.compile("(?!file:)\\w+:([^/]+)/.*");

  /** The metadata columns that say which message or line a record is. */
  private static final Pattern MESSAGE_ID =
      Pattern.compile("_\\w+_(message_id|offset|sequence_number)");

  /**
   * Where a record lies in its message or line.
   *
   * @param ordinal the record's place among the others in it
   * @param isElement false for an object that lacks the array at the record path
   */
  public record Part(int ordinal, int start, int length, boolean isElement) {}

  /** A record that is not decoded. */
  public record Raw(
      byte[] value,
      byte @Nullable [] key,
      @Nullable String topic,
      Map<String, @Nullable Object> metadata) {}

  private final Chunk chunk;
  private final RawRecords records;
  private final Codecs codecs;
  private final @Nullable String topic;
  private final boolean isReplayed;
  private final boolean isOfTable;
  private final boolean isDebezium;
  private final boolean hasWholeRows;
  private final boolean isOfElements;
  private final TypedColumns typed;
  private final List<String> typedNames;
  private final FolderValues folders;
  private final ChunkRejects rejects;

  /** Null if each message is one record. */
  private final @Nullable ChunkParts parts;

  private int changeIndex = -1;
  private @Nullable Change change;

  public ChunkInput(Chunk chunk, Codecs codecs) {
    this(chunk, codecs, false);
  }

  /** With {@code isReplayed}, the records come after others that followed them at their source. */
  public ChunkInput(Chunk chunk, Codecs codecs, boolean isReplayed) {
    this(chunk, codecs, isReplayed, ChunkParts.of(chunk.records(), codecs));
  }

  private ChunkInput(Chunk chunk, Codecs codecs, boolean isReplayed, @Nullable ChunkParts parts) {
    this.parts = parts;
    this.rejects = new ChunkRejects(chunk, codecs);
    this.isReplayed = isReplayed;
    Span span = chunk.span();
    this.isOfTable = span != null && StreamKind.of(span.stream()) == StreamKind.TABLE;
    this.isDebezium = codecs.formatOf(chunk.records().header()) == Format.DEBEZIUM;
    this.hasWholeRows = RowChanges.HEADER.equals(chunk.records().header());
    this.isOfElements = Elements.HEADER.equals(chunk.records().header());
    this.typed =
        TypedColumns.of(chunk.records().metadataSchema().asStruct(), chunk.records().metadata());
    this.typedNames = typed.names();
    this.folders = new FolderValues(chunk.source());
    this.chunk = chunk;
    this.records = chunk.records();
    this.codecs = codecs;
    Matcher stream = TOPIC.matcher(chunk.source());
    this.topic = stream.matches() ? stream.group(1) : null;
  }

  @Override
  public int size() {
    return parts == null ? records.size() : parts.size();
  }

  @Override
  public long bytes() {
    return records.bytes();
  }

  @Override
  public @Nullable Span span() {
    return chunk.span();
  }

  @Override
  public List<? extends Input> sections() {
    List<String> headers = RowsHeader.split(records.header());
    return headers.isEmpty()
        ? bounded()
        : MirrorInput.of(chunk, headers.stream().map(codecs::rowsHeader).toList());
  }

  /** Its records in runs whose rows and rejects fit in memory, each with indexes of its own. */
  public List<ChunkInput> bounded() {
    return parts == null
        ? List.of(this)
        : parts.sections(records).stream()
            .map(section -> new ChunkInput(chunk, codecs, isReplayed, section))
            .toList();
  }

  /** The index in the chunk of the message or line that a record is, or is a part of. */
  public int message(int index) {
    return parts == null ? index : parts.message(index);
  }

  /** Null for a record that is a whole message or line. */
  public @Nullable Part part(int index) {
    if (parts == null || parts.isWhole(index)) {
      return null;
    }
    int start = parts.start(index);
    return new Part(
        parts.ordinal(index),
        start - records.values().start(message(index)),
        parts.end(index) - start,
        parts.isElement(index));
  }

  /** Null for a record that is blank. Throws {@link BadRecord} if it has no bytes to give. */
  @Nullable Raw raw(int index) {
    int message = message(index);
    if (change(index) != null) {
      throw MappingDecoder.tombstone();
    }
    if (codecs.formatOf(records.header()) == Format.PARQUET) {
      throw new BadRecord(
          Reason.WRONG_TYPE,
          "Cannot give a mapper the bytes of a Parquet row: it has none. Use withRowMapper.");
    }
    BadRecord fault = parts == null ? null : parts.fault(index);
    if (fault != null) {
      throw fault;
    }
    Part part = part(index);
    if (part == null ? !isReadable(message) : part.length() == 0) {
      return null;
    }
    int start = records.values().start(message) + (part == null ? 0 : part.start());
    int length = part == null ? records.values().length(message) : part.length();
    Map<String, @Nullable Object> metadata = new LinkedHashMap<>();
    for (int i = 0; i < typedNames.size(); i++) {
      metadata.put(
          typedNames.get(i),
          Values.plain(typed.columns().get(i), message, typed.type().fields().get(i).type()));
    }
    // A file's reader marks the elements of an array with a key.
    boolean hasKey = records.header() == null || isOfElements;
    return new Raw(
        Arrays.copyOfRange(records.values().data(), start, start + length),
        hasKey ? records.keys().copy(message) : null,
        topic,
        metadata);
  }

  @Override
  public void requireOwnKey(int index, List<String> key) {
    boolean isShared = parts == null ? isOfElements : !parts.isWhole(index);
    if (isShared
        && typedNames.containsAll(key)
        && key.stream().anyMatch(MESSAGE_ID.asMatchPredicate())) {
      throw new BadRecord(
          Reason.MISSING_VALUE,
          "Cannot tell the records of one message or line apart by "
              + BadRecord.quote(String.join(",", key))
              + ", which they share. Add a field of their own to --primaryKey or --dedupeBy.");
    }
  }

  @Override
  public @Nullable String topic() {
    return topic;
  }

  @Override
  public boolean hasChanges() {
    return isDebezium || hasWholeRows;
  }

  @Override
  public boolean hasWholeRows() {
    return hasWholeRows;
  }

  /**
   * Replayed records are never late, as the user asked for them. Nor are a source table's rows:
   * they come in any order of time, and an update's delete must count if its insert does.
   */
  @Override
  public boolean canBeLate() {
    return !isReplayed && !isOfTable;
  }

  @Override
  public @Nullable StructType tableColumns() {
    return isOfTable ? typed.type() : null;
  }

  @Override
  public boolean isReplayed() {
    return isReplayed;
  }

  @Override
  public @Nullable Change change(int index) {
    if (hasWholeRows) {
      requireWhole(index);
      return RowChanges.of(
          RowChanges.deletes(records.keys(), index),
          typedNames,
          row -> typed.filler(row).accept(index));
    }
    if (!isDebezium) {
      int message = message(index);
      byte[] key = records.values().isNull(message) ? records.keys().copy(message) : null;
      Format format = codecs.formatOf(records.header());
      return key == null
          ? null
          : Change.tombstone(
              new MessageKey(
                  key,
                  codecs.of(records.header()).under(Subjects.ofKeys(topic)),
                  format == Format.AVRO || format == Format.PROTOBUF));
    }
    // Other inputs share the codec, and may have used it since.
    if (index != changeIndex || change == null || !codecs.changes().holds(change)) {
      requireWhole(index);
      change = codecs.changes().from(topic).read(records.keys(), records.values(), index);
      changeIndex = index;
    }
    return change;
  }

  @Override
  public IntPredicate decoder(StructSlot row) {
    IntPredicate fill = folders.after(ownValues(row), row);
    return index -> {
      if (!fill.test(index)) {
        return false;
      }
      row.endRow();
      return true;
    };
  }

  @Override
  public void observe(int index, Draft draft) {
    observeOwn(index, draft);
    folders.observe(index, this::ownValues, draft);
  }

  private IntPredicate ownValues(StructSlot row) {
    IntPredicate fill = isDebezium ? index -> fillFromChange(index, row) : filler(row);
    if (typedNames.isEmpty()) {
      return fill;
    }
    IntConsumer fillTyped = typed.filler(row);
    return index -> {
      if (!fill.test(index)) {
        return false;
      }
      fillTyped.accept(message(index));
      return true;
    };
  }

  private void observeOwn(int index, Draft draft) {
    if (parts != null && !parts.isWhole(index)) {
      codecs
          .of(Elements.HEADER)
          .observe(
              Arrays.copyOfRange(records.values().data(), parts.start(index), parts.end(index)),
              draft);
      return;
    }
    if (!isDebezium) {
      byte[] value = records.values().copy(message(index));
      if (value != null) {
        codecs.of(records.header()).observe(value, draft);
      }
      return;
    }
    Change observed = requireNonNull(change(index));
    if (observed.row() != null) {
      observed.row().observe(draft);
    }
    try {
      if (observed.key() != null) {
        draft.suggestKey(observed.key().names());
      }
    } catch (BadRecord unreadableKey) {
      // It suggests nothing. The record is rejected later, if it needs its key.
    }
  }

  @Override
  public Reject reject(int index, String target, BadRecord why) {
    return parts == null || parts.isWhole(index)
        ? rejects.ofWhole(message(index), target, why)
        : rejects.ofPart(parts, index, target, why);
  }

  @Override
  public int rejectOverhead() {
    return REJECT_BYTES + rejects.contextJson().length();
  }

  private IntPredicate filler(StructSlot row) {
    Codec.Reader reader = codecs.of(records.header()).under(Subjects.ofValues(topic)).reader(row);
    BytesColumn values = records.values();
    IntPredicate whole =
        index ->
            isReadable(index) && reader.read(values.data(), values.start(index), values.end(index));
    return parts == null
        ? whole
        : parts.filler(whole, values.data(), codecs.of(Elements.HEADER).reader(row));
  }

  private boolean fillFromChange(int index, StructSlot row) {
    Change found = change(index);
    Change.Image image = found == null ? null : found.row();
    if (found == null || image == null) {
      return false;
    }
    image.fill(row);
    if (found.operation() == Change.Operation.TRUNCATE) {
      // So that a source table with no rows is mirrored too.
      if (row.fieldCount() == 0) {
        image.names().forEach(row::unknown);
      }
      return false;
    }
    found.unchanged().forEach(row::leaveOut);
    return true;
  }

  private void requireWhole(int index) {
    ReadFault fault = records.faults().isEmpty() ? null : records.faults().get(index);
    if (fault != null) {
      throw new BadRecord(fault.reason(), fault.message());
    }
    if (records.values().length(index) > Limits.RECORD_BYTES) {
      throw new BadRecord(
          Reason.TOO_LARGE,
          "Cannot read a record of more than " + (Limits.RECORD_BYTES >> 20) + " MB.");
    }
  }

  /** False for a message with neither key nor value. */
  private boolean isReadable(int index) {
    requireWhole(index);
    if (records.values().isNull(index) && !records.keys().isNull(index)) {
      throw new BadRecord(
          Reason.TOMBSTONE,
          "Cannot append a tombstone: it has a key and no value. To delete by it, set"
              + " --primaryKey.");
    }
    return !records.values().isNull(index);
  }
}
