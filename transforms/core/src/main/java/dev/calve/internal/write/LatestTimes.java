package dev.calve.internal.write;

import dev.calve.internal.batch.ColumnBatch;
import dev.calve.internal.batch.Span;
import dev.calve.internal.batch.TableRows;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.EventTime;
import dev.calve.internal.ledger.Completeness;
import dev.calve.internal.ledger.Latest;
import dev.calve.internal.ledger.StreamKind;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Notes the newest event time that one bundle has of each stream. */
final class LatestTimes {
  private static final Logger LOG = LoggerFactory.getLogger(LatestTimes.class);
  private static final Set<String> WARNED = ConcurrentHashMap.newKeySet();

  private final EventTime eventTime;
  private final Map<String, Latest> streams = new HashMap<>();

  LatestTimes(EventTime eventTime) {
    this.eventTime = eventTime;
  }

  void add(ColumnBatch batch, long now) {
    TableRows rows = batch.rows();
    if (rows == null && batch.rejects().isEmpty()) {
      return;
    }
    Span span = batch.span();
    streams.merge(
        Latest.key(span == null ? StreamKind.EPOCH.stream("") : span.stream()),
        new Latest(rows == null ? null : newest(rows, now), now),
        Latest::merge);
  }

  Map<String, Latest> byStream() {
    return streams;
  }

  private @Nullable Long newest(TableRows rows, long now) {
    try {
      // A time in the future is passed over. Taken for the present, it would end a backfill at
      // once.
      Long newest =
          TimeColumn.find(rows.table(), rows.schema(), eventTime.column())
              .newest(rows.values(), now + eventTime.allowedLateness().toMillis());
      return newest == null ? null : Math.min(newest, now);
    } catch (BadOptionException e) {
      if (rows.values().size() > 0 && WARNED.add(rows.uuid())) {
        LOG.warn("{} Until then its rows do not move {}.", e.getMessage(), Completeness.KEY);
      }
      return null;
    }
  }
}
