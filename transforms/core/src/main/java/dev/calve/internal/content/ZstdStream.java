package dev.calve.internal.content;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

import com.github.luben.zstd.ZstdIOException;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;

/** Decompresses zstd frames, one after another. */
final class ZstdStream extends BulkStream {
  /** 128 MB, which is also what the zstd command accepts unless it is told otherwise. */
  private static final int WINDOW_LOG = 27;

  private final ZstdInputStreamNoFinalizer zstd;

  /**
   * A read that meets damage loses its output. Reads of one size lose the same bytes each time, so
   * a reader that resumes finds all that an earlier one did.
   */
  private final ByteBuffer output = ByteBuffer.allocate(32 << 10).limit(0);

  private boolean inputEnded;

  ZstdStream(InputStream in) throws IOException {
    InputStream watched =
        new BulkStream() {
          @Override
          int readSome(byte[] into, int start, int most) throws IOException {
            int count = in.read(into, start, most);
            inputEnded = count < 0;
            return count;
          }
        };
    zstd = new ZstdInputStreamNoFinalizer(watched).setLongMax(WINDOW_LOG);
  }

  @Override
  int readSome(byte[] into, int start, int most) throws IOException {
    if (!output.hasRemaining()) {
      try {
        int count = zstd.read(output.array());
        if (count < 0) {
          return -1;
        }
        output.clear().limit(count);
      } catch (ZstdIOException e) {
        throw inputEnded
            ? DamageException.truncated("its zstd data is cut short")
            : DamageException.malformed(
                "its zstd data is damaged, or needs a dictionary or a window of over 128 MB");
      }
    }
    int count = Math.min(most, output.remaining());
    output.get(into, start, count);
    return count;
  }

  @Override
  public void close() throws IOException {
    zstd.close();
  }
}
