package dev.calve.internal.source.files;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.format.text.Content;
import dev.calve.internal.format.text.ContentHash;
import dev.calve.internal.format.text.ReadBuffer;
import dev.calve.internal.format.text.StoredFile;
import dev.calve.internal.source.RawRecords;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Compares a file's content with what was read of known files, and caches its hashes. */
final class ContentProbe {
  /** How a file compares with a known one. */
  enum Fit {
    /** It has all the bytes that were read. */
    WHOLE,
    /** It is shorter than what was read, and matches as far as it can be checked. */
    SHORTER,
    /** It matches in the first split, but not in a later one. */
    FIRST_SPLIT,
    NONE
  }

  /** What is known of the content without reading much. */
  private record Outline(boolean isPlain, boolean isParquet, long size) {}

  /** A file that is too damaged to tell has no content. */
  private static final Outline UNREADABLE = new Outline(true, false, 0);

  private final SourceFile file;
  private final Map<Long, String> fingerprints = new HashMap<>();
  private final Map<List<Long>, Long> hashes = new HashMap<>();
  private @Nullable Outline outline;

  /** The length of compressed or transcoded content, once its end has been reached. */
  private long length = Long.MAX_VALUE;

  ContentProbe(SourceFile file) {
    this.file = file;
  }

  boolean isPlain() throws IOException {
    return outline().isPlain();
  }

  /** The number of bytes in the content. */
  long length() throws IOException {
    if (!isPlain() && length == Long.MAX_VALUE) {
      pass(new TreeSet<>(List.of(Long.MAX_VALUE)));
    }
    return isPlain() ? outline().size() : length;
  }

  /** Computes all hashes for comparing compressed content with these files, in one pass. */
  void prepare(Collection<KnownFile> files) throws IOException {
    if (files.isEmpty() || isPlain()) {
      return;
    }
    SortedSet<Long> offsets = new TreeSet<>();
    for (KnownFile known : files) {
      for (KnownFile.Part part : known.parts()) {
        SplitProof proof = part.proof();
        offsets.add(part.bookmark().offset());
        offsets.add(proof == null ? part.start() : proof.read().from());
        offsets.add(proof == null ? 0 : proof.read().to());
      }
    }
    offsets.removeIf(offset -> offset == 0 || offset > length || fingerprints.containsKey(offset));
    if (!offsets.isEmpty()) {
      pass(offsets);
    }
  }

  /** Without {@code isThorough}, only the first and the last bytes of each split are compared. */
  Fit fit(KnownFile known, boolean isThorough) throws IOException {
    prepare(List.of(known));
    Fit fit = Fit.WHOLE;
    KnownFile.Part first = known.parts().get(0);
    for (KnownFile.Part part : known.parts()) {
      Fit own = fit(part, isThorough);
      // When a file was replaced, release 0.1.0 kept its later splits' old positions until it read
      // those splits again.
      boolean isStale =
          part.proof() == null
              && part.start() > first.start()
              && (own == Fit.SHORTER || part.position().part(0) < first.position().part(0));
      if (own == Fit.NONE && !isStale) {
        return part.start() == first.start() ? Fit.NONE : Fit.FIRST_SPLIT;
      }
      fit = own == Fit.SHORTER && !isStale ? own : fit;
    }
    return fit;
  }

  /** Computes the proof that a position of 0.1.0 lacks. Null if it is another file's. */
  SplitProof.@Nullable Read prove(long start, SplitPosition bookmark) throws IOException {
    long end = bookmark.end(outline().isParquet());
    if (end <= start) {
      return new SplitProof.Read(start, start, 0);
    }
    if (!isPlain() && !(fingerprints.containsKey(end) && isPassed(start))) {
      pass(new TreeSet<>(List.of(start, end)));
    }
    return has(end) && fingerprint(end).equals(bookmark.fingerprint())
        ? new SplitProof.Read(start, end, hash(start, end))
        : null;
  }

  private Fit fit(KnownFile.Part part, boolean isThorough) throws IOException {
    SplitProof proof = part.proof();
    long end = part.bookmark().end(outline().isParquet());
    if (!has(end) || (proof != null && !has(proof.read().to()))) {
      return Fit.SHORTER;
    }
    if (end > 0 && !fingerprint(end).equals(part.bookmark().fingerprint())) {
      return Fit.NONE;
    }
    return proof == null
            || !isThorough
            || hash(proof.read().from(), proof.read().to()) == proof.read().hash()
        ? Fit.WHOLE
        : Fit.NONE;
  }

  private boolean has(long offset) throws IOException {
    return isPlain() ? offset <= outline().size() : isPassed(offset);
  }

  private boolean isPassed(long offset) {
    return offset == 0 || fingerprints.containsKey(offset);
  }

  private String fingerprint(long offset) throws IOException {
    if (!fingerprints.containsKey(offset)) {
      fingerprints.put(offset, file.inspect(kind -> kind.file().fingerprint(offset), ""));
    }
    return requireNonNull(fingerprints.get(offset));
  }

  private long hash(long from, long to) throws IOException {
    if (from >= to) {
      return 0;
    }
    if (!isPlain() && from > 0) {
      return ContentHash.ofRest(hash(0, to), hash(0, from), to - from);
    }
    if (!hashes.containsKey(List.of(from, to))) {
      hashes.put(List.of(from, to), file.inspect(kind -> kind.file().hash(from, to), 0L));
    }
    return requireNonNull(hashes.get(List.of(from, to)));
  }

  private void pass(SortedSet<Long> offsets) throws IOException {
    length = Math.min(length, file.inspect(kind -> pass(kind.content(), offsets), 0L));
  }

  /**
   * Hashes the content up to each offset. Returns its length if it ends before the last one, and
   * otherwise {@code Long.MAX_VALUE}.
   */
  private long pass(Content content, SortedSet<Long> offsets) throws IOException {
    byte[] head = content.sample(StoredFile.FINGERPRINT_BYTES).bytes();
    ContentHash hash = new ContentHash(0, 0);
    try (ReadBuffer buffer = content.open(0)) {
      for (long offset : offsets) {
        while (buffer.end() < offset && !buffer.hasEnded()) {
          buffer.fill(buffer.end(), (int) Math.min(RawRecords.FULL_BYTES, offset - buffer.end()));
          hash.take(buffer, buffer.end());
        }
        if (buffer.end() < offset) {
          return buffer.end();
        }
        fingerprints.put(
            offset, StoredFile.fingerprint(head, offset, buffer.data(), buffer.index(offset)));
        hashes.put(List.of(0L, offset), hash.value());
      }
    }
    return Long.MAX_VALUE;
  }

  private Outline outline() throws IOException {
    if (outline == null) {
      outline =
          file.inspect(
              kind -> new Outline(kind.content().isPlain(), kind.isParquet(), kind.file().size()),
              UNREADABLE);
    }
    return outline;
  }
}
