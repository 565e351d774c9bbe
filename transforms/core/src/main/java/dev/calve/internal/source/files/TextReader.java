package dev.calve.internal.source.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.calve.internal.config.Limits;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.format.Elements;
import dev.calve.internal.format.json.PathState;
import dev.calve.internal.format.text.Content;
import dev.calve.internal.format.text.DamageException;
import dev.calve.internal.format.text.Framer;
import dev.calve.internal.format.text.ReadBuffer;
import dev.calve.internal.format.text.StoredFile;
import dev.calve.internal.ledger.rejects.Reason;
import dev.calve.internal.source.Cursor;
import dev.calve.internal.source.RawRecords;
import dev.calve.option.Format;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the records of a text file. Offsets and fingerprints are those of its content, so a file
 * that is compressed or transcoded has to be read again from its start up to the bookmark.
 */
final class TextReader implements SplitReader {
  private static final Logger LOG = LoggerFactory.getLogger(TextReader.class);

  /** A record that has not ended within this is too large, even without its line break. */
  private static final int LONGEST = Limits.RECORD_BYTES + 2;

  private static final String CUT_LINE =
      "Cannot read the rest of a line whose first part was loaded when the file ended there."
          + " Correct the row that the part gave, and have the file's writer end each line before"
          + " it pauses.";

  /** An object with no more bytes than this after it may be all that its file holds. */
  private static final int MOST_TRAILING_BLANKS = 4096;

  private final ChunkBuilder chunks;
  private final Content content;
  private final TextFiles.Layout layout;
  private final Framer framer;
  private final long splitEnd;
  private final boolean watch;
  private final long length;
  private final ReadBuffer buffer;

  /** Whether the bookmark is in another path's array, so that the file may only end. */
  private final boolean hasOtherPath;

  /** Whether the bookmark's fingerprint has been found to match the content. */
  private boolean verified;

  /** Whether the line at hand began in a record that was taken as complete. */
  private boolean isCut;

  /** Whether the line at hand began in an earlier split. */
  private boolean skipping;

  /** The first bytes of the record at hand, once it is too large. */
  private byte @Nullable [] kept;

  /** The end of the last record, and the state there. */
  private long offset;

  private long state;

  /** Whether the file is one object that is too large, which another record path may yet read. */
  private boolean isLeftUnread;

  private boolean warnedOfLayout;
  private boolean done;
  private @Nullable StopReason stopReason;

  /** Reads the records that start before {@code splitEnd}. */
  TextReader(
      ChunkBuilder chunks, Content content, TextFiles.Layout layout, long splitEnd, boolean watch)
      throws IOException {
    this.chunks = chunks;
    this.content = content;
    this.layout = layout;
    this.framer = layout.framer();
    this.splitEnd = splitEnd;
    this.watch = watch;
    this.length = content.isPlain() ? content.file().size() : chunks.split().identified().length();
    SplitPosition from = chunks.bookmark();
    offset = from.offset();
    state = from.state();
    hasOtherPath = !PathState.fits(state, layout.path());
    verified = offset == 0;
    skipping = offset == 0 && chunks.split().start() > 0;
    long first = skipping ? chunks.split().start() - 1 : Math.max(offset, layout.start());
    framer.resume(first, state);
    done = chunks.split().start() >= length;
    long earliest = Math.min(chunks.hash().end(), skipping ? first : offset);
    buffer = content.openChecked(Math.max(0, earliest - StoredFile.FINGERPRINT_BYTES));
  }

  @Override
  public Cursor.@Nullable Polled next() throws IOException {
    for (int step = 0; step < STEP_BYTES / RawRecords.FULL_BYTES && !done; step++) {
      if (!verified || buffer.end() < framer.at()) {
        Cursor.Polled polled = approach();
        if (polled != null) {
          return polled;
        }
        continue;
      }
      if (framer.at() == buffer.end()) {
        fill(kept == null ? framer.start() : framer.at(), RawRecords.FULL_BYTES);
      }
      Cursor.Polled polled = frame();
      if (polled != null) {
        return polled;
      }
    }
    return null;
  }

  @Override
  public boolean isDone() {
    return done;
  }

  @Override
  public StopReason stopReason() {
    if (stopReason != null) {
      return stopReason;
    }
    // The length of compressed content is only known if it is split.
    boolean isAtEnd = offset >= length && (content.isPlain() || splitEnd < Long.MAX_VALUE);
    return isAtEnd ? StopReason.END_OF_FILE : done ? StopReason.END_OF_SPLIT : StopReason.MID_SPLIT;
  }

  @Override
  public void close() throws IOException {
    buffer.close();
  }

  private void fill(long keepFrom, int max) throws IOException {
    chunks.hash().take(buffer, keepFrom);
    buffer.fill(keepFrom, max);
  }

  /** Reads one step towards where framing starts, and verifies the bookmark on the way. */
  private Cursor.@Nullable Polled approach() throws IOException {
    long goal = verified ? framer.at() : offset;
    fill(buffer.end(), (int) Math.min(RawRecords.FULL_BYTES, goal - buffer.end()));
    if (buffer.end() < goal && !buffer.hasEnded()) {
      return null;
    }
    if (buffer.end() < goal && (verified || buffer.damage() != null)) {
      // A damaged compressed member gives no bytes, even those that an earlier release loaded from
      // it.
      chunks.begin(layout.header(), chunks.metadata(), 0);
      kept = new byte[0];
      String endMarker = stop(false);
      return chunks.end(chunks.bookmark().withEndMarker(endMarker), stopReason());
    }
    if (!verified) {
      if (buffer.end() < goal || !fingerprint().equals(chunks.bookmark().fingerprint())) {
        throw new StoredFile.ChangedException(chunks.split().path());
      }
      verified = true;
      // A line that was taken unterminated belongs to this split however long it grows.
      byte last = buffer.data()[buffer.index(offset - 1)];
      done = offset >= splitEnd && last == '\n';
      // Half a JSON object is rejected by itself, but half a row of CSV may pass for a whole one.
      isCut = last != '\n' && last != '\r' && layout.header().format() != Format.JSON;
    }
    return null;
  }

  /** Makes a chunk of the records that the buffer holds. */
  private Cursor.@Nullable Polled frame() throws IOException {
    int expected = (int) Math.min(RawRecords.FULL_BYTES + 4096, buffer.end() - framer.at());
    chunks.begin(layout.header(), chunks.metadata(), kept == null ? expected : 0);
    long before = offset;
    if (offset == 0 && layout.warning() != null && !warnedOfLayout) {
      warnedOfLayout = true;
      LOG.warn("{}: {}", chunks.split().path(), layout.warning());
    }
    long max = framer.at() + RawRecords.FULL_BYTES;
    while (!done && offset < max && advance()) {
      take();
    }
    // No line starts in this split, unless the file changes.
    done |= skipping && framer.at() >= splitEnd;
    String endMarker = !done && offset < max && buffer.hasEnded() ? finish() : "";
    SplitPosition at = chunks.bookmark();
    if (offset != before) {
      chunks.hash().take(buffer, offset);
      at = new SplitPosition(offset, state, fingerprint(), "");
    }
    if (isLeftUnread) {
      endMarker = EndMarker.ofUnread(content.file(), layout.path());
    }
    return chunks.end(endMarker.isEmpty() ? at : at.withEndMarker(endMarker), stopReason());
  }

  /** Says whether the buffer holds the end of another record. */
  private boolean advance() {
    while (framer.at() < buffer.end()) {
      long limit = kept == null ? Math.min(buffer.end(), framer.start() + LONGEST) : buffer.end();
      boolean ended = framer.advance(buffer, limit);
      kept = framer.isOversize() ? kept : null;
      if (ended) {
        return true;
      }
      if (kept == null && framer.at() - framer.start() >= LONGEST) {
        if (framer.overflow(buffer)) {
          return true;
        }
        kept = buffer.copy(framer.start(), framer.start() + Limits.KEPT_BYTES);
      }
    }
    return false;
  }

  /** Handles the end of the content, and returns the end marker to store, or an empty string. */
  private String finish() throws IOException {
    boolean isComplete = !watch || (kept == null && layout.isWholeObject(buffer));
    if (buffer.damage() == null && isComplete && !skipping && framer.finish(buffer)) {
      take();
      if (isLeftUnread || framer.at() < buffer.end() || framer.isOpen()) {
        return "";
      }
    }
    return stop(framer.isOpen());
  }

  /** Rejects what cannot be read. {@code isOpen} says that the content ends inside a record. */
  private String stop(boolean isOpen) throws IOException {
    done = true;
    stopReason = StopReason.END_OF_FILE;
    DamageException damage = buffer.damage();
    if (damage != null && !damage.isTruncated()) {
      rejectRest(
          "Cannot read the rest of the file: "
              + damage.sentence()
              + " Put a sound copy in its place, and reading goes on from here.");
      return EndMarker.ofDamaged(content.file());
    }
    if (!watch && (damage != null || isOpen)) {
      rejectRest(
          ChunkBuilder.cutShort(
              damage != null
                  ? damage.getMessage()
                  : "it ends before a quote or bracket is closed"));
      return EndMarker.of(content.file(), false);
    }
    if (watch && (damage != null || offset < buffer.end())) {
      stopReason = StopReason.WAITING;
    }
    return content.isPlain() ? "" : EndMarker.of(content.file(), stopReason == StopReason.WAITING);
  }

  /** The bookmark stays before the rest, which is read if the file is ever completed. */
  private void rejectRest(String message) {
    long end = Math.min(buffer.end(), framer.start() + Limits.RECORD_BYTES);
    chunks.reject(
        framer.start(),
        kept != null ? kept : buffer.copy(framer.start(), end),
        Reason.MALFORMED,
        message);
  }

  private void take() throws IOException {
    if (hasOtherPath) {
      throw new RefusedException(
          "Cannot read on in "
              + chunks.split().path()
              + ": its records so far are from the array at another --recordPath."
              + " Finish it with that path, or leave it out of --input.");
    }
    if (skipping) {
      skipping = false;
    } else if (kept != null && layout.ifTooLarge() != null && isOnlyObject()) {
      chunks.reject(framer.start(), kept, Reason.TOO_LARGE, layout.ifTooLarge());
      isLeftUnread = true;
      done = true;
      stopReason = StopReason.MID_SPLIT;
      return;
    } else if (kept != null) {
      chunks.reject(framer.start(), kept, Reason.TOO_LARGE, ChunkBuilder.TOO_LARGE);
    } else if (framer.end() > framer.start() || framer.problem() != null) {
      add(buffer.index(framer.start()), buffer.index(framer.end()));
    }
    kept = null;
    isCut = false;
    offset = framer.at();
    state = framer.state();
    done = offset >= splitEnd;
    framer.next();
  }

  private boolean isOnlyObject() throws IOException {
    if (offset > 0 || framer.isElement()) {
      return false;
    }
    while (!buffer.hasEnded() && buffer.end() - framer.at() <= MOST_TRAILING_BLANKS) {
      fill(framer.at(), MOST_TRAILING_BLANKS);
    }
    return buffer.end() - framer.at() <= MOST_TRAILING_BLANKS
        && new String(buffer.copy(framer.at(), buffer.end()), UTF_8).isBlank();
  }

  /** Adds a record as UTF-8. One that is UTF-8 already is validated when it is decoded. */
  private void add(int start, int end) {
    String problem = isCut ? CUT_LINE : framer.problem();
    if (!layout.charset().equals(UTF_8)) {
      try {
        ByteBuffer stored = ByteBuffer.wrap(buffer.data(), start, end - start);
        byte[] utf8 = layout.charset().newDecoder().decode(stored).toString().getBytes(UTF_8);
        add(utf8, 0, utf8.length, problem);
        return;
      } catch (CharacterCodingException e) {
        problem =
            "Cannot read the record: it is not valid %s. If the file is not damaged, name its encoding with --encoding."
                .formatted(layout.charset());
      }
    }
    add(buffer.data(), start, end, problem);
  }

  private void add(byte[] data, int from, int to, @Nullable String problem) {
    if (problem == null || to - from > Limits.RECORD_BYTES) {
      boolean isElement = framer.isElement() && layout.header().format() == Format.JSON;
      chunks.add(framer.start(), data, from, to, isElement ? Elements.key() : null);
    } else {
      chunks.reject(framer.start(), Arrays.copyOfRange(data, from, to), Reason.MALFORMED, problem);
    }
  }

  private String fingerprint() {
    return StoredFile.fingerprint(layout.head(), offset, buffer.data(), buffer.index(offset));
  }
}
