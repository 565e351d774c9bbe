package dev.calve.internal.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.calve.internal.batch.Span;
import dev.calve.internal.column.BytesColumn;
import dev.calve.internal.column.PlainJson;
import dev.calve.internal.config.Limits;
import dev.calve.internal.format.Change;
import dev.calve.internal.format.Change.Operation;
import dev.calve.internal.format.ReadFault;
import dev.calve.internal.format.mirror.Cells;
import dev.calve.internal.format.mirror.ChangeKey;
import dev.calve.internal.format.mirror.RowsHeader;
import dev.calve.internal.format.mirror.SourceValues;
import dev.calve.internal.ledger.mirror.MirrorRejects;
import dev.calve.internal.ledger.mirror.SourceType;
import dev.calve.internal.ledger.rejects.Reason;
import dev.calve.internal.ledger.rejects.Reject;
import dev.calve.internal.schema.Draft;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.schema.convert.StructSlot;
import dev.calve.internal.source.Chunk;
import dev.calve.internal.source.RawRecords;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The records of one section of a mirror's chunk. */
final class MirrorInput implements Input {
  private final Chunk chunk;
  private final RawRecords records;
  private final RowsHeader header;

  /** Where each of its records is in the chunk. */
  private final int[] indexes;

  private final List<String> names;
  private final SourceType[] types;
  private final SourceValues values = new SourceValues();
  private final IdentityHashMap<StructSlot, int[]> fieldsBySlot = new IdentityHashMap<>();
  private final Row before;
  private final Row after;
  private final Change.@Nullable Image key;

  private MirrorInput(Chunk chunk, RowsHeader header, int[] indexes) {
    this.chunk = chunk;
    this.records = chunk.records();
    this.header = header;
    this.indexes = indexes;
    this.names = header.columns().stream().map(RowsHeader.Field::name).toList();
    this.types = header.columns().stream().map(RowsHeader.Field::type).toArray(SourceType[]::new);
    this.before = new Row(names);
    this.after = new Row(names);
    // Only its names are used, as a change that needs its key has an old row.
    this.key = header.key().isEmpty() ? null : new Row(header.key());
  }

  static List<MirrorInput> of(Chunk chunk, List<RowsHeader> headers) {
    List<IntStream.Builder> sections = headers.stream().map(any -> IntStream.builder()).toList();
    for (int index = 0; index < chunk.records().size(); index++) {
      sections
          .get(headers.size() == 1 ? 0 : ChangeKey.section(chunk.records().keys(), index))
          .add(index);
    }
    return IntStream.range(0, headers.size())
        .mapToObj(i -> new MirrorInput(chunk, headers.get(i), sections.get(i).build().toArray()))
        .toList();
  }

  @Override
  public int size() {
    return indexes.length;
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
  public @Nullable String topic() {
    return null;
  }

  @Override
  public RowsHeader mirror() {
    return header;
  }

  @Override
  public boolean hasChanges() {
    return !(header.isCopied() && header.target().appendsCopies());
  }

  @Override
  public @Nullable Change change(int index) {
    if (!hasChanges()) {
      return null;
    }
    ReadFault fault = records.faults().isEmpty() ? null : records.faults().get(indexes[index]);
    if (fault != null) {
      throw new BadRecord(fault.reason(), fault.message());
    }
    Operation operation = show(index);
    return new Change(
        operation,
        before.cells.size() == 0 ? null : before,
        after.cells.size() == 0 ? null : after,
        unchanged(),
        key,
        ChangeKey.note(records.keys(), indexes[index]));
  }

  @Override
  public IntPredicate decoder(StructSlot row) {
    return index -> {
      Operation operation = show(index);
      if (operation == Operation.TRUNCATE) {
        return false;
      }
      (operation == Operation.DELETE ? before : after).fill(row);
      unchanged().forEach(row::leaveOut);
      row.endRow();
      return true;
    };
  }

  @Override
  public void observe(int index, Draft draft) {}

  /**
   * A reject that only a commit can decide on is made for every such change, so it has no payload.
   */
  @Override
  public Reject reject(int index, String target, BadRecord why) {
    Cells row = (show(index) == Operation.DELETE ? before : after).cells;
    Span span = chunk.span();
    boolean namesType = why.message().contains("--columnTypes");
    return new Reject(
        chunk.source(),
        span == null ? null : records.position(indexes[index], span.range().end()).toString(),
        target,
        why.reason(),
        why.message()
            + (namesType ? " To change one of several tables, put that under --tables." : ""),
        header.showsKey() && row.size() > 0 ? json(row, header.key()) : null,
        why.reason() == Reason.MISSING_VALUE || row.size() == 0 ? null : json(row, names),
        null,
        MirrorRejects.metadata(header.generation()),
        System.currentTimeMillis());
  }

  @Override
  public int rejectOverhead() {
    return ChunkInput.REJECT_BYTES;
  }

  /** Has {@link #before} and {@link #after} show a record. */
  private Operation show(int index) {
    int record = indexes[index];
    BytesColumn rows = records.values();
    after.cells.view(rows.data(), rows.start(record), rows.end(record));
    ChangeKey.before(records.keys(), record, before.cells);
    return ChangeKey.operation(records.keys(), record);
  }

  private Set<String> unchanged() {
    Set<String> unchanged = Set.of();
    for (int i = 0; i < after.cells.size(); i++) {
      if (after.cells.isUnchanged(i)) {
        unchanged = unchanged.isEmpty() ? new LinkedHashSet<>() : unchanged;
        unchanged.add(names.get(i));
      }
    }
    return unchanged;
  }

  private byte[] json(Cells row, List<String> columns) {
    Map<String, @Nullable String> texts = new LinkedHashMap<>();
    for (String column : columns) {
      int i = names.indexOf(column);
      texts.put(column, row.hasValue(i) ? row.text(i, types[i]) : null);
    }
    return PlainJson.write(texts).getBytes(UTF_8);
  }

  private final class Row implements Change.Image {
    final Cells cells = new Cells();
    private final List<String> columns;

    Row(List<String> columns) {
      this.columns = columns;
    }

    @Override
    public List<String> names() {
      return columns;
    }

    @Override
    public void fill(StructSlot row) {
      int[] fields =
          fieldsBySlot.computeIfAbsent(row, any -> names.stream().mapToInt(row::indexOf).toArray());
      for (int i = 0; i < cells.size(); i++) {
        if (fields[i] < 0) {
          if (cells.hasValue(i)) {
            row.unknown(names.get(i));
          }
        } else if (cells.hasValue(i)) {
          values.put(types[i], cells.data(), cells.start(i), cells.end(i), row.field(fields[i]));
        } else if (cells.isTooLarge(i)) {
          throw new BadRecord(
              Reason.TOO_LARGE,
              "Cannot mirror a row of more than %d MB. Leave out its column %s with column.exclude.list in --debeziumProperties."
                  .formatted(Limits.RECORD_BYTES >> 20, BadRecord.quote(names.get(i))));
        } else if (!cells.isUnchanged(i)) {
          row.field(fields[i]).putNull();
        }
      }
    }
  }
}
