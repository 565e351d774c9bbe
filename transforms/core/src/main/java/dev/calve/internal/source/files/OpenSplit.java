package dev.calve.internal.source.files;

import dev.calve.internal.format.text.DamageException;
import dev.calve.internal.format.text.StoredFile;
import dev.calve.internal.format.text.StoredFile.ChangedException;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.source.Cursor;
import dev.calve.internal.source.RawRecords;
import dev.calve.option.Format;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A split's open file, and the reader that suits it. */
final class OpenSplit implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(OpenSplit.class);

  private final FileSplit split;
  private final StoredFile file;
  private final ChunkBuilder chunks;
  private final SplitReader reader;
  private boolean done;

  private OpenSplit(FileSplit split, StoredFile file, Position from, FileConnector connector)
      throws IOException {
    this.split = split;
    this.file = file;
    SourceFile input = split.identified().file();
    boolean watch = connector.watch() && !split.identified().isFinal();
    FileKind kind = null;
    DamageException damage = null;
    String prefixHash = PrefixHash.NONE;
    try {
      kind = FileKind.of(file, connector.format());
      prefixHash = input.prefixHash(kind);
    } catch (DamageException e) {
      damage = kind == null ? e : null;
    }
    chunks =
        new ChunkBuilder(
            split, from, readBefore(from, kind), stamp(prefixHash), connector.metadata());
    if (kind != null && SplitProof.of(from) == null) {
      chunks.noteSplit(split.identified().isSplit(kind.content().isPlain()));
    }
    SplitReader chosen = new SplitReader.Empty(StopReason.END_OF_FILE);
    try {
      if (kind != null && file.size() > 0) {
        chosen = choose(kind, connector, watch);
      }
    } catch (DamageException e) {
      damage = e;
    }
    if (damage != null && damage.isTruncated() && watch) {
      LOG.warn("{} is not read until it changes: {}", split.path(), damage.sentence());
      chosen = new SplitReader.Empty(StopReason.MID_SPLIT);
    } else if (damage != null) {
      chosen = new UnreadableFileReader(chunks, file, damage);
    }
    this.reader = chosen;
  }

  /** Throws {@link ChangedException} if the file is no longer the one that was listed. */
  static OpenSplit open(FileSplit split, Position from, FileConnector connector)
      throws IOException {
    StoredFile file = split.identified().file().open();
    try {
      return new OpenSplit(split, file, from, connector);
    } catch (IOException | RuntimeException e) {
      file.close();
      throw e;
    }
  }

  /** A hash of the first record of an Avro or Parquet file. It is empty for any other. */
  static String firstRecord(SourceFile file, FileConnector connector) throws IOException {
    if (!file.inspect(kind -> kind.isParquet() || kind.format() == Format.AVRO, false)) {
      return "";
    }
    FileSplit first =
        new FileSplit(
            IdentifiedFile.withoutIdentity(file.found(), connector), 0, connector.splitBytes());
    try (OpenSplit open = open(first, Position.START, connector)) {
      Cursor.Polled polled = open.next();
      SplitProof proof = polled == null ? null : SplitProof.of(polled.end());
      return proof == null ? "" : proof.firstRecord();
    }
  }

  /** What was read up to a position. Null if 0.1.0 stored it and the file was replaced. */
  private SplitProof.@Nullable Read readBefore(Position from, @Nullable FileKind kind)
      throws IOException {
    SplitProof proof = SplitProof.of(from);
    SplitPosition bookmark = SplitPosition.of(from);
    if (proof == null) {
      return split.identified().file().probe().prove(split.start(), bookmark);
    }
    if (kind != null && kind.content().isPlain()) {
      long end = bookmark.end(kind.isParquet());
      if (end > file.size() || (end > 0 && !file.fingerprint(end).equals(bookmark.fingerprint()))) {
        throw new ChangedException(split.path());
      }
    }
    return proof.read();
  }

  private SplitProof.Stamp stamp(String prefixHash) {
    IdentifiedFile identified = split.identified();
    return new SplitProof.Stamp(
        prefixHash,
        file.size(),
        identified.file().modifiedWhenOpened(),
        identified.file().hasReliableSizeAndTime()
            && (identified.check() == IdentifiedFile.Check.SIZE_AND_TIME
                || identified.check() == IdentifiedFile.Check.HASHED),
        identified.serial(),
        split.path().equals(identified.name().path()) ? "" : split.path());
  }

  private SplitReader choose(FileKind kind, FileConnector connector, boolean watch)
      throws IOException {
    boolean isBinary = kind.isParquet() || kind.format() == Format.AVRO;
    if (isBinary && chunks.lacksFirstRecord() && chunks.bookmark().offset() > 0) {
      // Release 0.1.0 stored no hash of the first record.
      chunks.noteFirstRecord(firstRecord(split.identified().file(), connector));
    }
    if (kind.isParquet()) {
      return new ParquetReader(chunks, file);
    }
    String endMarker = chunks.bookmark().endMarker();
    if (EndMarker.holds(endMarker, file, watch)) {
      return new SplitReader.Empty(
          EndMarker.isWatched(endMarker) ? StopReason.WAITING : StopReason.END_OF_FILE);
    }
    return isBinary
        ? new AvroReader(chunks, kind.content(), watch)
        : TextFiles.open(chunks, kind, connector.format(), watch);
  }

  /** Why nothing of the file can be read, or null. */
  @Nullable DamageException whyUnreadable() {
    return reader instanceof UnreadableFileReader unreadable ? unreadable.why() : null;
  }

  FileSplit split() {
    return split;
  }

  /** Does a bounded amount of work. Null if that gave no chunk. */
  Cursor.@Nullable Polled next() throws IOException {
    // A file that has moved or been checked gets a new position, even if it has no new records.
    done = reader.isDone();
    Cursor.Polled polled =
        done ? chunks.end(chunks.bookmark(), reader.stopReason()) : reader.next();
    if (polled != null) {
      file.requireSameHead();
    }
    return polled;
  }

  boolean isDone() {
    return done;
  }

  /** Whether it has given all its records. */
  boolean isRead() {
    return reader.isDone();
  }

  /** An estimate of the stored bytes that are unread. */
  long remaining() {
    // A reader that has passed its split's end reads the whole file.
    long end =
        file.position() > split.end() + RawRecords.FULL_BYTES
            ? file.size()
            : Math.min(file.size(), split.end());
    return isRead() ? 0 : Math.max(0, end - Math.max(split.start(), file.position()));
  }

  @Override
  public void close() throws IOException {
    try (file) {
      reader.close();
    }
  }
}
