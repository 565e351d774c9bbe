package dev.calve.internal.source.cdc;

import dev.calve.internal.ledger.LogPoint;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.ledger.mirror.RangePosition;
import dev.calve.internal.ledger.mirror.TableCopy;
import dev.calve.internal.ledger.mirror.TableLayout;
import dev.calve.internal.ledger.mirror.TableName;
import dev.calve.internal.source.Cursor;
import dev.calve.internal.source.MirrorTargets;
import dev.calve.internal.source.cdc.database.Database;
import dev.calve.internal.source.cdc.database.FoundTable;
import dev.calve.internal.source.cdc.database.Session;
import dev.calve.internal.source.cdc.database.TableBusyException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.EnumSet;
import java.util.List;

/** Reads a whole table into a comparison with its mirror. */
final class SourceScan {
  private SourceScan() {}

  /**
   * @throws TableBusyException if the table is locked, or no longer has the layout's definition
   */
  static void into(
      MirrorTargets.Comparison comparison, TableChoice choice, TableName name, TableLayout layout)
      throws IOException {
    FoundTable table =
        choice.find(name).orElseThrow(() -> new TableBusyException(name + " is gone."));
    // With no key too, as each row that is read twice or not at all has changed meanwhile.
    Database.Ranges ranges =
        choice.database().split(table, EnumSet.of(TableCopy.Order.PAGE, TableCopy.Order.KEY));
    TableCopy whole = new TableCopy("", LogPoint.NONE, ranges.order(), List.of(), 0, true, 0);
    RangeReader reader =
        new RangeReader(
            choice,
            name,
            new RowFormat(name, layout, choice.columns(), true, null),
            whole,
            0,
            Position.START);
    try (Session session = choice.database().session()) {
      while (!reader.isStopped()) {
        Cursor.Polled chunk = reader.poll(session);
        if (RangePosition.of(chunk.end()).wider() != null) {
          throw new TableBusyException(name + " has a number that needs another decimal.");
        } else if (Thread.currentThread().isInterrupted()) {
          throw new InterruptedIOException();
        }
        comparison.addSource(chunk.records());
      }
    }
  }
}
