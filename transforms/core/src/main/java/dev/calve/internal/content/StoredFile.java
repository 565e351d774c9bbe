package dev.calve.internal.content;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** An open file, as long as it was when it was opened. */
public final class StoredFile implements Closeable {
  /** How many bytes a fingerprint covers at each end. */
  public static final int FINGERPRINT_BYTES = 4096;

  /** The file has become shorter since it was opened. */
  public static final class CutShortException extends IOException {
    private static final long serialVersionUID = 1L;

    private CutShortException(String name) {
      super(name + " was cut short while it was being read");
    }
  }

  private final String name;
  private final SeekableByteChannel channel;
  private final long size;
  private byte @Nullable [] head;
  private long position;
  private @Nullable IOException failure;

  public StoredFile(String name, SeekableByteChannel channel) throws IOException {
    this.name = name;
    this.channel = channel;
    this.size = channel.size();
  }

  /** Of some content up to a point: its first bytes, and those before {@code end} in an array. */
  public static String fingerprint(byte[] first, long offset, byte[] last, int end) {
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      int length = (int) Math.min(offset, FINGERPRINT_BYTES);
      digest.update(first, 0, length);
      digest.update(last, end - length, length);
      return HexFormat.of().formatHex(digest.digest(), 0, 8);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Of the file's bytes up to an offset. */
  public String fingerprint(long offset) throws IOException {
    int length = (int) Math.min(offset, FINGERPRINT_BYTES);
    byte[] first = head();
    byte[] last = offset == length ? first : read(offset - length, length);
    return fingerprint(first, offset, last, length);
  }

  public String name() {
    return name;
  }

  public long size() {
    return size;
  }

  /** Where the last read ended. */
  public long position() {
    return position;
  }

  /** The first bytes, as many as a fingerprint covers. */
  public byte[] head() throws IOException {
    if (head == null) {
      head = read(0, FINGERPRINT_BYTES);
    }
    return head;
  }

  /** Gives fewer bytes only at the file's end. */
  public byte[] read(long from, int most) throws IOException {
    byte[] bytes = new byte[(int) Math.max(0, Math.min(most, size - from))];
    fill(from, ByteBuffer.wrap(bytes));
    return bytes;
  }

  /** The bytes from an offset on, without a buffer. Several streams may be read in turn. */
  public Reader stream(long from) {
    return new Reader(from);
  }

  /** A stream with its own place in the file. */
  public final class Reader extends BulkStream {
    private long at;

    private Reader(long from) {
      at = from;
    }

    public long position() {
      return at;
    }

    public void seek(long offset) {
      if (offset < 0) {
        throw new IllegalArgumentException("Cannot seek to before the start of " + name);
      }
      at = offset;
    }

    @Override
    int readSome(byte[] into, int start, int most) throws IOException {
      if (at >= size) {
        return -1;
      }
      int length = (int) Math.min(most, size - at);
      fill(at, ByteBuffer.wrap(into, start, length));
      at += length;
      return length;
    }
  }

  /**
   * Throws the store's error, if there was one. Libraries wrap and replace errors, so this is how
   * to know that theirs is about the bytes.
   */
  public void rethrowFailure() throws IOException {
    if (failure != null) {
      throw failure;
    }
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }

  private void fill(long from, ByteBuffer into) throws IOException {
    try {
      if (into.hasRemaining() && from != position) {
        channel.position(from);
        position = from;
      }
      while (into.hasRemaining()) {
        int count = channel.read(into);
        if (count < 0) {
          throw new CutShortException(name);
        }
        position += count;
      }
    } catch (IOException | RuntimeException e) {
      failure = e instanceof IOException io ? io : new IOException("Cannot read " + name, e);
      throw failure;
    }
  }
}
