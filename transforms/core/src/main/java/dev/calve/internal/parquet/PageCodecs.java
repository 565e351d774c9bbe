package dev.calve.internal.parquet;

import com.github.luben.zstd.Zstd;
import io.airlift.compress.MalformedInputException;
import io.airlift.compress.lz4.Lz4Decompressor;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.zip.GZIPInputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.xerial.snappy.Snappy;

/**
 * Decompresses Parquet's pages. The library's codecs allocate whatever a page says that it needs,
 * stop short of gzip's checksum, and know only one of the two layouts that go by the name LZ4.
 */
public record PageCodecs(int maxBytes) implements CompressionCodecFactory {
  /** A page says that it has more bytes than are allowed. */
  public static final class TooLargeException extends IOException {
    private static final long serialVersionUID = 1L;
  }

  @Override
  public BytesInputCompressor getCompressor(CompressionCodecName codec) {
    throw new UnsupportedOperationException("These codecs only read.");
  }

  @Override
  public BytesInputDecompressor getDecompressor(CompressionCodecName codec) {
    return new BytesInputDecompressor() {
      @Override
      public BytesInput decompress(BytesInput stored, int size) throws IOException {
        if (size > maxBytes) {
          throw new TooLargeException();
        }
        if (codec == CompressionCodecName.UNCOMPRESSED) {
          return stored;
        }
        byte[] page = new byte[size];
        if (size > 0 && fill(page, codec, stored) != size) {
          throw new IOException("Cannot read a Parquet page: it is not as long as it says.");
        }
        return BytesInput.from(page);
      }

      @Override
      public void decompress(ByteBuffer stored, int storedSize, ByteBuffer into, int size) {
        throw new UnsupportedOperationException("Pages are not read off the heap.");
      }

      @Override
      public void release() {}
    };
  }

  @Override
  public void release() {}

  /** The bytes, which are copied only if they lie in several pieces. */
  static ByteBuffer buffer(BytesInput bytes) throws IOException {
    return bytes.toInputStream().slice(Math.toIntExact(bytes.size()));
  }

  private static byte[] bytesOf(BytesInput stored) throws IOException {
    byte[] bytes = new byte[Math.toIntExact(stored.size())];
    stored.toInputStream().readNBytes(bytes, 0, bytes.length);
    return bytes;
  }

  /** Decompresses into the page, and returns the number of bytes, or -1 if they do not fit. */
  private static int fill(byte[] page, CompressionCodecName codec, BytesInput stored)
      throws IOException {
    return switch (codec) {
      case SNAPPY -> fillFromSnappy(page, bytesOf(stored));
      case ZSTD -> fillFromZstd(page, stored);
      case GZIP -> drain(new GZIPInputStream(stored.toInputStream(), 8192), page);
      case BROTLI -> drain(Brotli.decompressing(stored.toInputStream()), page);
      case LZ4 ->
          fillFromHadoopFrames(page, bytesOf(stored))
              ? page.length
              : fillFromBlock(page, bytesOf(stored));
      case LZ4_RAW -> fillFromBlock(page, bytesOf(stored));
      default -> throw new IOException("Cannot read Parquet pages with the codec " + codec + ".");
    };
  }

  /** Reads to the very end, where a checksum is. */
  private static int drain(InputStream in, byte[] page) throws IOException {
    try (in) {
      int count = in.readNBytes(page, 0, page.length);
      return in.read() < 0 ? count : -1;
    }
  }

  @SuppressWarnings("ByteBufferBackingArray") // Pages are on the heap.
  private static int fillFromZstd(byte[] page, BytesInput stored) throws IOException {
    ByteBuffer bytes = buffer(stored);
    return (int)
        Zstd.decompressByteArray(
            page,
            0,
            page.length,
            bytes.array(),
            bytes.arrayOffset() + bytes.position(),
            bytes.remaining());
  }

  /** Checks the length first, as Snappy's native code would write past the array's end. */
  private static int fillFromSnappy(byte[] page, byte[] stored) throws IOException {
    return Snappy.uncompressedLength(stored) == page.length
        ? Snappy.uncompress(stored, 0, stored.length, page, 0)
        : -1;
  }

  private static int fillFromBlock(byte[] page, byte[] stored) {
    return new Lz4Decompressor().decompress(stored, 0, stored.length, page, 0, page.length);
  }

  /**
   * Says whether the bytes are in Hadoop's layout: frames of a decompressed length and blocks, each
   * after its stored length. Older Arrow wrote one bare block, and nothing in a file tells which.
   */
  private static boolean fillFromHadoopFrames(byte[] page, byte[] stored) {
    ByteBuffer in = ByteBuffer.wrap(stored);
    int filled = 0;
    long frameEnd = 0;
    while (in.remaining() >= Integer.BYTES) {
      int length = in.getInt();
      if (filled == frameEnd) {
        frameEnd += length;
        continue;
      }
      if (length < 0 || length > in.remaining()) {
        return false;
      }
      try {
        filled +=
            new Lz4Decompressor()
                .decompress(stored, in.position(), length, page, filled, page.length - filled);
      } catch (MalformedInputException e) {
        return false;
      }
      in.position(in.position() + length);
    }
    return !in.hasRemaining() && filled == frameEnd && filled == page.length;
  }
}
