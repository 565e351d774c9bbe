package dev.calve.internal.content;

import java.io.InputStream;

/** How a whole file is compressed. */
public enum Compression {
  NONE,
  GZIP,
  ZSTD;

  public static Compression of(byte[] head) {
    if (Magic.starts(head, 0x1F, 0x8B)) {
      return GZIP;
    }
    // A parallel compressor starts with a frame that is to be skipped.
    boolean skippable =
        head.length > 0 && Magic.starts(head, 0x50 | (head[0] & 0xF), 0x2A, 0x4D, 0x18);
    return skippable || Magic.starts(head, 0x28, 0xB5, 0x2F, 0xFD) ? ZSTD : NONE;
  }

  /** A stream that throws {@link DamageException} where the data is at fault. */
  public InputStream open(InputStream in) {
    return switch (this) {
      case NONE -> in;
      case GZIP -> new GzipStream(in);
      case ZSTD -> new ZstdStream(in);
    };
  }
}
