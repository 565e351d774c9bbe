package dev.calve.internal.sql.totals;

import dev.calve.internal.batch.KeyBytes;
import dev.calve.internal.column.Column;
import dev.calve.internal.column.LongColumn;
import dev.calve.internal.config.RefusedException;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import org.apache.datasketches.hll.HllSketch;
import org.apache.datasketches.hll.TgtHllType;
import org.apache.datasketches.hll.Union;
import org.apache.iceberg.types.Type;

/**
 * APPROX_COUNT_DISTINCT. Its state is a version, and a HyperLogLog sketch of DataSketches over the
 * values' {@link OrderedBytes}. No value can be taken out again.
 */
final class DistinctSketch implements Total {
  private static final int VERSION = 1;

  /** 16,384 registers give a standard error of 0.8%, and are stored in 8 KB. */
  private static final int LOG_REGISTERS = 14;

  private final Type type;
  private final Union sketch = new Union(LOG_REGISTERS);

  DistinctSketch(Type type) {
    this.type = type;
  }

  @Override
  public int add(Column values, int row, int sign, KeyBytes scratch) {
    scratch.clear();
    OrderedBytes.write(values, row, type, scratch);
    int before = sketch.getUpdatableSerializationBytes();
    sketch.update(scratch.copy());
    return sketch.getUpdatableSerializationBytes() - before;
  }

  @Override
  public void merge(ByteBuffer state, int version) {
    int ownVersion = state.get();
    if (ownVersion > VERSION) {
      throw new RefusedException(
          "Cannot read a sketch of format version %d: this Calve reads up to version %d. Upgrade Calve."
              .formatted(ownVersion, VERSION));
    }
    byte[] stored = Total.readBytes(state);
    try {
      sketch.update(HllSketch.heapify(stored));
    } catch (RuntimeException damaged) {
      // The library throws many kinds. Group reports this one as damage to the state.
      throw new BufferUnderflowException();
    }
  }

  @Override
  public void write(DataOutput out) throws IOException {
    byte[] stored = sketch.getResult(TgtHllType.HLL_4).toCompactByteArray();
    out.writeByte(VERSION);
    out.writeInt(stored.length);
    out.write(stored);
  }

  /** The library's default estimate depends on the order of the values, and this one does not. */
  @Override
  public void finish(Column to) {
    ((LongColumn) to).add(Math.round(sketch.getResult(TgtHllType.HLL_8).getCompositeEstimate()));
  }
}
