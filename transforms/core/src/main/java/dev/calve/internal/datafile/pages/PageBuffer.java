package dev.calve.internal.datafile.pages;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.parquet.bytes.BytesInput;

/** A growing byte array, with little-endian numbers. Writes need {@link #reserve} first. */
final class PageBuffer {

  static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** Far more than a page of the usual size takes. */
  private static final int MOST_KEPT = 4 << 20;

  byte[] data = new byte[0];
  int size;

  /** Empties it, and gives back the room that a huge value has taken. */
  void clear() {
    size = 0;
    data = data.length > MOST_KEPT ? new byte[0] : data;
  }

  /** Makes room for so many more bytes, and 8 to spare: putting a number always writes 8. */
  void reserve(long more) {
    int needed = Math.toIntExact(size + more + Long.BYTES);
    if (needed > data.length) {
      data = Arrays.copyOf(data, Math.max(needed, data.length + data.length / 2));
    }
  }

  /** Adds a number's lowest bytes. */
  void put(long value, int bytes) {
    LONGS.set(data, size, value);
    size += bytes;
  }

  void put(byte[] source, int start, int length) {
    System.arraycopy(source, start, data, size, length);
    size += length;
  }

  void putVarint(int value) {
    int rest = value;
    for (; rest >>> 7 != 0; rest >>>= 7) {
      data[size++] = (byte) (rest | 0x80);
    }
    data[size++] = (byte) rest;
  }

  /** Valid until the next change. */
  BytesInput view() {
    return BytesInput.from(data, 0, size);
  }
}
