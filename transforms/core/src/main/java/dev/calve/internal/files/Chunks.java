package dev.calve.internal.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.calve.internal.batch.BytesColumn;
import dev.calve.internal.batch.LongColumn;
import dev.calve.internal.config.Limits;
import dev.calve.internal.content.StoredFile;
import dev.calve.internal.format.FileHeader;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.rejects.Reason;
import dev.calve.internal.source.Cursor;
import dev.calve.internal.source.RawRecords;
import java.io.IOException;
import java.util.Arrays;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Gathers a split's records into chunks, and gives them positions: a generation and a number. The
 * number is the offset, unless that would not grow: the records of a block share one, and a reject
 * for a file's cut end must not pass the bytes that may yet be completed.
 */
final class Chunks {

  static final String TOO_LARGE =
      "Cannot read a record of more than "
          + (Limits.RECORD_BYTES >> 20)
          + " MB. Only its first "
          + (Limits.KEPT_BYTES >> 10)
          + " KB are kept. Have its producer split it.";

  private final Split split;
  private final Schema metadata;
  private final byte[] path;
  private long generation;
  private Bookmark bookmark;

  /** The number of the last chunk's end, or -1. */
  private long ended;

  /** The least number that the next record can have. */
  private long floor;

  private RawRecords records = RawRecords.none();

  Chunks(Split split, Position from, Schema metadata) {
    this.split = split;
    this.metadata = metadata;
    this.path = split.path().getBytes(UTF_8);
    this.bookmark = Bookmark.of(from);
    this.generation = from.isStart() ? 0 : from.part(0);
    this.ended = from.isStart() ? -1 : from.part(1);
    this.floor = Math.max(0, ended);
  }

  Split split() {
    return split;
  }

  /** The columns that are added to each record. */
  Schema metadata() {
    return metadata;
  }

  /** Where the last chunk ended. */
  Bookmark bookmark() {
    return bookmark;
  }

  /** Takes the file as a new one. */
  void startOver() {
    generation++;
    bookmark = Bookmark.START;
    ended = -1;
    floor = 0;
  }

  /** Starts over unless the file's bytes up to {@code end} have the bookmark's fingerprint. */
  void startOverUnlessIn(StoredFile file, long end) throws IOException {
    if (end > 0 && (end > file.size() || !file.fingerprint(end).equals(bookmark.fingerprint()))) {
      startOver();
    }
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
    records.endRecord(floor++, null);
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

  /** Ends the chunk. Null if there is nothing to tell. */
  Cursor.@Nullable Polled end(Bookmark at) {
    RawRecords full = records;
    records = RawRecords.none();
    if (full.size() == 0 && at.equals(bookmark)) {
      return null;
    }
    bookmark = at;
    ended = Math.max(Math.max(floor, at.offset()), ended + 1);
    floor = ended;
    return new Cursor.Polled(split.stream(), full, at.toPosition(generation, ended));
  }
}
