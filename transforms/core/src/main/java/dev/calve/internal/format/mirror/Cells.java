package dev.calve.internal.format.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.calve.internal.ledger.mirror.SourceType;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;

/**
 * The values of one row, as its database spells them. They lie in one array, each after its length,
 * and that is also how a record holds them. It is either built or {@linkplain #view a view}.
 */
public final class Cells {
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

  // In place of a length.
  private static final int NULL = -1;
  private static final int UNCHANGED = -2;
  private static final int TOO_LARGE = -3;

  private byte[] data = new byte[256];
  private int[] starts = new int[16];
  private int size;
  private int limit;

  /** Shows the cells that are stored in these bytes, which are not copied. */
  public Cells view(byte[] stored, int start, int end) {
    data = stored;
    size = 0;
    for (limit = start; limit < end; limit = end(size - 1)) {
      next(limit + Integer.BYTES);
    }
    return this;
  }

  public int size() {
    return size;
  }

  public byte[] data() {
    return data;
  }

  /** Where the stored form ends. If the cells were built, it begins at zero. */
  public int limit() {
    return limit;
  }

  public int start(int cell) {
    return starts[cell];
  }

  public int end(int cell) {
    return starts[cell] + Math.max(0, length(cell));
  }

  public boolean hasValue(int cell) {
    return length(cell) >= 0;
  }

  /** Whether the log has left the value out, as the change kept it. */
  public boolean isUnchanged(int cell) {
    return length(cell) == UNCHANGED;
  }

  public boolean isTooLarge(int cell) {
    return length(cell) == TOO_LARGE;
  }

  /** A value as a key or a reject has it: its text, or bytes in hexadecimal. */
  public String text(int cell, SourceType type) {
    return type.holdsBytes()
        ? HexFormat.of().formatHex(data, start(cell), end(cell))
        : new String(data, start(cell), end(cell) - start(cell), UTF_8);
  }

  public Cells clear() {
    size = 0;
    limit = 0;
    return this;
  }

  public void addNull() {
    endWith(open(0), NULL);
  }

  public void addUnchanged() {
    endWith(open(0), UNCHANGED);
  }

  public void addTooLarge() {
    endWith(open(0), TOO_LARGE);
  }

  public void add(byte[] from, int start, int end) {
    int at = open(end - start);
    System.arraycopy(from, start, data, at, end - start);
    endWith(at, end - start);
  }

  public void add(byte[] value) {
    add(value, 0, value.length);
  }

  public void add(String text) {
    add(text.getBytes(UTF_8));
  }

  /** The reverse of {@link #text}. */
  public void add(String text, SourceType type) {
    add(type.holdsBytes() ? HexFormat.of().parseHex(text) : text.getBytes(UTF_8));
  }

  public void add(Cells from, int cell) {
    if (from.hasValue(cell)) {
      add(from.data, from.start(cell), from.end(cell));
    } else {
      endWith(open(0), from.length(cell));
    }
  }

  /** Makes room for a value of up to so many bytes, and returns where in {@link #data} it goes. */
  public int open(int most) {
    int needed = Math.addExact(limit + Integer.BYTES, most);
    if (needed > data.length) {
      data = Arrays.copyOf(data, Math.max(needed, data.length + data.length / 2));
    }
    return limit + Integer.BYTES;
  }

  /** Adds the value that has been written since {@link #open}, up to {@code end}. */
  public void close(int end) {
    endWith(limit + Integer.BYTES, end - limit - Integer.BYTES);
  }

  private int length(int cell) {
    return (int) INTS.get(data, starts[cell] - Integer.BYTES);
  }

  private void endWith(int start, int length) {
    INTS.set(data, limit, length);
    next(start);
    limit = start + Math.max(0, length);
  }

  private void next(int start) {
    if (size == starts.length) {
      starts = Arrays.copyOf(starts, 2 * size);
    }
    starts[size++] = start;
  }
}
