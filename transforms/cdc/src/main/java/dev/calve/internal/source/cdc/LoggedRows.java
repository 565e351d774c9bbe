package dev.calve.internal.source.cdc;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.format.Change.Operation;
import dev.calve.internal.format.mirror.Cells;
import dev.calve.internal.source.cdc.database.Log;
import org.jspecify.annotations.Nullable;

/** Reads a change's old and new row from the log, in a definition's mirrored columns. */
final class LoggedRows {
  private final Cells oldCells = new Cells();
  private final Cells newCells = new Cells();

  /** Null unless the log has it. It may have only the key. */
  @Nullable Cells before;

  /** Null for a delete. */
  @Nullable Cells after;

  /** A large value that an update has kept is taken from the old row, if the log has it there. */
  void read(Log.Row row, Log.Located columns) {
    before = row.hasBefore() ? read(row, true, columns, oldCells) : null;
    after = row.operation() == Operation.DELETE ? null : read(row, false, columns, newCells);
    if (before != null && hasUnchanged()) {
      fillFrom(before, false);
    }
  }

  boolean hasUnchanged() {
    for (int i = 0; after != null && i < after.size(); i++) {
      if (after.isUnchanged(i)) {
        return true;
      }
    }
    return false;
  }

  /** Takes the unchanged values from another row. Its nulls count only if it {@code isWhole}. */
  void fillFrom(Cells other, boolean isWhole) {
    Cells row = requireNonNull(after);
    Cells filled = new Cells();
    for (int i = 0; i < row.size(); i++) {
      filled.add(row.isUnchanged(i) && (isWhole || other.hasValue(i)) ? other : row, i);
    }
    after = filled;
  }

  private static Cells read(Log.Row row, boolean isBefore, Log.Located columns, Cells to) {
    row.read(isBefore, columns, to.clear());
    return to;
  }
}
