package dev.calve.internal.datafile.rows;

import dev.calve.internal.batch.KeyBytes;
import dev.calve.internal.batch.RowKey;
import dev.calve.internal.column.StructColumn;
import dev.calve.internal.config.TemporaryFiles;
import dev.calve.internal.table.DataFileReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import org.apache.iceberg.Schema;

/**
 * The keys of one data file, in a local file of their own: segments that are full but for the last,
 * and then a checksum.
 */
record FileIndex(Path path, List<IndexSegment> segments) {
  /** While it is sorted, a segment takes some 45 bytes for each row. */
  private static final int SEGMENT_ROWS = 1 << 19;

  /** Empty if there is none that is whole, as after a power cut. */
  static Optional<FileIndex> load(Path path, boolean hasVersions) throws IOException {
    try (IndexFile file = new IndexFile(FileChannel.open(path))) {
      long end = file.size() - Integer.BYTES;
      int entryBytes = IndexSegment.entryBytes(hasVersions);
      if (end < 0 || end % entryBytes != 0) {
        return Optional.empty();
      }
      List<IndexSegment> segments = new ArrayList<>();
      Checksum sum = new CRC32C();
      for (long at = 0; at < end; at += (long) SEGMENT_ROWS * entryBytes) {
        segments.add(
            IndexSegment.read(
                file, at, (int) Math.min(SEGMENT_ROWS, (end - at) / entryBytes), hasVersions, sum));
      }
      ByteBuffer stored = ByteBuffer.allocate(Integer.BYTES);
      file.read(stored, end);
      return stored.getInt(0) == ~(int) sum.getValue()
          ? Optional.of(new FileIndex(path, segments))
          : Optional.empty();
    } catch (NoSuchFileException none) {
      return Optional.empty();
    }
  }

  /**
   * {@code columns} are the key's and its version. Twins may build the same one at the same time.
   */
  static FileIndex build(Path path, FileRows dataFile, RowKey key, Schema columns)
      throws IOException {
    Path partial = path.resolveSibling(path.getFileName() + "." + UUID.randomUUID());
    List<IndexSegment> segments = new ArrayList<>();
    try (DataFileReader rows = dataFile.open(columns, null);
        IndexFile file = create(partial)) {
      int count = (int) rows.rowCount();
      RowKey.Encoder encoder = key.encoder(columns.columns());
      HashedKeys keys = new HashedKeys(Math.min(count, SEGMENT_ROWS), key.versionField() != null);
      for (int position = 0; position < count; ) {
        StructColumn batch = rows.read(position, Integer.MAX_VALUE);
        for (int row = 0; row < batch.size(); row++, position++) {
          KeyBytes bytes = encoder.encode(batch, row);
          if (bytes != null) {
            keys.add(bytes.array(), 0, bytes.length(), position, encoder.version(batch, row));
          }
          if (keys.isFull() || position == count - 1) {
            segments.add(IndexSegment.write(keys, file));
            keys.clear();
          }
        }
      }
      // Inverted, or a few zeros would pass for the index of no rows.
      file.append(ByteBuffer.allocate(Integer.BYTES).putInt(0, ~file.checksum()));
      return new FileIndex(Files.move(partial, path, StandardCopyOption.ATOMIC_MOVE), segments);
    } finally {
      Files.deleteIfExists(partial);
    }
  }

  private static IndexFile create(Path path) throws IOException {
    try {
      return new IndexFile(
          FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE));
    } catch (IOException e) {
      throw TemporaryFiles.unwritable(e);
    }
  }
}
