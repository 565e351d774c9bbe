package dev.calve.internal.source.files;

import dev.calve.internal.config.Limits;
import dev.calve.internal.format.FileHeader;
import dev.calve.internal.format.avro.Block;
import dev.calve.internal.format.avro.ContainerHeader;
import dev.calve.internal.format.binary.BinaryInput;
import dev.calve.internal.format.text.Content;
import dev.calve.internal.format.text.DamageException;
import dev.calve.internal.format.text.ReadBuffer;
import dev.calve.internal.format.text.StoredFile;
import dev.calve.internal.ledger.rejects.Reason;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.source.Cursor;
import dev.calve.internal.source.RawRecords;
import dev.calve.option.Format;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads the blocks of an Avro container file. A bookmark is a block's start, and how many of its
 * datums have been read. A block belongs to the split in which the last intact sync marker before
 * it ends.
 */
final class AvroReader implements SplitReader {
  private static final int MARKER = ContainerHeader.MARKER_BYTES;

  /** A block starts with two numbers: how many datums it has, and how many bytes. */
  private static final int LONGEST_PREFIX = 20;

  private final ChunkBuilder chunks;
  private final StoredFile file;
  private final ContainerHeader header;
  private final boolean watch;
  private final ReadBuffer buffer;
  private final BinaryInput prefix = new BinaryInput("Avro");

  /** Where the block at hand starts, or -1 until the split's first has been found. */
  private long offset;

  private long taken;
  private @Nullable Block block;
  private long blockEnd;
  private boolean done;
  private boolean waiting;
  private boolean isCutShort;

  AvroReader(ChunkBuilder chunks, Content content, boolean watch) throws IOException {
    this.chunks = chunks;
    this.file = content.file();
    this.header = ContainerHeader.read(file);
    this.watch = watch;
    long resumed = chunks.bookmark().offset();
    long start = chunks.split().start();
    offset = resumed > 0 ? resumed : start == 0 ? header.length() : -1;
    taken = chunks.bookmark().state();
    long first = (offset < 0 ? start - MARKER : offset) - StoredFile.FINGERPRINT_BYTES;
    buffer = content.open(Math.max(0, Math.min(first, chunks.hash().end())));
  }

  @Override
  public Cursor.@Nullable Polled next() throws IOException {
    if (offset < 0) {
      // The sync marker that ends the header belongs to the first split.
      long from = Math.max(header.length(), chunks.split().start() - MARKER);
      offset = afterMarker(from, chunks.split().end() - 1);
      done = offset < 0;
      return null;
    }
    chunks.begin(new FileHeader(Format.AVRO, header.schema()), chunks.metadata(), 0);
    long first = offset;
    long takenBefore = taken;
    while (!done && !chunks.isFull() && offset - first < STEP_BYTES) {
      if (block == null) {
        openBlock();
      } else {
        take(block);
      }
    }
    SplitPosition at =
        offset == first && taken == takenBefore
            ? chunks.bookmark()
            : new SplitPosition(offset, taken, fingerprint(), "");
    chunks.hash().take(buffer, Math.min(offset, buffer.end()));
    return chunks.end(isCutShort ? at.withEndMarker(EndMarker.of(file, false)) : at, stopReason());
  }

  @Override
  public boolean isDone() {
    return done;
  }

  @Override
  public StopReason stopReason() {
    if (isCutShort || offset >= file.size()) {
      return StopReason.END_OF_FILE;
    }
    return !done ? StopReason.MID_SPLIT : waiting ? StopReason.WAITING : StopReason.END_OF_SPLIT;
  }

  private void take(Block open) {
    if (open.hasNext()) {
      open.next();
      if (offset == header.length() && chunks.lacksFirstRecord()) {
        chunks.noteFirstRecord(
            StoredFile.fingerprint(Arrays.copyOfRange(open.data(), open.start(), open.end())));
      }
      if (open.taken() > taken) {
        taken = open.taken();
        chunks.add(offset, open.data(), open.start(), open.end());
      }
    }
    if (!open.hasNext()) {
      leaveBlock(blockEnd);
    }
  }

  private void openBlock() throws IOException {
    load(offset, offset + LONGEST_PREFIX);
    if (offset >= buffer.end() || isAnotherSplits()) {
      done = true;
      return;
    }
    blockEnd = -1;
    try {
      block = readBlock();
    } catch (DamageException damage) {
      rejectBlock(damage);
    }
  }

  private boolean isAnotherSplits() {
    return offset >= chunks.split().end()
        && offset > header.length()
        && header.isMarker(buffer.data(), buffer.index(offset - MARKER));
  }

  private Block readBlock() throws IOException {
    long count;
    long size;
    try {
      prefix.reset(buffer.data(), buffer.index(offset), buffer.index(buffer.end()));
      count = prefix.zigzag();
      size = prefix.zigzag();
    } catch (BadRecord broken) {
      throw wrongLength();
    }
    long start = buffer.offset(prefix.position());
    if (size < 0 || size > file.size() - start - MARKER) {
      throw wrongLength();
    }
    int length = Block.requireSize(size);
    load(offset, start + length + MARKER);
    if (!header.isNearlyMarker(buffer.data(), buffer.index(start + length))) {
      throw wrongLength();
    }
    blockEnd = start + length + MARKER;
    chunks.hash().take(buffer, blockEnd);
    return header.block(count, buffer.data(), buffer.index(start), length);
  }

  private void rejectBlock(DamageException damage) throws IOException {
    long end = blockEnd >= 0 ? blockEnd : afterMarker(offset, file.size());
    if (end < 0 && watch) {
      waiting = true;
      done = true;
      return;
    }
    boolean tooLarge = damage.reason() == Reason.TOO_LARGE;
    long kept =
        Math.min(
            (end < 0 ? file.size() : end) - offset,
            tooLarge ? Limits.KEPT_BYTES : Limits.RECORD_BYTES);
    chunks.reject(
        offset,
        file.read(offset, (int) kept),
        damage.reason(),
        end < 0
            ? ChunkBuilder.cutShort("it ends inside an Avro block")
            : "Cannot read the Avro block at byte %d of the file: %s.%s"
                .formatted(
                    offset,
                    damage.getMessage(),
                    tooLarge ? "" : " Load its records from a sound copy."));
    if (end < 0) {
      done = true;
      isCutShort = true;
    } else {
      leaveBlock(end);
    }
  }

  private void leaveBlock(long end) {
    offset = end;
    taken = 0;
    block = null;
  }

  /** The end of the first marker that lies in these bounds, or -1. */
  private long afterMarker(long from, long limit) throws IOException {
    for (long at = from; at + MARKER <= Math.min(limit, file.size()); at++) {
      load(at, at + MARKER);
      if (header.isMarker(buffer.data(), buffer.index(at))) {
        return at + MARKER;
      }
    }
    return -1;
  }

  /** Fills the buffer with these bytes, as far as the file has them. */
  private void load(long from, long to) throws IOException {
    while (buffer.end() < to && !buffer.hasEnded()) {
      long missing = Math.min(to - buffer.end(), to - from);
      chunks.hash().take(buffer, Math.min(from, buffer.end()));
      buffer.fill(Math.min(from, buffer.end()), (int) Math.max(RawRecords.FULL_BYTES, missing));
    }
  }

  /** Uses the buffer if it can, because seeking backwards in an object store costs a request. */
  private String fingerprint() throws IOException {
    return offset - buffer.offset(0) >= StoredFile.FINGERPRINT_BYTES
        ? StoredFile.fingerprint(file.head(), offset, buffer.data(), buffer.index(offset))
        : file.fingerprint(offset);
  }

  private static DamageException wrongLength() {
    return DamageException.malformed("it does not end where it says");
  }
}
