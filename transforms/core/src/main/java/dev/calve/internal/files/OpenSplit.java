package dev.calve.internal.files;

import dev.calve.internal.content.Content;
import dev.calve.internal.content.DamageException;
import dev.calve.internal.content.StoredFile;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.source.Cursor;
import dev.calve.internal.source.RawRecords;
import dev.calve.option.Format;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import org.apache.beam.sdk.io.FileSystems;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A split's open file, and the reader that suits it. */
final class OpenSplit implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(OpenSplit.class);

  private final Split split;
  private final StoredFile file;
  private final SplitReader reader;

  OpenSplit(Split split, StoredFile file, Position from, FileConnector connector)
      throws IOException {
    this.split = split;
    this.file = file;
    Chunks chunks = new Chunks(split, from, connector.metadata());
    SplitReader chosen;
    try {
      chosen = choose(chunks, file, connector);
    } catch (DamageException e) {
      if (e.isTruncated() && connector.watch()) {
        LOG.warn("{} is not read until it changes: {}", split.path(), e.sentence());
        chosen = SplitReader.NONE;
      } else {
        chosen = new Refusal(chunks, file, e);
      }
    }
    this.reader = chosen;
  }

  static OpenSplit open(Split split, Position from, FileConnector connector) throws IOException {
    SeekableByteChannel channel = (SeekableByteChannel) FileSystems.open(split.file().resourceId());
    try {
      return new OpenSplit(split, new StoredFile(split.path(), channel), from, connector);
    } catch (IOException | RuntimeException e) {
      channel.close();
      throw e;
    }
  }

  private static SplitReader choose(Chunks chunks, StoredFile file, FileConnector connector)
      throws IOException {
    Content content = Content.of(file);
    if (file.size() == 0
        || (!content.isPlain() && chunks.split().start() > 0)
        || Seal.holds(chunks.bookmark().seal(), file, connector.watch())) {
      return SplitReader.NONE;
    }
    byte[] head = content.sample(StoredFile.FINGERPRINT_BYTES).bytes();
    Format format = FileFormats.of(chunks.split().path(), head, connector.format().format());
    if (format != Format.AVRO && format != Format.PARQUET) {
      return TextFiles.open(chunks, content, head, format, connector);
    }
    if (!content.isPlain()) {
      throw DamageException.malformed(
          "Avro and Parquet files compress their own blocks, and cannot be read through gzip or"
              + " zstd. Decompress it.");
    }
    return format == Format.AVRO
        ? new AvroReader(chunks, content, connector.watch())
        : new ParquetReader(chunks, file);
  }

  /** Why nothing of the file can be read, or null. */
  @Nullable DamageException refusal() {
    return reader instanceof Refusal refusal ? refusal.why() : null;
  }

  String stream() {
    return split.stream();
  }

  /** Does a bounded amount of work. Null if that gave no chunk. */
  Cursor.@Nullable Polled next() throws IOException {
    return reader.next();
  }

  boolean isDone() {
    return reader.isDone();
  }

  /** An estimate of the stored bytes that are unread. */
  long remaining() {
    // A reader that has passed its split's end reads the whole file.
    long end =
        file.position() > split.end() + RawRecords.FULL_BYTES
            ? file.size()
            : Math.min(file.size(), split.end());
    return isDone() ? 0 : Math.max(0, end - Math.max(split.start(), file.position()));
  }

  @Override
  public void close() throws IOException {
    try (file) {
      reader.close();
    }
  }
}
