package dev.calve.internal.source.files;

import dev.calve.internal.ledger.Position;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A listed file, with the name that the ledger knows it by.
 *
 * @param known null if it has no position yet
 * @param serial see {@link SplitProof.Stamp}
 * @param checkedAt when all that was read of it was last compared with it, in epoch milliseconds
 * @param length how many bytes its splits cover
 * @param spread the hash that assigns its first split to a reader
 * @param isFinal whether its last line counts as complete, although it is watched
 */
record IdentifiedFile(
    FileName name,
    SourceFile file,
    @Nullable KnownFile known,
    Check check,
    long checkedAt,
    int serial,
    long length,
    int spread,
    boolean isFinal) {

  /** How the file was verified to be the known one. */
  enum Check {
    SIZE_AND_TIME,
    /** By all the bytes that were read, if any were. */
    HASHED,
    /** By the first and last bytes of each split only. */
    SAMPLED,
    /** It is a copy that was made before the last bytes that were read had been written. */
    OLDER_COPY
  }

  /** For a read that stores no position, such as a sample, and so needs no identity. */
  static IdentifiedFile withoutIdentity(FoundFile found, FileConnector connector) {
    SourceFile file = new SourceFile(found, connector, new ProbeBudget(() -> 0), null, 0);
    return new IdentifiedFile(
        new FileName(found.path(), ""), file, null, Check.HASHED, 0, 0, found.size(), 0, false);
  }

  /** Whether a text file is read in splits. That is fixed by how it was stored when first read. */
  boolean isSplit(boolean isPlain) {
    return isSplit(known, isPlain);
  }

  static boolean isSplit(@Nullable KnownFile known, boolean isPlain) {
    if (known == null || !known.hasRecords()) {
      return isPlain;
    }
    SplitProof proof = known.proof();
    return proof != null
        ? proof.isSplit()
        : known.parts().size() > 1 || (isPlain && !RotationNames.isCompressed(known.path()));
  }

  /** Whether the file has nothing new since an earlier listing. */
  boolean isUnchangedSince(IdentifiedFile earlier) {
    return file == earlier.file && check == earlier.check && isFinal == earlier.isFinal;
  }

  List<FileSplit> splits(long splitBytes) {
    List<FileSplit> splits = new ArrayList<>();
    for (long start = 0; start < length; start += splitBytes) {
      splits.add(new FileSplit(this, start, start + splitBytes));
    }
    return splits;
  }

  /** Whether it is known without opening the file that a split has nothing after this position. */
  boolean isRead(long start, Position from, boolean watch) {
    KnownFile.Part part = known == null ? null : known.part(start);
    if (known == null || !from.equals(part == null ? Position.START : part.position())) {
      return false;
    }
    SplitProof proof = part == null ? null : part.proof();
    if (proof != null && check == Check.OLDER_COPY && proof.read().to() > length) {
      return true;
    }
    if (proof != null
        && proof.stopReason() == StopReason.END_OF_SPLIT
        && start < known.lastStart()) {
      return true;
    }
    return check == Check.SIZE_AND_TIME
        && known.hasRecords()
        && (known.stopReason() == StopReason.END_OF_FILE
            || (known.stopReason() == StopReason.WAITING && watch && !isFinal));
  }
}
