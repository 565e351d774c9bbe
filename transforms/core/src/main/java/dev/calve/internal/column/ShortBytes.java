package dev.calve.internal.column;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Compares runs of a few bytes, for which the checks of {@link java.util.Arrays} cost most of the
 * time.
 */
public final class ShortBytes {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
  private static final int SHORT = 64;

  private ShortBytes() {}

  public static boolean areEqual(
      byte[] one, int oneStart, byte[] other, int otherStart, int length) {
    return compare(one, oneStart, other, otherStart, length) == 0;
  }

  /** Compares so many bytes of each as unsigned. */
  static int compare(byte[] one, int oneStart, byte[] other, int otherStart, int length) {
    // Whole words are read, also past the end of the run.
    if (length > SHORT
        || oneStart + length + Long.BYTES > one.length
        || otherStart + length + Long.BYTES > other.length) {
      return Arrays.compareUnsigned(
          one, oneStart, oneStart + length, other, otherStart, otherStart + length);
    }
    for (int at = 0; at < length; at += Long.BYTES) {
      long first = (long) LONGS.get(one, oneStart + at);
      long second = (long) LONGS.get(other, otherStart + at);
      if (first != second) {
        return at + Long.numberOfLeadingZeros(first ^ second) / Byte.SIZE < length
            ? Long.compareUnsigned(first, second)
            : 0;
      }
    }
    return 0;
  }
}
