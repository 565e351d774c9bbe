package dev.calve.internal.write;

import dev.calve.internal.batch.StructColumn;
import java.io.Closeable;
import java.io.IOException;
import java.util.function.Consumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.io.DataWriter;
import org.jspecify.annotations.Nullable;

/** Writes one partition's rows, and starts a new file each time one reaches its size. */
final class PartitionWriter implements Closeable {
  private static final int ROWS_BETWEEN_CHECKS = 256;

  private final ParquetFiles files;
  private final StructLike partition;
  private final long fileSize;
  private final Consumer<DataFile> finished;
  private final @Nullable ChangeWriter changes;
  private final RowRef ref = new RowRef();
  private @Nullable DataWriter<RowRef> writer;
  private int rowsInFile;
  private int fileIndex;

  /** How many rows the table had been given when this last got one. */
  long usedAt;

  PartitionWriter(
      ParquetFiles files,
      StructLike partition,
      long fileSize,
      Consumer<DataFile> finished,
      @Nullable ChangeWriter changes) {
    this.changes = changes;
    this.files = files;
    this.partition = partition;
    this.fileSize = fileSize;
    this.finished = finished;
  }

  /**
   * {@code number} counts the rows that the table's writer was given. It matters only with changes.
   */
  void write(StructColumn rows, int row, int number) throws IOException {
    if (writer == null) {
      String location = files.newLocation(partition);
      writer = files.open(location, partition);
      fileIndex = changes == null ? 0 : changes.open(location);
      rowsInFile = 0;
      ref.largeBytes = 0;
    }
    ref.rows = rows;
    ref.row = row;
    writer.write(ref);
    if (changes != null) {
      changes.place(number, fileIndex, rowsInFile);
    }
    if (ref.largeBytes >= files.memory()) {
      // Parquet looks at its row group's size only every 100 to 10,000 rows.
      close();
    } else if (++rowsInFile % ROWS_BETWEEN_CHECKS == 0) {
      rollIfFull();
    }
  }

  void rollIfFull() throws IOException {
    if (writer != null && writer.length() >= fileSize) {
      close();
    }
  }

  /** At most what the open file holds in memory. */
  long buffered() {
    return writer == null ? 0 : Math.min(writer.length(), files.rowGroupBytes());
  }

  @Override
  public void close() throws IOException {
    DataWriter<RowRef> open = writer;
    writer = null;
    if (open != null) {
      open.close();
      finished.accept(open.toDataFile());
    }
  }
}
