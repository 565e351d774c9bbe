package dev.calve.internal.datafile.pages;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.parquet.ParquetCodecFactory;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/**
 * Zstandard for one file's pages. Parquet's own compressor makes a new context and its tables for
 * each page.
 */
final class PageCompressor implements BytesInputCompressor {
  /**
   * As in Arrow. Level 3, which parquet-java takes, needs twice the time for pages of much the same
   * size.
   */
  private static final int DEFAULT_LEVEL = 1;

  private final ZstdCompressCtx context;
  private final PageBuffer compressed = new PageBuffer();

  private PageCompressor(int level) {
    context = new ZstdCompressCtx().setLevel(level);
  }

  /** Returns Parquet's own compressor for other codecs. The result must be released. */
  static BytesInputCompressor of(ParquetSettings settings) {
    String level = settings.compressionLevel();
    if (settings.codec() == CompressionCodecName.ZSTD) {
      return new PageCompressor(level == null ? DEFAULT_LEVEL : Integer.parseInt(level));
    }
    Configuration hadoop = new Configuration(false);
    if (level != null) {
      hadoop.set("zlib.compress.level", level);
      hadoop.set("compression.brotli.quality", level);
    }
    return new ParquetCodecFactory(hadoop, settings.pageBytes()).getCompressor(settings.codec());
  }

  /** The result is valid until the next call. */
  @Override
  @SuppressWarnings({"deprecation", "ByteBufferBackingArray"}) // Each page is a view of an array.
  public BytesInput compress(BytesInput page) throws IOException {
    ByteBuffer bytes = page.toByteBuffer();
    compressed.reserve(Zstd.compressBound(bytes.remaining()));
    compressed.size =
        context.compressByteArray(
            compressed.data,
            0,
            compressed.data.length,
            bytes.array(),
            bytes.arrayOffset() + bytes.position(),
            bytes.remaining());
    BytesInput result = compressed.view();
    compressed.clear();
    return result;
  }

  @Override
  public CompressionCodecName getCodecName() {
    return CompressionCodecName.ZSTD;
  }

  @Override
  public void release() {
    context.close();
  }
}
