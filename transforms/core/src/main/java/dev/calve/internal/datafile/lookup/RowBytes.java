package dev.calve.internal.datafile.lookup;

import dev.calve.internal.column.BytesColumn;
import dev.calve.internal.column.Column;
import dev.calve.internal.column.ListColumn;
import dev.calve.internal.column.LongColumn;
import dev.calve.internal.column.StructColumn;
import java.nio.ByteBuffer;

/** One value of a column as bytes, and back. They are never stored beyond the process. */
final class RowBytes {
  private RowBytes() {}

  /**
   * The buffer needs room for {@link Column#bytes(int, int)}, which counts as much as this writes.
   */
  static void write(Column from, int row, ByteBuffer to) {
    to.put((byte) (from.isNull(row) ? 0 : 1));
    if (from.isNull(row)) {
      return;
    }
    if (from instanceof LongColumn longs) {
      to.putLong(longs.get(row));
    } else if (from instanceof BytesColumn bytes) {
      to.putInt(bytes.length(row)).put(bytes.data(), bytes.start(row), bytes.length(row));
    } else if (from instanceof ListColumn list) {
      to.putInt(list.end(row) - list.start(row));
      for (int i = list.start(row); i < list.end(row); i++) {
        write(list.elements(), i, to);
      }
    } else {
      StructColumn struct = (StructColumn) from;
      for (int i = 0; i < struct.width(); i++) {
        write(struct.field(i), row, to);
      }
    }
  }

  /** Adds the value that is next in a buffer. */
  @SuppressWarnings("ByteBufferBackingArray") // HashedRows allocates it.
  static void read(ByteBuffer from, Column to) {
    if (from.get() == 0) {
      to.addNull();
    } else if (to instanceof LongColumn longs) {
      longs.add(from.getLong());
    } else if (to instanceof BytesColumn bytes) {
      int end = from.getInt() + from.position();
      bytes.add(from.array(), from.position(), end);
      from.position(end);
    } else if (to instanceof ListColumn list) {
      for (int left = from.getInt(); left > 0; left--) {
        read(from, list.elements());
      }
      list.endList();
    } else {
      StructColumn struct = (StructColumn) to;
      for (int i = 0; i < struct.width(); i++) {
        read(from, struct.field(i));
      }
      struct.endRow();
    }
  }
}
