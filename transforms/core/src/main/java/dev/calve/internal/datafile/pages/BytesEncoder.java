package dev.calve.internal.datafile.pages;

import dev.calve.internal.column.BytesColumn;
import dev.calve.internal.column.Column;
import java.util.BitSet;
import java.util.function.BiFunction;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.internal.column.columnindex.BinaryTruncator;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** Byte strings. Those of a fixed length have neither a length before them nor a dictionary. */
final class BytesEncoder extends ValueEncoder {
  /** Longer than any bound that Parquet puts into a footer. */
  private static final int LONGEST_BOUND = 8 << 10;

  private static final int LONG_VALUE = 64;

  private final BinaryTruncator truncator;
  private final int lengthBytes;
  private final boolean isSigned;

  /** The ids of the dictionary's entries that the page's bounds already cover. */
  private final BitSet seen = new BitSet();

  // The rows with the extremes among those being added, or -1.
  private int least;
  private int most;

  BytesEncoder(PrimitiveType type, int dictionaryLimit) {
    super(type.getPrimitiveTypeName() == PrimitiveTypeName.BINARY ? dictionaryLimit : 0);
    this.truncator = BinaryTruncator.getTruncator(type);
    this.lengthBytes = type.getPrimitiveTypeName() == PrimitiveTypeName.BINARY ? Integer.BYTES : 0;
    this.isSigned =
        type.getLogicalTypeAnnotation()
            instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
  }

  @Override
  int encode(Column column, int from, int to, Statistics<?> bounds, @Nullable BloomFilter filter) {
    BytesColumn values = (BytesColumn) column;
    least = -1;
    most = -1;
    int count =
        dictionary != null ? putIds(values, from, to, dictionary) : putPlain(values, from, to);
    if (least >= 0) {
      bounds.updateStats(shortened(binary(values, least), truncator::truncateMin));
      bounds.updateStats(shortened(binary(values, most), truncator::truncateMax));
    }
    for (int row = from; filter != null && row < to; row++) {
      if (!values.isNull(row)) {
        filter.insertHash(filter.hash(binary(values, row)));
      }
    }
    plainBytes += values.start(to) - values.start(from) + (long) count * lengthBytes;
    return count;
  }

  @Override
  Encoding endPage(PageBuffer page) {
    seen.clear();
    return super.endPage(page);
  }

  private int putIds(BytesColumn values, int from, int to, Dictionary known) {
    int before = ids.size;
    ids.reserve(to - from);
    for (int row = from; row < to; row++) {
      if (!values.isNull(row)) {
        // As with the path in a file of position deletes, comparing costs less than hashing.
        boolean repeats =
            values.length(row) >= LONG_VALUE
                && row > from
                && values.compare(row, values, row - 1) == 0;
        int id =
            repeats
                ? ids.values[ids.size - 1]
                : known.idOf(values.data(), values.start(row), values.end(row));
        ids.values[ids.size++] = id;
        if (!seen.get(id)) {
          seen.set(id);
          bound(values, row);
        }
      }
    }
    return ids.size - before;
  }

  private int putPlain(BytesColumn values, int from, int to) {
    int count = 0;
    plain.reserve(values.start(to) - values.start(from) + (long) (to - from) * lengthBytes);
    for (int row = from; row < to; row++) {
      if (!values.isNull(row)) {
        plain.put(values.length(row), lengthBytes);
        plain.put(values.data(), values.start(row), values.length(row));
        bound(values, row);
        count++;
      }
    }
    return count;
  }

  private void bound(BytesColumn values, int row) {
    if (least < 0) {
      least = row;
      most = row;
    } else if (compare(values, row, most) > 0) {
      most = row;
    } else if (compare(values, row, least) < 0) {
      least = row;
    }
  }

  private int compare(BytesColumn values, int one, int other) {
    int bySign =
        isSigned
            ? Byte.compare(values.data()[values.start(one)], values.data()[values.start(other)])
            : 0;
    return bySign != 0 ? bySign : values.compare(one, values, other);
  }

  /** Parquet keeps the bounds of each page and row group until the file ends, however long. */
  private Binary shortened(Binary bound, BiFunction<Binary, Integer, Binary> truncate) {
    return bound.length() <= LONGEST_BOUND || lengthBytes == 0
        ? bound
        : Binary.fromReusedByteArray(truncate.apply(bound, LONGEST_BOUND).getBytesUnsafe());
  }

  /** "Reused" makes Parquet copy what it keeps, instead of holding on to the batch. */
  private static Binary binary(BytesColumn values, int row) {
    return Binary.fromReusedByteArray(values.data(), values.start(row), values.length(row));
  }
}
