package dev.calve.internal.decode;

import dev.calve.internal.batch.TableRows;
import dev.calve.internal.column.StructColumn;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.EventTime;
import dev.calve.internal.ledger.Completeness;
import dev.calve.internal.schema.TimeColumn;
import dev.calve.internal.schema.query.Query;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the newest event time in a run: among its rows, or under a query among its records. */
final class EventTimes {
  private static final Logger LOG = LoggerFactory.getLogger(EventTimes.class);
  private static final Set<String> WARNED = ConcurrentHashMap.newKeySet();

  private EventTimes() {}

  /** In epoch milliseconds, like {@code now}. */
  static @Nullable Long newest(DecodeSettings settings, DecodedRun run, long now) {
    EventTime eventTime = settings.eventTime();
    DecodedRun.Read read = run.read();
    TableRows rows = run.rows();
    if (eventTime == null) {
      return null;
    } else if (read != null) {
      return newest(eventTime, Query.EVENTS, read.columns(), read.events(), now);
    } else if (rows == null || settings.queryOf(run.target()) != null) {
      return null;
    }
    try {
      return newest(eventTime, rows.table(), rows.schema(), rows.values(), now);
    } catch (BadOptionException e) {
      if (rows.values().size() > 0 && WARNED.add(rows.uuid())) {
        LOG.warn("{} Until then its rows do not move {}.", e.getMessage(), Completeness.KEY);
      }
      return null;
    }
  }

  // A time in the future is ignored. If it counted as now, a backfill would seem complete at once.
  private static @Nullable Long newest(
      EventTime eventTime, String table, Schema schema, StructColumn rows, long now) {
    Long newest =
        TimeColumn.find(table, schema, eventTime.column())
            .newest(rows, now + eventTime.allowedLateness().toMillis());
    return newest == null ? null : Math.min(newest, now);
  }
}
