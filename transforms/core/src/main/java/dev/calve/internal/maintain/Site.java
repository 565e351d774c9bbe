package dev.calve.internal.maintain;

import dev.calve.internal.catalog.TableHandle;
import dev.calve.internal.config.Causes;
import dev.calve.internal.config.GaveUpException;
import dev.calve.internal.config.RefusedException;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.Catalog;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What all maintenance in one job and process shares.
 *
 * @param debtors tables whose metadata may name files that are owed to others
 */
record Site(
    Supplier<Catalog> catalog,
    MaintenanceSettings settings,
    List<String> debtors,
    Clock clock,
    Budget budget,
    Totals totals) {
  private static final Logger LOG = LoggerFactory.getLogger(Site.class);

  TableHandle handle(String table) {
    return new TableHandle(catalog, table);
  }

  /**
   * Runs it, and logs and counts a failure, which it returns. Ingestion must not suffer from one.
   */
  Optional<Throwable> attempt(String what, Runnable work) {
    try {
      work.run();
      return Optional.empty();
    } catch (RuntimeException | OutOfMemoryError | StackOverflowError | LinkageError e) {
      // Stopping interrupts whatever is under way.
      budget.checkStopped();
      totals.add(Totals.Count.FAILURES, 1);
      String cause =
          e instanceof RefusedException || e instanceof GaveUpException
              ? String.valueOf(e.getMessage())
              : "Cannot " + what + ": " + Causes.describe(e);
      LOG.warn("{}", cause);
      LOG.info("Its cause:", e);
      return Optional.of(e);
    }
  }
}
