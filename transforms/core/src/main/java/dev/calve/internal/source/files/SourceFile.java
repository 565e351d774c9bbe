package dev.calve.internal.source.files;

import dev.calve.internal.format.text.DamageException;
import dev.calve.internal.format.text.StoredFile;
import dev.calve.internal.format.text.StoredFile.ChangedException;
import dev.calve.internal.source.files.FoundFile.Place;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import org.apache.beam.sdk.io.FileSystems;
import org.apache.beam.sdk.io.fs.ResourceId;
import org.apache.commons.io.function.IOFunction;
import org.jspecify.annotations.Nullable;

/**
 * A listed file, and what has been learnt of it. One object serves for as long as listings find the
 * file unchanged. It opens only that file, and never another that has taken its path.
 */
final class SourceFile {
  /** A watched file that is unchanged for so long is complete, even without a line break. */
  static final Duration FINAL_AGE = Duration.ofMinutes(2);

  /** A writer that flushes only full buffers can pause for long in the middle of a line. */
  private static final Duration FINAL_AGE_AT_BUFFER_END = Duration.ofHours(24);

  private static final int BUFFER_BYTES = 4096;

  /**
   * A file that may still be being copied or rewritten is classified after so many listings without
   * a change, or after one of the durations below.
   */
  private static final int QUIET_LISTINGS = 2;

  private static final long MIN_LISTING_MILLIS = 400;
  private static final Duration QUIET_AGE = Duration.ofMinutes(1);
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(5);

  /** A second write within one tick of a file system's clock leaves the time as it is. */
  private static final long FINE_TICK_MILLIS = 50;

  private static final long COARSE_TICK_MILLIS = 2_000;

  private static final int MAX_FAILURES = 5;

  /** Files that have so many first bytes in common are taken to be copies of each other. */
  private static final int HEAD_BYTES = 2048;

  private final FoundFile found;
  private final FileConnector connector;
  private final ProbeBudget budget;
  private final @Nullable FileChannel held;
  private final boolean hasReliableTime;
  private final ContentProbe probe = new ContentProbe(this);
  private int quietListings;
  private long countedAt;
  private int failures;
  private boolean hasFailed;
  private long waitingSince = Long.MAX_VALUE;
  private boolean isFinal;
  private boolean isMatchedBySizeAndTime;
  private boolean wasAsListed;
  private long modified;
  private long headLength = -1;
  private String headFingerprint = "";
  private @Nullable String prefixHash;
  private byte @Nullable [] head;

  /** {@code held} is the channel of a file that has departed. */
  SourceFile(
      FoundFile found,
      FileConnector connector,
      ProbeBudget budget,
      @Nullable FileChannel held,
      long now) {
    this.found = found;
    this.connector = connector;
    this.budget = budget;
    this.held = held;
    this.countedAt = now;
    this.isFinal = held == null && isLongUnchanged(now);
    long tick = found.modified() % 1000 == 0 ? COARSE_TICK_MILLIS : FINE_TICK_MILLIS;
    this.hasReliableTime = found.modified() > 0 && Math.abs(now - found.modified()) > tick;
  }

  /** The object for this path in the next listing, which is this one if the file is unchanged. */
  SourceFile relisted(FoundFile next, long now) {
    boolean isSame = next.equals(found);
    SourceFile file =
        isSame && (held != null || (hasReliableTime && isFinal == isLongUnchanged(now)))
            ? this
            : new SourceFile(next, connector, budget, held, now);
    boolean counts = !isSame || now - countedAt >= MIN_LISTING_MILLIS;
    file.quietListings = isSame ? quietListings + (counts ? 1 : 0) : 0;
    file.countedAt = counts ? now : countedAt;
    file.failures = isSame && hasFailed ? failures + 1 : 0;
    file.hasFailed = false;
    file.waitingSince = Objects.equals(next.inode(), found.inode()) ? waitingSince : Long.MAX_VALUE;
    return file;
  }

  FoundFile found() {
    return found;
  }

  ContentProbe probe() {
    return probe;
  }

  /** Identifies the file by path, size and time alone, so opening it fails if they have changed. */
  void matchBySizeAndTime(String knownPrefixHash) {
    isMatchedBySizeAndTime = headLength < 0;
    prefixHash = knownPrefixHash;
  }

  /** Whether a change after its last opening would have changed its size or time. */
  boolean hasReliableSizeAndTime() {
    return hasReliableTime && wasAsListed;
  }

  /** Whether its last line counts as complete, although it is watched. */
  boolean isFinal() {
    return isFinal;
  }

  void noteFinal() {
    isFinal = true;
  }

  /** Whether a file that may be an unfinished copy has waited long enough to be classified. */
  boolean hasSettled(long now) {
    waitingSince = Math.min(waitingSince, now);
    return isQuiet(now) || now - waitingSince > LONGEST_WAIT.toMillis();
  }

  boolean isQuiet(long now) {
    return quietListings >= QUIET_LISTINGS || now - changedAt() > QUIET_AGE.toMillis();
  }

  void stopWaiting() {
    waitingSince = Long.MAX_VALUE;
  }

  /** Notes that the file was not as listed, and fails if that happens at every listing. */
  void noteChanged() throws IOException {
    hasFailed = true;
    if (failures > MAX_FAILURES) {
      throw new IOException(
          "Cannot read %s: it is listed, but is missing or differs when it is opened. Copy it to a plain name, or leave it out of --input."
              .formatted(found.path()));
    }
  }

  /** Its {@link PrefixHash}, if that has been computed. */
  @Nullable String prefixHashIfKnown() {
    return prefixHash;
  }

  String prefixHash() throws IOException {
    String known = prefixHash;
    if (known == null) {
      known = found.size() == 0 ? PrefixHash.NONE : inspect(this::prefixHash, PrefixHash.NONE);
      prefixHash = known;
    }
    return known;
  }

  String prefixHash(FileKind kind) throws IOException {
    if (prefixHash == null) {
      prefixHash = PrefixHash.of(kind, connector.format(), connector.watch() && !isFinal);
    }
    return prefixHash;
  }

  /** Whether it may be a copy of another, or the first part of one, judged by its first bytes. */
  boolean mayBeCopyOf(SourceFile other) throws IOException {
    int length = head().length;
    return length <= other.head().length
        && Arrays.equals(head(), 0, length, other.head(), 0, length);
  }

  /** Whether two files have more first bytes in common than a log's opening lines would have. */
  boolean sharesMuchWith(SourceFile other) throws IOException {
    return head().length == HEAD_BYTES && Arrays.equals(head(), other.head());
  }

  /** Gives {@code otherwise} if the file is too damaged. It counts against the listing's budget. */
  <T> T inspect(IOFunction<FileKind, T> inspection, T otherwise) throws IOException {
    budget.spend(this);
    try (StoredFile file = open()) {
      T result;
      try {
        result = inspection.apply(FileKind.of(file, connector.format()));
      } catch (DamageException e) {
        result = otherwise;
      }
      file.requireSameHead();
      return result;
    }
  }

  /** Throws {@link ChangedException} if the listed file is no longer there. */
  StoredFile open() throws IOException {
    StoredFile file = held != null ? StoredFile.borrowing(found.path(), held) : openPath();
    try {
      requireSame(file);
      return file;
    } catch (IOException | RuntimeException e) {
      file.close();
      if (e instanceof NoSuchFileException) {
        throw new ChangedException(found.path());
      }
      throw e;
    }
  }

  private StoredFile openPath() throws IOException {
    ResourceId object = found.object();
    try {
      return new StoredFile(
          found.path(),
          object == null
              ? FileChannel.open(Path.of(found.path()))
              : (SeekableByteChannel) FileSystems.open(object));
    } catch (FileNotFoundException | NoSuchFileException e) {
      throw new ChangedException(found.path());
    }
  }

  private void requireSame(StoredFile file) throws IOException {
    FoundFile now = found.isLocal() && held == null ? found.again() : found;
    boolean isAsListed = file.size() == found.size() && now.equals(found);
    boolean mayHaveGrown =
        found.isLocal()
            && !isMatchedBySizeAndTime
            && !PrefixHash.NONE.equals(prefixHash)
            && file.size() >= found.size()
            && Objects.equals(now.inode(), found.inode());
    if (!isAsListed && !mayHaveGrown) {
      throw new ChangedException(found.path());
    }
    if (headLength < 0) {
      headLength = file.head().length;
      headFingerprint = file.fingerprint(headLength);
    } else if (file.size() < headLength || !file.fingerprint(headLength).equals(headFingerprint)) {
      throw new ChangedException(found.path());
    }
    wasAsListed = isAsListed && found.place() != Place.DEPARTED;
    modified = now.modified();
  }

  /** Its modification time when it was last opened. */
  long modifiedWhenOpened() {
    return modified;
  }

  private boolean isLongUnchanged(long now) {
    Duration age = found.size() % BUFFER_BYTES == 0 ? FINAL_AGE_AT_BUFFER_END : FINAL_AGE;
    return connector.watch() && now - found.modified() > age.toMillis();
  }

  private byte[] head() throws IOException {
    if (head == null) {
      head = inspect(kind -> kind.content().sample(HEAD_BYTES).bytes(), new byte[0]);
    }
    return head;
  }

  /** A copy can be given its original's modification time, but not its change time. */
  private long changedAt() {
    try {
      return found.isLocal() && held == null
          ? ((FileTime) Files.getAttribute(Path.of(found.path()), "unix:ctime")).toMillis()
          : found.modified();
    } catch (IOException | UnsupportedOperationException e) {
      return Long.MAX_VALUE;
    }
  }
}
