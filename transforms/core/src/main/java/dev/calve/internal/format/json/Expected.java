package dev.calve.internal.format.json;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Bytes that a record is expected to have next. Most are few enough to be compared as two words.
 */
final class Expected {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final int SHORT = 2 * Long.BYTES;

  private final byte[] bytes;
  private final long first;
  private final long second;
  private final long firstMask;
  private final long secondMask;
  final int length;

  Expected(byte[] bytes) {
    this.bytes = bytes;
    length = bytes.length;
    byte[] padded = Arrays.copyOf(bytes, SHORT);
    first = (long) LONGS.get(padded, 0);
    second = (long) LONGS.get(padded, Long.BYTES);
    firstMask = mask(length);
    secondMask = mask(length - Long.BYTES);
  }

  /** The array must have {@link #length} bytes from there. */
  boolean isAt(byte[] data, int at) {
    if (length > SHORT || at + SHORT > data.length) {
      return Arrays.equals(data, at, at + length, bytes, 0, length);
    }
    return ((long) LONGS.get(data, at) & firstMask) == first
        && ((long) LONGS.get(data, at + Long.BYTES) & secondMask) == second;
  }

  private static long mask(int bytes) {
    return bytes >= Long.BYTES ? -1 : (1L << (Byte.SIZE * Math.max(0, bytes))) - 1;
  }
}
