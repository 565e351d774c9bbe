package dev.calve.internal.source.files;

import dev.calve.internal.ledger.Position;

/**
 * Where to resume in a split. It is kept in a position's proof, so it is a stored format.
 *
 * @param offset in the file's content, or for Parquet in its rows
 * @param state what else the format's reader needs to know there
 * @param fingerprint of the first and the last bytes before the offset, for a quick check
 * @param endMarker an {@link EndMarker}, the mark of an {@link UnreadableFileReader}, or empty
 */
record SplitPosition(long offset, long state, String fingerprint, String endMarker) {
  static final SplitPosition START = new SplitPosition(0, 0, "", "");

  static SplitPosition of(Position position) {
    if (position.isStart()) {
      return START;
    }
    int end = position.proof().indexOf(SplitProof.SEPARATOR);
    String[] parts =
        (end < 0 ? position.proof() : position.proof().substring(0, end)).split("\\.", -1);
    return parts.length == 1
        ? new SplitPosition(position.part(1), 0, parts[0], "")
        : new SplitPosition(Long.parseLong(parts[1]), Long.parseLong(parts[2]), parts[0], parts[3]);
  }

  Position toPosition(long generation, long number, SplitProof proof) {
    boolean simple = number == offset && state == 0 && endMarker.isEmpty();
    String text = simple ? fingerprint : fingerprint + "." + offset + "." + state + "." + endMarker;
    return Position.of(generation, number).withProof(text + SplitProof.SEPARATOR + proof.text());
  }

  /** The byte offset at which the fingerprint was taken. */
  long end(boolean isParquet) {
    return isParquet ? state : offset;
  }

  SplitPosition withEndMarker(String with) {
    return new SplitPosition(offset, state, fingerprint, with);
  }
}
