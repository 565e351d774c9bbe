package dev.calve.internal.datafile.rows;

import dev.calve.internal.batch.RowKey;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.Checksum;

/**
 * The keys of a run of rows, on local disk: for each its hash, its position and any version, in the
 * order of the hashes.
 *
 * @param firstPrefixes of the first hash in each block of entries; nothing else stays in memory
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record IndexSegment(long start, int rows, boolean hasVersions, int[] firstPrefixes) {
  private static final int POSITION_AT = 2 * Long.BYTES;
  private static final int VERSION_AT = POSITION_AT + Integer.BYTES;
  private static final int BLOCK = 256;

  /** As many blocks as fit in a core's cache. */
  private static final int MOST_BLOCKS_PER_READ = 32;

  /** Takes a row that has one of the wanted keys. */
  interface Matches {
    void accept(int distinctKey, int position, long version);
  }

  static int entryBytes(boolean hasVersions) {
    return VERSION_AT + (hasVersions ? Long.BYTES : 0);
  }

  /** Adds the keys to the end of a file. */
  static IndexSegment write(HashedKeys keys, IndexFile file) throws IOException {
    long[] sorted = keys.sorted();
    IndexSegment segment = empty(file.size(), sorted.length, keys.hasVersions());
    ByteBuffer window = segment.newWindow(MOST_BLOCKS_PER_READ);
    for (int i = 0; i < sorted.length; i++) {
      int index = (int) sorted[i];
      if (i % BLOCK == 0) {
        segment.firstPrefixes[i / BLOCK] = HashedKeys.prefix(keys.high(index));
      }
      window.putLong(keys.high(index)).putLong(keys.low(index)).putInt(keys.position(index));
      if (segment.hasVersions) {
        window.putLong(keys.version(index));
      }
      if (!window.hasRemaining() || i == sorted.length - 1) {
        file.append(window.flip());
        window.clear();
      }
    }
    return segment;
  }

  /** Opens one that was written earlier, and adds its bytes to a checksum. */
  static IndexSegment read(IndexFile file, long start, int rows, boolean hasVersions, Checksum sum)
      throws IOException {
    IndexSegment segment = empty(start, rows, hasVersions);
    ByteBuffer window = segment.newWindow(MOST_BLOCKS_PER_READ);
    for (int block = 0; block < segment.firstPrefixes.length; block += MOST_BLOCKS_PER_READ) {
      segment.fill(window, block, file);
      for (int at = 0, each = block; at < window.limit(); at += BLOCK * entryBytes(hasVersions)) {
        segment.firstPrefixes[each++] = HashedKeys.prefix(window.getLong(at));
      }
      sum.update(window.flip());
    }
    return segment;
  }

  long length() {
    return (long) rows * entryBytes(hasVersions);
  }

  /** Reads the blocks that may have a wanted key. */
  void find(KeyLookup lookup, IndexFile file, Matches out) throws IOException {
    int[] wanted = lookup.prefixes;
    int blocks = wanted.length >= firstPrefixes.length / 2 ? MOST_BLOCKS_PER_READ : 1;
    int size = entryBytes(hasVersions);
    ByteBuffer window = newWindow(blocks);
    int key = 0;
    for (int block = 0; block < firstPrefixes.length && key < wanted.length; block += blocks) {
      while (block + 1 < firstPrefixes.length && firstPrefixes[block + 1] < wanted[key]) {
        block++;
      }
      fill(window, block, file);
      for (int at = 0, end = window.limit(); at < end; at += size) {
        long high = window.getLong(at);
        int prefix = HashedKeys.prefix(high);
        if (lookup.mayHave(prefix)) {
          key = lookup.seek(key, prefix);
          for (int same = key; same < wanted.length && wanted[same] == prefix; same++) {
            if (lookup.hasHash(same, high, window.getLong(at + Long.BYTES))) {
              out.accept(
                  same,
                  window.getInt(at + POSITION_AT),
                  hasVersions ? window.getLong(at + VERSION_AT) : RowKey.NO_VERSION);
            }
          }
        }
      }
      key = lookup.seek(key, HashedKeys.prefix(window.getLong(window.limit() - size)));
    }
  }

  private static IndexSegment empty(long start, int rows, boolean hasVersions) {
    return new IndexSegment(start, rows, hasVersions, new int[(rows + BLOCK - 1) / BLOCK]);
  }

  private ByteBuffer newWindow(int blocks) {
    return ByteBuffer.allocate(Math.min(rows, blocks * BLOCK) * entryBytes(hasVersions))
        .order(ByteOrder.LITTLE_ENDIAN);
  }

  private void fill(ByteBuffer window, int block, IndexFile file) throws IOException {
    long from = (long) block * BLOCK * entryBytes(hasVersions);
    file.read(
        window.clear().limit((int) Math.min(window.capacity(), length() - from)), start + from);
  }
}
