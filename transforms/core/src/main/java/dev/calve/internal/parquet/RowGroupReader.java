package dev.calve.internal.parquet;

import dev.calve.internal.column.StructColumn;
import dev.calve.internal.config.Pulse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.io.ParquetDecodingException;

/**
 * Turns the pages of a row group into columns of the shape that the file has, a batch of rows at a
 * time. Beside the open pages it takes bounded memory, however much the rows differ in size.
 */
public final class RowGroupReader {
  private static final long BATCH_BYTES = 4 << 20;

  /** So that a batch of a wide table is worth what each of its columns costs. */
  private static final int LEAST_ROWS = 256;

  private final StoredField.Group root;
  private final RowLimit limit;
  private final List<ChunkReader> chunks = new ArrayList<>();
  private final long columnBytes;
  private int lastRows = Scratch.STEP;
  private boolean wasCut;

  /**
   * How much of a row is kept.
   *
   * @param rowBytes a row that takes more memory keeps only the first element of each list
   * @param valueBytes a longer value is cut to this length
   */
  public record RowLimit(long rowBytes, int valueBytes) {
    public static final RowLimit NONE = new RowLimit(Long.MAX_VALUE, Integer.MAX_VALUE);
  }

  /** Reads the columns under {@code root}. */
  public RowGroupReader(StoredField.Group root, PageReadStore pages, RowLimit limit) {
    this.root = root;
    this.limit = limit;
    try {
      open(
          root,
          0,
          pages,
          new Scratch((int) Math.min(Scratch.STEP, Math.max(LEAST_ROWS, pages.getRowCount()))));
    } catch (IOException | RuntimeException e) {
      throw new ParquetDecodingException(e);
    }
    this.columnBytes = Math.max(LEAST_ROWS * 16L, BATCH_BYTES / Math.max(1, chunks.size()));
  }

  /**
   * Returns from one to {@code most} rows, which the group must have. They begin at {@code row},
   * which must come after all that were read. The columns are the caller's to keep.
   *
   * @throws ParquetDecodingException if the pages are damaged
   */
  public StructColumn read(long row, int most) {
    Pulse.beat();
    try {
      return decode(row, most);
    } catch (IOException | RuntimeException e) {
      throw new ParquetDecodingException(e);
    }
  }

  private StructColumn decode(long row, int most) throws IOException {
    int rows = Math.min(most, Math.min(Scratch.STEP, 2 * lastRows));
    long spare = BATCH_BYTES;
    long rowBytes = limit.rowBytes;
    wasCut = false;
    for (ChunkReader chunk : chunks) {
      chunk.skipTo(row, columnBytes);
      rows = chunk.fill(rows, Math.max(columnBytes, spare / 2), rowBytes);
      spare -= chunk.waiting().bytes();
      rowBytes -= chunk.waiting().bytesOfFirstRow();
      wasCut |= chunk.isCut();
    }
    lastRows = wasCut ? 1 : rows;
    List<Entries> taken = new ArrayList<>(chunks.size());
    for (ChunkReader chunk : chunks) {
      taken.add(chunk.take(lastRows));
    }
    if (wasCut) {
      taken.forEach(Entries::keepFirst);
    }
    return new Assembly(taken).rows(root, lastRows);
  }

  /** Whether the last batch is a single row that was cut for the {@link RowLimit}. */
  public boolean wasCut() {
    return wasCut;
  }

  private void open(StoredField field, int held, PageReadStore pages, Scratch scratch)
      throws IOException {
    if (field instanceof StoredField.Leaf leaf) {
      ColumnDescriptor column = leaf.column();
      chunks.add(
          new ChunkReader(
              new PageDecoder(column, pages.getPageReader(column), limit.valueBytes, scratch),
              new Entries(column, held)));
    } else if (field instanceof StoredField.Repeated list) {
      open(list.element(), list.defined() + 1, pages, scratch);
    } else {
      for (StoredField member : ((StoredField.Group) field).members()) {
        open(member, held, pages, scratch);
      }
    }
  }
}
