package dev.calve.internal.datafile.lookup;

import dev.calve.internal.config.TemporaryFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.util.Arrays;

/**
 * A temporary file that is read as memory, so the system's page cache decides how much of it is
 * held. It grows by writes through its channel, which report a full disk as an error.
 */
final class MappedFile implements Closeable {
  /** A mapping has at most 2 GB, so the file has one for each segment. */
  private static final int SEGMENT_BITS = 30;

  private static final int SEGMENT_BYTES = 1 << SEGMENT_BITS;
  private static final int GROWTH_BYTES = 4 << 20;

  private final FileChannel file;
  private ByteBuffer[] segments = {};
  private long size;
  private long used;

  MappedFile() throws IOException {
    file = TemporaryFiles.open("calve-lookup-");
  }

  /** Returns where so many zero bytes begin. If they fit one segment, they lie in one. */
  long allocate(long bytes) throws IOException {
    if (offset(used) > 0 && offset(used) + bytes > SEGMENT_BYTES) {
      used += SEGMENT_BYTES - offset(used);
    }
    long start = used;
    used += bytes;
    if (used > size) {
      grow(used + Math.max(GROWTH_BYTES, size / 8));
    }
    return start;
  }

  /** The segment that holds a position. */
  ByteBuffer segment(long position) {
    return segments[(int) (position >>> SEGMENT_BITS)];
  }

  /** A position within its segment. */
  static int offset(long position) {
    return (int) position & (SEGMENT_BYTES - 1);
  }

  /** Frees the disk space at once, which closing alone would not while the file is mapped. */
  @Override
  public void close() throws IOException {
    segments = new ByteBuffer[0];
    try (file) {
      if (file.isOpen()) {
        file.truncate(0);
      }
    }
  }

  private void grow(long to) throws IOException {
    int first = (int) (size >>> SEGMENT_BITS);
    ByteBuffer zeros = ByteBuffer.allocate(1 << 20);
    try {
      while (size < to) {
        size += file.write(zeros.clear(), size);
      }
    } catch (IOException e) {
      throw TemporaryFiles.unwritable(e);
    }
    segments = Arrays.copyOf(segments, (int) ((size - 1) >>> SEGMENT_BITS) + 1);
    for (int i = first; i < segments.length; i++) {
      long start = (long) i << SEGMENT_BITS;
      segments[i] =
          file.map(FileChannel.MapMode.READ_WRITE, start, Math.min(SEGMENT_BYTES, size - start))
              .order(ByteOrder.LITTLE_ENDIAN);
    }
  }
}
