package dev.calve.internal.source.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.calve.internal.column.BytesColumn;
import dev.calve.internal.column.LongColumn;
import dev.calve.internal.config.Limits;
import dev.calve.internal.format.FileHeader;
import dev.calve.internal.format.text.ContentHash;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.ledger.rejects.Reason;
import dev.calve.internal.source.Cursor;
import dev.calve.internal.source.RawRecords;
import java.util.Arrays;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Gathers a split's records into chunks, and gives each a position: a generation and a number. The
 * number is the byte offset, but is raised where needed so that it always grows. The records of an
 * Avro block share an offset, and the reject for a truncated end must leave the offset before the
 * bytes that may yet be completed.
 */
final class ChunkBuilder {

  static final String TOO_LARGE =
      "Cannot read a record of more than "
          + (Limits.RECORD_BYTES >> 20)
          + " MB. Only its first "
          + (Limits.KEPT_BYTES >> 10)
          + " KB are kept. Have its producer split it.";

  private final FileSplit split;
  private final Schema metadata;
  private final byte[] path;
  private final long generation;
  private SplitPosition bookmark;

  /** The last position's proof, if it has one. */
  private @Nullable SplitProof proof;

  private SplitProof.Read read;
  private ContentHash hash;
  private final SplitProof.Stamp stamp;
  private String firstRecord;
  private boolean isSplit;

  /** The number of the last chunk's end, or -1. */
  private long ended;

  /** The least number that the next record can have. */
  private long floor;

  private RawRecords records = RawRecords.none();

  /**
   * Resumes from a position.
   *
   * @param read what has been read up to there; null if the position is not in this file, which is
   *     then read from the split's start
   */
  ChunkBuilder(
      FileSplit split,
      Position from,
      SplitProof.@Nullable Read read,
      SplitProof.Stamp stamp,
      Schema metadata) {
    this.split = split;
    this.metadata = metadata;
    this.path = split.path().getBytes(UTF_8);
    this.stamp = stamp;
    boolean continues = read != null && !from.isStart();
    this.bookmark = continues ? SplitPosition.of(from) : SplitPosition.START;
    this.generation = from.isStart() ? 0 : from.part(0) + (continues ? 0 : 1);
    this.ended = continues ? from.part(1) : -1;
    this.floor = Math.max(0, ended);
    this.proof = SplitProof.of(from);
    this.read = read != null ? read : new SplitProof.Read(split.start(), split.start(), 0);
    this.hash = new ContentHash(this.read.to(), this.read.hash());
    this.firstRecord = proof == null ? "" : proof.firstRecord();
    this.isSplit = proof != null && proof.isSplit();
  }

  FileSplit split() {
    return split;
  }

  /** The columns that are added to each record. */
  Schema metadata() {
    return metadata;
  }

  /** Where the last chunk ended. */
  SplitPosition bookmark() {
    return bookmark;
  }

  /** The hash of the split's content. The reader must feed it at least up to each bookmark. */
  ContentHash hash() {
    return hash;
  }

  /** Starts an empty hash at this offset, as the previous split covers the bytes before it. */
  void hashFrom(long offset) {
    if (read.from() == read.to()) {
      read = new SplitProof.Read(offset, offset, 0);
      hash = new ContentHash(offset, 0);
    }
  }

  void noteSplit(boolean value) {
    isSplit = value;
  }

  /** Whether this is the first split, and the hash of its first record is not yet known. */
  boolean lacksFirstRecord() {
    return split.start() == 0 && firstRecord.isEmpty();
  }

  void noteFirstRecord(String fingerprint) {
    firstRecord = fingerprint;
  }

  /** The message for a file that ends too early. The bookmark stays before it. */
  static String cutShort(String why) {
    return "Cannot read the rest of the file: "
        + why
        + ". Put a whole copy in its place, and reading goes on from here.";
  }

  /** Starts a chunk. Its schema ends with the columns of {@link #metadata}. */
  RawRecords begin(FileHeader header, Schema schema, int expectedBytes) {
    records = new RawRecords(header, schema, expectedBytes);
    return records;
  }

  void add(long offset, byte[] data, int start, int end) {
    add(offset, data, start, end, null);
  }

  void add(long offset, byte[] data, int start, int end, byte @Nullable [] key) {
    if (end - start > Limits.RECORD_BYTES) {
      reject(
          offset,
          Arrays.copyOfRange(data, start, start + Limits.KEPT_BYTES),
          Reason.TOO_LARGE,
          TOO_LARGE);
      return;
    }
    records.values().add(data, start, end);
    int count = metadata.columns().size();
    int first = count == 0 ? 0 : records.metadataSchema().columns().size() - count;
    for (int i = first; i < first + count; i++) {
      if (records.metadata().field(i) instanceof BytesColumn column) {
        column.add(path);
      } else {
        ((LongColumn) records.metadata().field(i)).add(offset);
      }
    }
    floor = Math.max(floor, offset);
    records.endRecord(floor++, key);
  }

  void reject(long offset, byte[] value, Reason reason, String message) {
    int own = records.metadataSchema().columns().size() - metadata.columns().size();
    for (int i = 0; i < own; i++) {
      records.metadata().field(i).addNull();
    }
    add(offset, value, 0, value.length);
    records.failLast(reason, message);
  }

  boolean isFull() {
    return records.bytes() >= RawRecords.FULL_BYTES;
  }

  /** Ends the chunk. Returns null if it has no records and the position has not changed. */
  Cursor.@Nullable Polled end(SplitPosition at, StopReason stopReason) {
    RawRecords full = records;
    records = RawRecords.none();
    if (at.offset() != bookmark.offset() || at.state() != bookmark.state()) {
      read = new SplitProof.Read(read.from(), hash.end(), hash.value());
    }
    SplitProof next = new SplitProof(read, stopReason, firstRecord, isSplit, stamp);
    if (full.size() == 0 && !isWorthCommitting(at, next)) {
      return null;
    }
    bookmark = at;
    proof = next;
    ended = Math.max(Math.max(floor, at.offset()), ended + 1);
    floor = ended;
    return new Cursor.Polled(split.stream(), full, at.toPosition(generation, ended, next));
  }

  /** Whether a position is worth a commit although it has no records. */
  private boolean isWorthCommitting(SplitPosition at, SplitProof next) {
    if (ended < 0) {
      return at.offset() > 0;
    }
    return !at.equals(bookmark)
        || proof == null
        || proof.stopReason() != next.stopReason()
        || (split.keepsStamp() && !proof.stamp().equals(stamp));
  }
}
