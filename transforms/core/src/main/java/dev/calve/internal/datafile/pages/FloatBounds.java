package dev.calve.internal.datafile.pages;

import dev.calve.internal.column.LongColumn;
import org.apache.iceberg.FieldMetrics;
import org.apache.parquet.column.statistics.Statistics;

/**
 * The bounds and NaN count of a file's float or double column, as Iceberg wants them. Parquet
 * counts no NaNs, and a NaN spoils its bounds.
 */
final class FloatBounds {
  private final boolean isFloat;
  private long nans;
  private double least = Double.POSITIVE_INFINITY;
  private double most = Double.NEGATIVE_INFINITY;

  FloatBounds(boolean isFloat) {
    this.isFloat = isFloat;
  }

  /** Takes the bits of some doubles, and updates their page's statistics too. */
  void add(long[] bits, int count, Statistics<?> page) {
    double low = Double.POSITIVE_INFINITY;
    double high = Double.NEGATIVE_INFINITY;
    int newNans = 0;
    for (int i = 0; i < count; i++) {
      double value = Double.longBitsToDouble(bits[i]);
      if (value > low && value < high) {
        // Most values are. Math.min and Math.max, which order the two zeros, are much slower.
        continue;
      }
      if (Double.isNaN(value)) {
        newNans++;
      } else {
        low = Math.min(low, value);
        high = Math.max(high, value);
      }
    }
    if (newNans < count) {
      update(page, low);
      update(page, high);
    }
    if (newNans > 0) {
      update(page, Double.NaN);
    }
    nans += newNans;
    least = Math.min(least, low);
    most = Math.max(most, high);
  }

  /** Takes values that are in no new page, and returns how many are not null. */
  int add(LongColumn values) {
    int count = 0;
    for (int row = 0; row < values.size(); row++) {
      double value = values.getDouble(row);
      count += values.isNull(row) ? 0 : 1;
      if (Double.isNaN(value)) {
        nans++;
      } else if (!values.isNull(row) && !(value > least && value < most)) {
        least = Math.min(least, value);
        most = Math.max(most, value);
      }
    }
    return count;
  }

  /** {@code values} counts the nulls too. */
  FieldMetrics<?> metrics(int fieldId, long values, long nulls) {
    if (values == nulls + nans) {
      return new FieldMetrics<>(fieldId, values, nulls, nans);
    }
    return isFloat
        ? new FieldMetrics<>(fieldId, values, nulls, nans, (float) least, (float) most)
        : new FieldMetrics<>(fieldId, values, nulls, nans, least, most);
  }

  private void update(Statistics<?> page, double value) {
    if (isFloat) {
      page.updateStats((float) value);
    } else {
      page.updateStats(value);
    }
  }
}
