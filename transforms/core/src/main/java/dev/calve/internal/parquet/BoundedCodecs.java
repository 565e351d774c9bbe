package dev.calve.internal.parquet;

import dev.calve.internal.content.DamageException;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** Parquet's codecs, which would otherwise allocate whatever a page says that it needs. */
final class BoundedCodecs implements CompressionCodecFactory {
  private static final int PAGE_BYTES = 128 << 20;

  private final CompressionCodecFactory codecs = new CodecFactory(new Configuration(false), 0);

  @Override
  public BytesInputCompressor getCompressor(CompressionCodecName name) {
    return codecs.getCompressor(name);
  }

  @Override
  public BytesInputDecompressor getDecompressor(CompressionCodecName name) {
    BytesInputDecompressor codec = codecs.getDecompressor(name);
    return new BytesInputDecompressor() {
      @Override
      public BytesInput decompress(BytesInput stored, int size) throws IOException {
        return codec.decompress(stored, bounded(size));
      }

      @Override
      public void decompress(ByteBuffer stored, int storedSize, ByteBuffer into, int size)
          throws IOException {
        codec.decompress(stored, storedSize, into, bounded(size));
      }

      @Override
      public void release() {
        codec.release();
      }
    };
  }

  @Override
  public void release() {
    codecs.release();
  }

  private static int bounded(int size) throws DamageException {
    if (size > PAGE_BYTES) {
      throw DamageException.tooLarge(
          "a page of theirs has more than "
              + (PAGE_BYTES >> 20)
              + " MB. Write them with smaller values or pages.");
    }
    return size;
  }
}
