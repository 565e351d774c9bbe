package dev.calve.internal.datafile.rows;

import java.util.Arrays;

/**
 * The hashes of some keys, each with a position and a version, to be put in the order of the
 * hashes.
 */
final class HashedKeys {
  /** The sort takes so many bits in each pass. */
  private static final int BUCKET_BITS = 11;

  private final KeyHash hash = IndexHome.get().hash();
  private final long[] hashes;
  private final int[] positions;
  private final long[] versions;
  private int size;

  HashedKeys(int expected, boolean hasVersions) {
    hashes = new long[2 * expected];
    positions = new int[expected];
    versions = new long[hasVersions ? expected : 0];
  }

  boolean isFull() {
    return size == positions.length;
  }

  boolean hasVersions() {
    return versions.length > 0;
  }

  void add(byte[] key, int start, int end, int position, long version) {
    hash.of(key, start, end, hashes, 2 * size);
    positions[size] = position;
    if (hasVersions()) {
      versions[size] = version;
    }
    size++;
  }

  void clear() {
    size = 0;
  }

  long high(int index) {
    return hashes[2 * index];
  }

  long low(int index) {
    return hashes[2 * index + 1];
  }

  int position(int index) {
    return positions[index];
  }

  long version(int index) {
    return versions[index];
  }

  /** The part of a hash that orders it. */
  static int prefix(long high) {
    return (int) (high >>> (Integer.SIZE + 1));
  }

  /** The keys' indexes in the order of their prefixes, each in the low half of a number. */
  long[] sorted() {
    long[] from = new long[size];
    Arrays.setAll(from, index -> (long) prefix(high(index)) << Integer.SIZE | index);
    long[] to = new long[size];
    for (int shift = Integer.SIZE; shift < Long.SIZE; shift += BUCKET_BITS) {
      int[] starts = new int[(1 << BUCKET_BITS) + 1];
      for (long each : from) {
        starts[bucket(each, shift) + 1]++;
      }
      for (int i = 1; i < starts.length; i++) {
        starts[i] += starts[i - 1];
      }
      for (long each : from) {
        to[starts[bucket(each, shift)]++] = each;
      }
      long[] done = to;
      to = from;
      from = done;
    }
    return from;
  }

  private static int bucket(long number, int shift) {
    return (int) (number >>> shift) & ((1 << BUCKET_BITS) - 1);
  }
}
