package dev.calve.internal.datafile.lookup;

import dev.calve.internal.batch.KeyBytes;
import dev.calve.internal.column.StructColumn;
import dev.calve.internal.datafile.rows.KeyHash;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.SecureRandom;
import java.util.Arrays;

/**
 * Rows by their key, in a hash table on local disk. A row is never taken out: it only stops being
 * live. Any number of threads may search while none adds.
 *
 * <p>A slot has some bits of a key's hash and the place of an entry. That is the row's file and
 * position, the length of its key and its own, and then the key and the values.
 */
final class HashedRows implements Closeable {
  /** Adding a row takes a look at each other with its key. */
  static final int MOST_REPEATS = 100;

  private static final int PLACE_BITS = 44;
  private static final long PLACE_MASK = (1L << PLACE_BITS) - 1;
  private static final int HEADER_BYTES = 4 * Integer.BYTES;
  private static final long LEAST_SLOTS = 1 << 16;

  /** Says whether the row at a position of a data file, which is given by its number, is live. */
  interface Liveness {
    boolean test(int file, int position);
  }

  private final KeyHash hash =
      new KeyHash(new SecureRandom().nextLong(), new SecureRandom().nextLong());
  private final MappedFile file = new MappedFile();
  private final Liveness live;
  private final long slots;
  private long entries;

  /** It has room for at least half as many rows again. */
  HashedRows(long rows, Liveness live) throws IOException {
    this.live = live;
    slots = Math.max(LEAST_SLOTS, Long.highestOneBit(3 * rows) * 2);
    try {
      file.allocate(slots * Long.BYTES);
    } catch (IOException | RuntimeException e) {
      file.close();
      throw e;
    }
  }

  boolean hasRoomFor(long rows) {
    return entries + rows <= slots / 2;
  }

  /** One thread's way into the table. */
  @SuppressWarnings("ByteBufferBackingArray") // The buffer is its own.
  final class Cursor {
    private final long[] hashes = new long[2];
    private ByteBuffer entry = buffer(0);

    /**
     * A row that has stopped being live gives up its slot, so a key that changes often has few.
     * False if the key has {@link #MOST_REPEATS} live rows already.
     */
    boolean add(KeyBytes key, int number, int position, StructColumn rows, int row)
        throws IOException {
      long tagged = hashOf(key);
      long slot = tagged;
      for (int repeats = 0; slot(slot) != 0; slot++) {
        if (load(slot(slot), tagged, key)) {
          if (!isLive()) {
            break;
          } else if (++repeats == MOST_REPEATS) {
            return false;
          }
        }
      }
      reserve(Math.toIntExact(HEADER_BYTES + key.length() + rows.bytes(row, row + 1)));
      entry
          .clear()
          .putInt(number)
          .putInt(position)
          .putInt(key.length())
          .putInt(0)
          .put(key.array(), 0, key.length());
      RowBytes.write(rows, row, entry);
      entry.putInt(3 * Integer.BYTES, entry.position());
      long place = file.allocate(entry.position());
      file.segment(place).put(MappedFile.offset(place), entry.array(), 0, entry.position());
      file.segment(placeOf(slot))
          .putLong(MappedFile.offset(placeOf(slot)), (tagged & ~PLACE_MASK) | place);
      entries++;
      return true;
    }

    /**
     * Adds the first live row with a key to a column, and returns how many there are, up to two.
     */
    int find(KeyBytes key, StructColumn to) {
      long tagged = hashOf(key);
      int found = 0;
      for (long slot = tagged; found < 2 && slot(slot) != 0; slot++) {
        if (load(slot(slot), tagged, key) && isLive() && found++ == 0) {
          RowBytes.read(entry.position(HEADER_BYTES + key.length()), to);
        }
      }
      return found;
    }

    private long hashOf(KeyBytes key) {
      hash.of(key.array(), 0, key.length(), hashes, 0);
      return hashes[0];
    }

    /** Whether a slot's entry has this key. If so, it is now in the buffer. */
    private boolean load(long slot, long tagged, KeyBytes key) {
      if ((slot ^ tagged) >>> PLACE_BITS != 0) {
        return false;
      }
      ByteBuffer segment = file.segment(slot & PLACE_MASK);
      int start = MappedFile.offset(slot);
      int length = segment.getInt(start + 3 * Integer.BYTES);
      reserve(length);
      segment.get(start, entry.array(), 0, length);
      return Arrays.equals(
          entry.array(),
          HEADER_BYTES,
          HEADER_BYTES + entry.getInt(2 * Integer.BYTES),
          key.array(),
          0,
          key.length());
    }

    private boolean isLive() {
      return live.test(entry.getInt(0), entry.getInt(Integer.BYTES));
    }

    private void reserve(int bytes) {
      entry = bytes > entry.capacity() ? buffer(bytes) : entry;
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  /** Zero if it is empty, as no entry begins where the slots do. */
  private long slot(long index) {
    return file.segment(placeOf(index)).getLong(MappedFile.offset(placeOf(index)));
  }

  private long placeOf(long slot) {
    return (slot & (slots - 1)) * Long.BYTES;
  }

  private static ByteBuffer buffer(int bytes) {
    return ByteBuffer.allocate(bytes + bytes / 2).order(ByteOrder.LITTLE_ENDIAN);
  }
}
