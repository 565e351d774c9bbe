package dev.calve.internal.source.cdc.mysql;

import dev.calve.internal.ledger.LogPoint;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * One event of the binlog.
 *
 * @param body in little-endian order, without the header and the checksum
 * @param end where it ends, or the compressed transaction that it is in
 */
record BinlogEvent(int type, long seconds, ByteBuffer body, LogPoint end) {
  static final int HEADER_BYTES = 19;

  static final int QUERY = 2;
  static final int ROTATE = 4;
  static final int FORMAT_DESCRIPTION = 15;
  static final int XID = 16;
  static final int LOAD_QUERY = 18;
  static final int TABLE_MAP = 19;
  static final int WRITE_ROWS_V1 = 23;
  static final int UPDATE_ROWS_V1 = 24;
  static final int DELETE_ROWS_V1 = 25;
  static final int INCIDENT = 26;
  static final int HEARTBEAT = 27;
  static final int WRITE_ROWS = 30;
  static final int UPDATE_ROWS = 31;
  static final int DELETE_ROWS = 32;
  static final int GTID = 33;
  static final int ANONYMOUS_GTID = 34;
  static final int XA_PREPARE = 38;
  static final int PARTIAL_UPDATE_ROWS = 39;
  static final int TRANSACTION_PAYLOAD = 40;
  static final int HEARTBEAT_V2 = 41;
  static final int TAGGED_GTID = 42;

  /** A view of the body that can be read without moving others. */
  ByteBuffer read() {
    return body.slice().order(ByteOrder.LITTLE_ENDIAN);
  }

  static long unsigned(ByteBuffer from, int bytes) {
    long value = 0;
    for (int i = 0; i < bytes; i++) {
      value |= (from.get() & 0xFFL) << (Byte.SIZE * i);
    }
    return value;
  }

  static long bigEndian(ByteBuffer from, int bytes) {
    long value = 0;
    for (int i = 0; i < bytes; i++) {
      value = value << Byte.SIZE | (from.get() & 0xFF);
    }
    return value;
  }

  /** A number whose first byte gives it, or says how many more do. */
  static long packed(ByteBuffer from) {
    int first = from.get() & 0xFF;
    return first < 0xFC
        ? first
        : unsigned(from, first == 0xFC ? 2 : first == 0xFD ? 3 : Long.BYTES);
  }

  static byte[] bytes(ByteBuffer from, int count) {
    byte[] bytes = new byte[count];
    from.get(bytes);
    return bytes;
  }

  static void skip(ByteBuffer from, long count) {
    from.position(Math.toIntExact(from.position() + count));
  }
}
