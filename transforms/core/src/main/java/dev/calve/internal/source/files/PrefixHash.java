package dev.calve.internal.source.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.calve.internal.format.FolderColumns;
import dev.calve.internal.format.FormatSettings;
import dev.calve.internal.format.avro.ContainerHeader;
import dev.calve.internal.format.parquet.ParquetInput;
import dev.calve.internal.format.text.Content;
import dev.calve.internal.format.text.Framer;
import dev.calve.internal.format.text.ReadBuffer;
import dev.calve.internal.format.text.StoredFile;
import dev.calve.internal.source.RawRecords;
import java.io.IOException;
import java.util.Arrays;

/**
 * A short hash of how a file starts, and of its {@code name=value} folders. It stays the same when
 * the file grows, moves or is compressed, and files that differ seldom share it. For text it covers
 * the first record; for Avro the header, with its random marker; for Parquet the first rows' bytes.
 */
final class PrefixHash {
  /** The value for a file that has no record yet. */
  static final String NONE = "";

  private static final int[] SAMPLE_BYTES = {16 << 10, 128 << 10, 1 << 20};

  private PrefixHash() {}

  static String of(FileKind kind, FormatSettings settings, boolean watch) throws IOException {
    byte[] bytes =
        switch (kind.format()) {
          case AVRO -> avro(kind.file());
          case PARQUET -> parquet(kind.file());
          default -> text(kind, settings, watch);
        };
    if (bytes.length == 0) {
      return NONE;
    }
    StringBuilder text = new StringBuilder(StoredFile.fingerprint(bytes));
    for (FolderColumns.Column folder : FolderColumns.of(kind.file().name())) {
      text.append('/').append(folder.name()).append('=').append(folder.value());
    }
    return StoredFile.fingerprint(text.toString().getBytes(UTF_8));
  }

  private static byte[] avro(StoredFile file) throws IOException {
    int header = ContainerHeader.read(file).length();
    return file.read(0, header < file.size() ? header : 0);
  }

  private static byte[] parquet(StoredFile file) throws IOException {
    try (ParquetInput input = ParquetInput.open(file, RawRecords.NO_METADATA)) {
      long end = input.groups().isEmpty() ? 0 : input.groups().get(0).end();
      return Arrays.copyOf(file.head(), (int) Math.min(end, file.head().length));
    }
  }

  /** Every reader does this for every new file, so it tries small samples first. */
  private static byte[] text(FileKind kind, FormatSettings settings, boolean watch)
      throws IOException {
    byte[] bytes = new byte[0];
    for (int max : SAMPLE_BYTES) {
      Content.Sample sample = kind.content().sample(max);
      bytes = sample.bytes();
      TextFiles.Layout layout = TextFiles.layout(kind, sample, settings, watch);
      ReadBuffer buffer = ReadBuffer.of(bytes);
      Framer framer = layout.framer();
      framer.resume(layout.start(), 0);
      while (framer.advance(buffer, bytes.length)
          || (sample.isWhole()
              && (!watch || layout.isWholeObject(buffer))
              && framer.finish(buffer))) {
        if (framer.end() > framer.start()) {
          return buffer.copy(framer.start(), framer.end());
        }
        framer.next();
      }
      if (bytes.length < max) {
        return new byte[0];
      }
    }
    return bytes;
  }
}
