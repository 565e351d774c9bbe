package dev.calve.internal.content;

import com.github.luben.zstd.ZstdBufferDecompressingStreamNoFinalizer;
import com.github.luben.zstd.ZstdIOException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;

/**
 * Decompresses zstd frames, one after another. The library's own input stream takes a later frame
 * that is cut short for the end of the file.
 */
final class ZstdStream extends BulkStream {
  private final ByteBuffer input = ByteBuffer.allocate(64 << 10).limit(0);
  private final ZstdBufferDecompressingStreamNoFinalizer zstd;

  /**
   * A read that meets damage loses its output. Reads of one size lose the same bytes each time, so
   * a reader that resumes finds all that an earlier one did.
   */
  private final ByteBuffer output = ByteBuffer.allocate(32 << 10).limit(0);

  ZstdStream(InputStream in) {
    zstd =
        new ZstdBufferDecompressingStreamNoFinalizer(input) {
          @Override
          protected ByteBuffer refill(ByteBuffer empty) {
            try {
              return input.clear().limit(Math.max(0, in.read(input.array())));
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          }
        };
  }

  @Override
  int readSome(byte[] into, int start, int most) throws IOException {
    while (!output.hasRemaining()) {
      if (!zstd.hasRemaining()) {
        return -1;
      }
      decompress();
    }
    int count = Math.min(most, output.remaining());
    output.get(into, start, count);
    return count;
  }

  @Override
  public void close() {
    zstd.close();
  }

  private void decompress() throws IOException {
    boolean starved = !input.hasRemaining();
    try {
      zstd.read(output.clear());
    } catch (ZstdIOException e) {
      throw DamageException.malformed(
          "its zstd data is damaged, or needs a dictionary or a window of over 128 MB");
    } catch (UncheckedIOException e) {
      throw e.getCause();
    } finally {
      output.flip();
    }
    if (starved && !input.hasRemaining() && !output.hasRemaining()) {
      throw DamageException.truncated("its zstd data is cut short");
    }
  }
}
