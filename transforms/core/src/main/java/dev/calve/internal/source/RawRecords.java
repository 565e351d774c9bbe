package dev.calve.internal.source;

import dev.calve.internal.column.BytesColumn;
import dev.calve.internal.column.Column;
import dev.calve.internal.column.LongColumn;
import dev.calve.internal.column.StructColumn;
import dev.calve.internal.config.Limits;
import dev.calve.internal.format.Elements;
import dev.calve.internal.format.FileHeader;
import dev.calve.internal.format.ReadFault;
import dev.calve.internal.format.RecordPath;
import dev.calve.internal.format.codecs.Codecs;
import dev.calve.internal.format.json.Parts;
import dev.calve.internal.format.registry.WireFormat;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.ledger.rejects.Reason;
import dev.calve.option.Format;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/** Undecoded records from one stream, by column. */
public final class RawRecords {
  public static final Schema NO_METADATA = new Schema();

  /** Enough records to make the runner's cost per element vanish. */
  public static final int FULL_BYTES = 1 << 20;

  private final Map<Integer, ReadFault> faults = new HashMap<>();
  private final NavigableMap<Integer, Position> bases = new TreeMap<>();
  private @Nullable FileHeader header;
  private final LongColumn offsets = new LongColumn();
  private final BytesColumn keys = new BytesColumn();
  private final BytesColumn values;
  private final Schema metadataSchema;
  private final StructColumn metadata;

  /** For messages, whose format the options give. */
  public RawRecords(Schema metadataSchema, int expectedBytes) {
    this(null, metadataSchema, expectedBytes);
  }

  public RawRecords(@Nullable FileHeader header, Schema metadataSchema, int expectedBytes) {
    this.header = header;
    this.values = new BytesColumn(expectedBytes);
    this.metadataSchema = metadataSchema;
    this.metadata = StructColumn.of(metadataSchema.columns());
  }

  public static RawRecords none() {
    return new RawRecords(NO_METADATA, 0);
  }

  /** Adds a record. Its value is added to {@link #values}, and its metadata's fields, first. */
  public void endRecord(long offset, byte @Nullable [] key) {
    offsets.add(offset);
    keys.add(key);
    metadata.endRow();
  }

  /**
   * Sets the parts before the offset in the positions of the next records, for a source in which
   * those parts change within a chunk.
   */
  public void rebase(Position base) {
    bases.put(size(), base);
  }

  /** The same, for all its records. */
  public void rebaseAll(Position base) {
    bases.put(0, base);
  }

  /** A record's position, given the position at which these records end. */
  public Position position(int record, Position end) {
    Map.Entry<Integer, Position> base = bases.floorEntry(record);
    return (base == null ? end : base.getValue()).atOffset(offset(record));
  }

  NavigableMap<Integer, Position> bases() {
    return bases;
  }

  /** Makes the record that was added last a reject, which is never decoded. */
  public void failLast(Reason reason, String message) {
    faults.put(size() - 1, new ReadFault(reason, message));
  }

  /** The records that could not be read, by their index. */
  public Map<Integer, ReadFault> faults() {
    return faults;
  }

  public @Nullable FileHeader header() {
    return header;
  }

  /** For a header that is known only once the records are. */
  public void describeBy(FileHeader whole) {
    header = whole;
  }

  public int size() {
    return offsets.size();
  }

  public long bytes() {
    return values.bytes() + keys.bytes() + metadata.bytes();
  }

  /** The last part of a record's position, or -1 if it has none. */
  public long offset(int record) {
    return offsets.get(record);
  }

  public BytesColumn keys() {
    return keys;
  }

  public BytesColumn values() {
    return values;
  }

  /** Values that need no decoding: what the source knows of a record, and a Parquet file's row. */
  public StructColumn metadata() {
    return metadata;
  }

  public Schema metadataSchema() {
    return metadataSchema;
  }

  /** The size of a record's key and metadata. */
  public long sharedBytes(int record) {
    return keys.length(record) + metadata.bytes(record, record + 1);
  }

  /** What these hold once batches of JSON are split. Null if there is no batch, as is usual. */
  public @Nullable Parts parts(Codecs codecs) {
    if (codecs.formatOf(header) != Format.JSON || Elements.HEADER.equals(header)) {
      return null;
    }
    RecordPath path = codecs.settings().pathOrTop();
    int first = 0;
    while (first < size() && !isBatch(first, path)) {
      first++;
    }
    if (first == size()) {
      return null;
    }
    Parts parts = new Parts(values.data(), path);
    for (int record = 0; record < size(); record++) {
      if (isBatch(record, path)) {
        parts.addBatch(record, jsonStart(record), values.end(record), sharedBytes(record));
      } else {
        parts.addWhole(record);
      }
    }
    if (parts.size() == 0) {
      // A reader that has sent records waits for their commit, which no records would put off.
      parts.addBlank(first);
    }
    return parts;
  }

  /** Where a record's JSON starts in {@link #values}, after any schema registry's prefix. */
  int jsonStart(int record) {
    int start = values.start(record);
    boolean isPrefixed =
        header == null && WireFormat.hasPrefix(values.data(), start, values.end(record));
    return isPrefixed ? start + WireFormat.PREFIX : start;
  }

  /** Whether a file's reader has found the record in an array. */
  boolean isElement(int record) {
    return header != null && !keys.isNull(record);
  }

  private boolean isBatch(int record, RecordPath path) {
    return Parts.isBatch(values.data(), jsonStart(record), values.end(record), path)
        && !isElement(record)
        && values.length(record) <= Limits.RECORD_BYTES
        && !faults.containsKey(record);
  }

  List<Column> columns() {
    return List.of(offsets, keys, values, metadata);
  }
}
