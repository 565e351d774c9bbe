package dev.calve.internal.format.text;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The part of a stream that is in memory. Offsets are those of the stream. */
public final class ReadBuffer implements Closeable {
  /** So many bytes before a record are always in memory, if the stream has them. */
  public static final int LOOK_BACK = 256;

  private static final int MIN_BYTES = 4096;

  private final InputStream in;
  private final long expectedBytes;
  private byte[] data = new byte[0];
  private long start;
  private int length;
  private boolean ended;
  private @Nullable DamageException damage;

  ReadBuffer(InputStream in, long start, long expectedBytes) {
    this.in = in;
    this.start = start;
    this.expectedBytes = expectedBytes;
  }

  /** A buffer that holds all of an array. */
  public static ReadBuffer of(byte[] bytes) {
    ReadBuffer buffer = new ReadBuffer(InputStream.nullInputStream(), 0, 0);
    buffer.data = bytes;
    buffer.length = bytes.length;
    buffer.ended = true;
    return buffer;
  }

  /** The array that holds the bytes, until the next {@link #fill}. */
  public byte[] data() {
    return data;
  }

  public int index(long offset) {
    return (int) (offset - start);
  }

  public long offset(int index) {
    return start + index;
  }

  public long end() {
    return start + length;
  }

  public byte[] copy(long from, long to) {
    return Arrays.copyOfRange(data, index(from), index(to));
  }

  public boolean hasEnded() {
    return ended;
  }

  /** Why the stream ended before the file did. */
  public @Nullable DamageException damage() {
    return damage;
  }

  /**
   * Reads up to {@code max} more bytes, or none while the stream is verifying checksums. Of the
   * bytes before {@code keepFrom}, it keeps only those that a fingerprint needs.
   */
  public void fill(long keepFrom, int max) throws IOException {
    int dropped = (int) Math.max(0, keepFrom - StoredFile.FINGERPRINT_BYTES - start);
    if (dropped > 0) {
      System.arraycopy(data, dropped, data, 0, length - dropped);
      start += dropped;
      length -= dropped;
    }
    int target = length + max;
    try {
      while (length < target && !ended) {
        if (length == data.length) {
          long first = Math.min(max, Math.max(MIN_BYTES, expectedBytes + 1));
          data = Arrays.copyOf(data, (int) Math.max(first, length + length / 2 + 1L));
        }
        int count = in.read(data, length, Math.min(target, data.length) - length);
        if (count == 0) {
          return;
        }
        ended = count < 0;
        length += Math.max(0, count);
      }
    } catch (DamageException e) {
      ended = true;
      damage = e;
    }
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
