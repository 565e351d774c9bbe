package dev.calve.internal.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.calve.internal.column.BytesColumn;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.iceberg.util.ByteBuffers;

/** Builds keys whose order as unsigned bytes is the order of their values. */
public final class KeyBytes {

  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private byte[] bytes = new byte[64];
  private int length;

  public byte[] array() {
    return bytes;
  }

  public int length() {
    return length;
  }

  public void clear() {
    length = 0;
  }

  public byte[] copy() {
    return Arrays.copyOf(bytes, length);
  }

  public void addByte(int value) {
    reserve(1);
    bytes[length++] = (byte) value;
  }

  public void addLong(long value) {
    reserve(Long.BYTES);
    LONGS.set(bytes, length, value ^ Long.MIN_VALUE);
    length += Long.BYTES;
  }

  /** The long at an offset in some keys' bytes. */
  public static long longAt(BytesColumn keys, int offset) {
    return ByteBuffer.wrap(keys.data()).getLong(offset) ^ Long.MIN_VALUE;
  }

  /** Zero bytes are escaped, and two of them end the value, so that a prefix sorts first. */
  public void addBytes(byte[] source, int start, int end) {
    reserve(2 * (end - start + 1));
    byte[] to = bytes;
    int at = length;
    int i = start;
    for (; i + Long.BYTES <= end; i += Long.BYTES, at += Long.BYTES) {
      long word = (long) LONGS.get(source, i);
      boolean hasZero = ((word - 0x0101010101010101L) & ~word & 0x8080808080808080L) != 0;
      if (hasZero) {
        break;
      }
      LONGS.set(to, at, word);
    }
    for (; i < end; i++) {
      to[at++] = source[i];
      if (source[i] == 0) {
        to[at++] = 1;
      }
    }
    to[at] = 0;
    to[at + 1] = 0;
    length = at + 2;
  }

  /** Adds the result of a transform. */
  public void addObject(Object value) {
    if (value instanceof Float || value instanceof Double) {
      long bits = Double.doubleToLongBits(((Number) value).doubleValue());
      addLong(bits < 0 ? bits ^ Long.MAX_VALUE : bits);
    } else if (value instanceof BigDecimal decimal) {
      BigInteger unscaled = decimal.unscaledValue();
      addLong(unscaled.shiftRight(Long.SIZE).longValue());
      addLong(unscaled.longValue() ^ Long.MIN_VALUE);
    } else if (value instanceof Number number) {
      addLong(number.longValue());
    } else {
      byte[] raw =
          value instanceof ByteBuffer buffer
              ? ByteBuffers.toByteArray(buffer)
              : value.toString().getBytes(UTF_8);
      addBytes(raw, 0, raw.length);
    }
  }

  public void invertFrom(int start) {
    for (int i = start; i < length; i++) {
      bytes[i] = (byte) ~bytes[i];
    }
  }

  private void reserve(int more) {
    if (length + more > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(length + more, 2 * length));
    }
  }
}
