package dev.calve.internal.source.files;

import dev.calve.internal.ledger.Position;
import org.jspecify.annotations.Nullable;

/**
 * What was read of a split, and of which file. It follows the {@link SplitPosition} in a position,
 * so it is a stored format. Positions of release 0.1.0 have none.
 *
 * @param firstRecord a hash of the first record, in the first split of an Avro or Parquet file,
 *     where the same record can be stored as other bytes.
 * @param isSplit whether the file is read in splits, which compressing it later does not change
 */
record SplitProof(
    Read read, StopReason stopReason, String firstRecord, boolean isSplit, Stamp stamp) {
  static final char SEPARATOR = '|';
  private static final int RADIX = 36;

  /** The content in {@code [from, to)} had this hash. */
  record Read(long from, long to, long hash) {}

  /**
   * The file as it was last seen.
   *
   * @param prefixHash see {@link PrefixHash}
   * @param isVerified whether all that was read was checked at this size and time, so that a file
   *     that still has them need not be read
   * @param serial orders the files that have had this path
   * @param movedTo its path, or empty if that is still the one in its name
   */
  record Stamp(
      String prefixHash,
      long size,
      long modified,
      boolean isVerified,
      int serial,
      String movedTo) {}

  static @Nullable SplitProof of(Position position) {
    int separator = position.proof().indexOf(SEPARATOR);
    if (separator < 0) {
      return null;
    }
    String[] parts = position.proof().substring(separator + 1).split(",", 10);
    String flags = parts[3];
    return new SplitProof(
        new Read(number(parts[0]), number(parts[1]), number(parts[2])),
        StopReason.of(flags.charAt(0)),
        parts[4],
        flags.contains("S"),
        new Stamp(
            parts[5],
            number(parts[6]),
            number(parts[7]),
            flags.contains("V"),
            (int) number(parts[8]),
            parts[9]));
  }

  SplitProof withStopReason(StopReason other) {
    return new SplitProof(read, other, firstRecord, isSplit, stamp);
  }

  String text() {
    return String.join(
        ",",
        text(read.from()),
        text(read.to()),
        text(read.hash()),
        stopReason.letter + (isSplit ? "S" : "") + (stamp.isVerified() ? "V" : ""),
        firstRecord,
        stamp.prefixHash(),
        text(stamp.size()),
        text(stamp.modified()),
        text(stamp.serial()),
        stamp.movedTo());
  }

  private static String text(long number) {
    return Long.toUnsignedString(number, RADIX);
  }

  private static long number(String text) {
    return Long.parseUnsignedLong(text, RADIX);
  }
}
