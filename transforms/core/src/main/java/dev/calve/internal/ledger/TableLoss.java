package dev.calve.internal.ledger;

import dev.calve.internal.config.RefusedException;
import dev.calve.option.OnDataLoss;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What happens when a table has lost rows that will not be read again. */
public final class TableLoss {
  private static final Logger LOG = LoggerFactory.getLogger(TableLoss.class);

  public static final String DROPPED_IN_FLIGHT =
      "it was dropped or renamed, and rows may have been on their way there";

  private TableLoss() {}

  /** {@code what} completes a sentence about the table, and {@code remedy} is a whole one. */
  public static void report(OnDataLoss action, String table, String what, String remedy) {
    if (action == OnDataLoss.FAIL) {
      throw new RefusedException(
          "Cannot go on writing to %s: %s. %s To go on without those rows, use --onTableLoss=skip."
              .formatted(table, what, remedy));
    }
    LOG.warn("Going on with {} although {}.", table, what);
  }
}
