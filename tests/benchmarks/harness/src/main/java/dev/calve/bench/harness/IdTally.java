package dev.calve.bench.harness;

import java.util.BitSet;

/** Checks that the ids from 0 up to a count each occur once. */
final class IdTally {
  private final int expected;
  private final BitSet seen;
  private long repeated;
  private long unknown;

  IdTally(int expected) {
    this.expected = expected;
    this.seen = new BitSet(expected);
  }

  void add(long id) {
    if (id < 0 || id >= expected) {
      unknown++;
    } else if (seen.get((int) id)) {
      repeated++;
    } else {
      seen.set((int) id);
    }
  }

  long missing() {
    return (long) expected - seen.cardinality();
  }

  long repeated() {
    return repeated;
  }

  void checkEachOnce(String source) {
    long missing = missing();
    if (missing + repeated + unknown > 0) {
      throw new BenchmarkFailure(
          "Cannot accept %s: of %d ids, %d missing, %d repeated, %d unknown."
              .formatted(source, expected, missing, repeated, unknown));
    }
  }
}
