package dev.calve.internal.write;

import dev.calve.internal.batch.StructColumn;
import java.util.List;

/** Points at one row. It is moved from row to row, so that none needs an object. */
final class RowRef {
  StructColumn rows = StructColumn.of(List.of());
  int row;

  /** The bytes of the large values that have been written through this. */
  long largeBytes;
}
