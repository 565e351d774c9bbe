package dev.calve.internal.source.files;

import dev.calve.internal.config.Limits;
import dev.calve.internal.format.FileHeader;
import dev.calve.internal.format.ReadFault;
import dev.calve.internal.format.parquet.ParquetInput;
import dev.calve.internal.format.parquet.ParquetRow;
import dev.calve.internal.format.parquet.RowGroup;
import dev.calve.internal.format.text.DamageException;
import dev.calve.internal.format.text.StoredFile;
import dev.calve.internal.ledger.rejects.Reason;
import dev.calve.internal.source.Cursor;
import dev.calve.internal.source.RawRecords;
import dev.calve.option.Format;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the row groups of a Parquet file that start in a split. A bookmark counts the file's rows,
 * and its fingerprint is taken at the end of their last group, so groups may be appended.
 */
final class ParquetReader implements SplitReader {
  private static final FileHeader HEADER = new FileHeader(Format.PARQUET, "");
  private static final byte[] NO_VALUE = new byte[0];

  /** The most rows that one call skips on its way to the bookmark. */
  private static final int STEP_ROWS = 100_000;

  private final ChunkBuilder chunks;
  private final StoredFile file;
  private final ParquetInput input;
  private final Deque<RowGroup> groups = new ArrayDeque<>();

  /** The number of the first row that is not yet in a chunk. */
  private long row;

  /** The number of the row that the open group gives next, or -1 if none is open. */
  private long coming = -1;

  private String fingerprint = "";
  private boolean done;

  ParquetReader(ChunkBuilder chunks, StoredFile file) throws IOException {
    this.chunks = chunks;
    this.file = file;
    this.input = ParquetInput.open(file, chunks.metadata());
    row = chunks.bookmark().offset();
    for (RowGroup group : input.groups()) {
      if (group.start() >= chunks.split().start()
          && group.start() < chunks.split().end()
          && group.endRow() > row) {
        groups.add(group);
      }
    }
    if (chunks.split().start() > 0 && !groups.isEmpty()) {
      chunks.hashFrom(groups.getFirst().start());
    }
  }

  @Override
  public Cursor.@Nullable Polled next() throws IOException {
    RawRecords records = chunks.begin(HEADER, input.schema(), 0);
    SplitPosition at = chunks.bookmark();
    for (int steps = 0; steps < STEP_ROWS && !groups.isEmpty() && !chunks.isFull(); ) {
      RowGroup group = groups.getFirst();
      row = Math.max(row, group.firstRow());
      long before = row;
      try {
        steps += read(group, records, STEP_ROWS - steps);
      } catch (DamageException damage) {
        rejectRest(group, damage);
      }
      if (row > before) {
        at = new SplitPosition(row, group.end(), fingerprint, "");
      }
      if (row == group.endRow()) {
        groups.removeFirst();
        coming = -1;
      }
    }
    done = groups.isEmpty();
    return chunks.end(at, stopReason());
  }

  @Override
  public boolean isDone() {
    return done;
  }

  @Override
  public StopReason stopReason() {
    List<RowGroup> all = input.groups();
    return !groups.isEmpty()
        ? StopReason.MID_SPLIT
        : all.isEmpty() || row >= all.get(all.size() - 1).endRow()
            ? StopReason.END_OF_FILE
            : StopReason.END_OF_SPLIT;
  }

  @Override
  public void close() throws IOException {
    input.close();
  }

  /** Reads at most so many rows, and says how many. */
  private int read(RowGroup group, RawRecords records, int max) throws IOException {
    if (coming < 0) {
      fingerprint = file.fingerprint(group.end());
      file.hashing(chunks.hash(), hashedEnd(group), () -> input.open(group));
      coming = group.firstRow();
    }
    int count = 0;
    for (; count < max && row < group.endRow() && !chunks.isFull(); count++) {
      ParquetRow read = input.next();
      if (coming == 0 && chunks.lacksFirstRecord()) {
        chunks.noteFirstRecord(StoredFile.fingerprint(read.toJson()));
      }
      if (coming++ < row) {
        continue;
      }
      ReadFault fault = read.fault();
      if (fault == null) {
        read.copyTo(records.metadata());
        chunks.add(row++, NO_VALUE, 0, 0);
      } else {
        byte[] json = read.toJson();
        int kept =
            Math.min(
                json.length,
                fault.reason() == Reason.TOO_LARGE ? Limits.KEPT_BYTES : Limits.RECORD_BYTES);
        chunks.reject(row++, Arrays.copyOf(json, kept), fault.reason(), fault.message());
      }
    }
    return count;
  }

  /** Any padding after a group counts with it, so that the splits' hashes leave no gap. */
  private long hashedEnd(RowGroup group) {
    return input.groups().stream()
        .mapToLong(RowGroup::start)
        .filter(start -> start >= group.end())
        .min()
        .orElse(group.end());
  }

  private void rejectRest(RowGroup group, DamageException damage) throws IOException {
    chunks.hash().take(file, hashedEnd(group));
    chunks.reject(
        row,
        file.read(group.start(), (int) Math.min(group.end() - group.start(), Limits.KEPT_BYTES)),
        damage.reason(),
        "Cannot read rows %d to %d of the Parquet file, counted from 0: %s"
            .formatted(row, group.endRow() - 1, damage.getMessage()));
    row = group.endRow();
  }
}
