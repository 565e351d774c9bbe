package dev.calve.internal.datafile.rows;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.batch.RowKey;
import dev.calve.internal.column.BytesColumn;
import dev.calve.internal.column.Columns;
import dev.calve.internal.column.StructColumn;
import dev.calve.internal.schema.Keys;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** A batch of keys to look up. Its distinct keys are numbered in the order of their hashes. */
public final class KeyLookup {

  private static final int TRIED = 64;

  private final BytesColumn keys;

  /** The two halves of each distinct key's hash. */
  private final long[] hashes;

  /**
   * A bit for each range of prefixes that has a key. It rules out most entries of an index at once.
   */
  private final long[] ranges;

  private final int rangeShift;

  /** For each entry of {@link #keys}, which distinct key it is. */
  private final int[] distinctOf;

  /** The {@link HashedKeys#prefix} of each distinct key's hash. */
  final int[] prefixes;

  /** One entry of {@link #keys} for each distinct key. */
  private final int[] entries;

  /** {@link #entries} in the order of their keys, sorted on first use. */
  private Integer @Nullable [] inOrder;

  public KeyLookup(BytesColumn keys) {
    this.keys = keys;
    HashedKeys hashed = new HashedKeys(keys.size(), false);
    for (int i = 0; i < keys.size(); i++) {
      hashed.add(keys.data(), keys.start(i), keys.end(i), i, RowKey.NO_VERSION);
    }
    long[] sorted = hashed.sorted();
    distinctOf = new int[sorted.length];
    int[] hash = new int[sorted.length];
    int[] entry = new int[sorted.length];
    int count = 0;
    for (long each : sorted) {
      int same = count - 1;
      while (same >= 0
          && hash[same] == (int) (each >> 32)
          && keys.compare(entry[same], keys, (int) each) != 0) {
        same--;
      }
      if (same < 0 || hash[same] != (int) (each >> 32)) {
        same = count++;
        hash[same] = (int) (each >> 32);
        entry[same] = (int) each;
      }
      distinctOf[(int) each] = same;
    }
    prefixes = Arrays.copyOf(hash, count);
    entries = Arrays.copyOf(entry, count);
    // Some hundred ranges for each key.
    rangeShift = Math.max(0, Integer.numberOfLeadingZeros(count | 1) - 8);
    ranges = new long[(Integer.MAX_VALUE >>> rangeShift) / Long.SIZE + 1];
    hashes = new long[2 * count];
    for (int i = 0; i < count; i++) {
      int range = prefixes[i] >>> rangeShift;
      ranges[range / Long.SIZE] |= 1L << range;
      hashes[2 * i] = hashed.high(entries[i]);
      hashes[2 * i + 1] = hashed.low(entries[i]);
    }
  }

  public int distinctCount() {
    return prefixes.length;
  }

  /** The number of the distinct key at an index of the given keys. */
  public int distinctOf(int entry) {
    return distinctOf[entry];
  }

  /** An index of the given keys that has this distinct key. */
  public int entryOf(int distinct) {
    return entries[distinct];
  }

  boolean mayHave(int prefix) {
    int range = prefix >>> rangeShift;
    return (ranges[range >>> 6] & 1L << range) != 0;
  }

  boolean hasHash(int distinct, long high, long low) {
    return hashes[2 * distinct] == high && hashes[2 * distinct + 1] == low;
  }

  /** The first distinct key, at {@code from} or later, whose prefix is at least this one. */
  int seek(int from, int prefix) {
    int at = from;
    for (int step = 1; step > 0; ) {
      boolean passes = at + step <= prefixes.length && prefixes[at + step - 1] < prefix;
      at += passes ? step : 0;
      step = passes ? step * 2 : step / 2;
    }
    return at;
  }

  /** Whether some key lies within a file's bounds for the key's first column. */
  boolean mayBeIn(DataFile file, NestedField first) {
    byte[] lower = bound(file.lowerBounds(), first);
    byte[] upper = bound(file.upperBounds(), first);
    if (lower == null || upper == null) {
      return true;
    }
    // Where keys are random, one of the first is within the bounds, which saves sorting them.
    for (int i = 0; i < Math.min(TRIED, entries.length); i++) {
      if (compareStart(entries[i], lower) >= 0 && compareStart(entries[i], upper) <= 0) {
        return true;
      }
    }
    if (inOrder == null) {
      inOrder =
          Arrays.stream(entries)
              .boxed()
              .sorted((one, other) -> keys.compare(one, keys, other))
              .toArray(Integer[]::new);
    }
    int low = 0;
    for (int high = inOrder.length; low < high; ) {
      int middle = (low + high) >>> 1;
      if (compareStart(inOrder[middle], lower) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low < inOrder.length && compareStart(inOrder[low], upper) <= 0;
  }

  private int compareStart(int entry, byte[] bound) {
    int start = keys.start(entry);
    return Arrays.compareUnsigned(
        keys.data(),
        start,
        Math.min(keys.end(entry), start + bound.length),
        bound,
        0,
        bound.length);
  }

  private static byte @Nullable [] bound(
      @Nullable Map<Integer, ByteBuffer> bounds, NestedField field) {
    ByteBuffer stored = bounds == null ? null : bounds.get(field.fieldId());
    // Writers disagree on the order of UUIDs, and the bits of a float are not in its order.
    if (stored == null || !Keys.canIdentify(field.type()) || field.type().typeId() == TypeID.UUID) {
      return null;
    }
    StructColumn row = StructColumn.of(List.of(field));
    Columns.add(row.field(0), field.type(), Conversions.fromByteBuffer(field.type(), stored));
    row.endRow();
    return requireNonNull(
            new RowKey(List.of(field.fieldId()), true, null).encoder(List.of(field)).encode(row, 0))
        .copy();
  }
}
