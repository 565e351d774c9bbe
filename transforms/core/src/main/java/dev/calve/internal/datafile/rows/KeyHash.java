package dev.calve.internal.datafile.rows;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * SipHash-2-4 with 128 bits, which stands for a key in the index. Without its secret nobody can
 * make two keys collide, and by chance that takes some 10^19 of them.
 */
public record KeyHash(long secretLow, long secretHigh) {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** Puts the hash of some bytes into two places of an array. */
  public void of(byte[] data, int start, int end, long[] into, int at) {
    long a = secretLow ^ 0x736f6d6570736575L;
    long b = secretHigh ^ 0x646f72616e646f6dL ^ 0xee;
    long c = secretLow ^ 0x6c7967656e657261L;
    long d = secretHigh ^ 0x7465646279746573L;
    int words = (end - start) / Long.BYTES + 1;
    // Each word takes a step of two rounds. Each half of the result then takes two steps.
    for (int step = -words; step < 4; step++) {
      long word = 0;
      if (step < 0) {
        word = word(data, start + (step + words) * Long.BYTES, end, end - start);
        d ^= word;
      } else if (step == 0) {
        c ^= 0xee;
      } else if (step == 2) {
        into[at] = a ^ b ^ c ^ d;
        b ^= 0xdd;
      }
      for (int round = 0; round < 2; round++) {
        a += b;
        c += d;
        b = Long.rotateLeft(b, 13) ^ a;
        d = Long.rotateLeft(d, 16) ^ c;
        a = Long.rotateLeft(a, 32) + d;
        c += b;
        b = Long.rotateLeft(b, 17) ^ c;
        d = Long.rotateLeft(d, 21) ^ a;
        c = Long.rotateLeft(c, 32);
      }
      a ^= word;
    }
    into[at + 1] = a ^ b ^ c ^ d;
  }

  /** The last word has the bytes that are left, and the length. */
  private static long word(byte[] data, int at, int end, int length) {
    if (at + Long.BYTES <= end) {
      return (long) LONGS.get(data, at);
    }
    long word = (long) length << 56;
    if (at + Long.BYTES <= data.length) {
      return word | ((long) LONGS.get(data, at) & ((1L << (Byte.SIZE * (end - at))) - 1));
    }
    for (int i = at; i < end; i++) {
      word |= (data[i] & 0xFFL) << (Byte.SIZE * (i - at));
    }
    return word;
  }
}
