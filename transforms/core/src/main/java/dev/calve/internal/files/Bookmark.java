package dev.calve.internal.files;

import dev.calve.internal.ledger.Position;

/**
 * Where to go on in a split. It is kept in a position's proof, so it is a stored format.
 *
 * @param offset in the file's content, or for Parquet in its rows
 * @param state what else the format's reader needs to know there
 * @param fingerprint of what comes before the offset. If it no longer matches, the file is new.
 * @param seal if not empty, tells a file that has nothing more to give, without reading it
 */
record Bookmark(long offset, long state, String fingerprint, String seal) {
  static final Bookmark START = new Bookmark(0, 0, "", "");

  static Bookmark of(Position position) {
    if (position.isStart()) {
      return START;
    }
    String[] parts = position.proof().split("\\.", -1);
    return parts.length == 1
        ? new Bookmark(position.part(1), 0, parts[0], "")
        : new Bookmark(Long.parseLong(parts[1]), Long.parseLong(parts[2]), parts[0], parts[3]);
  }

  Position toPosition(long generation, long number) {
    boolean simple = number == offset && state == 0 && seal.isEmpty();
    return Position.of(generation, number)
        .withProof(simple ? fingerprint : fingerprint + "." + offset + "." + state + "." + seal);
  }

  Bookmark sealed(String with) {
    return new Bookmark(offset, state, fingerprint, with);
  }
}
