package dev.calve.internal.commit;

import dev.calve.internal.ledger.Basis;
import dev.calve.internal.ledger.Bundle;
import dev.calve.internal.ledger.Completeness;
import dev.calve.internal.ledger.ReadersProgress;
import dev.calve.internal.table.Destination;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.SummaryKeys;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;

/** The entries of a snapshot's summary that say how far behind its source the table is. */
public final class Freshness {
  /** The records that the source had beyond the committed positions. */
  public static final String SOURCE_LAG = "calve.source-lag";

  /** From the opening of the oldest bundle's files to the commit. */
  public static final String COMMIT_DELAY = "calve.commit-delay-ms";

  /** The snapshots of other tables that its records were looked up in, each as {@code TABLE@ID}. */
  private static final String LOOKUPS = "calve.lookups";

  private Freshness() {}

  static Map<String, String> ofAnchor(
      Selection selection, ReadersProgress progress, @Nullable Long completeUntil, long now) {
    Map<String, String> summary = new HashMap<>();
    if (completeUntil != null) {
      summary.put(Completeness.KEY, Instant.ofEpochMilli(completeUntil).toString());
    }
    Set<String> lookups = Basis.lookupsOf(selection.bundles);
    if (!lookups.isEmpty()) {
      summary.put(LOOKUPS, String.join(",", lookups));
    }
    progress.lag(selection).ifPresent(lag -> summary.put(SOURCE_LAG, Long.toString(lag)));

    selection.bundles.stream()
        .filter(bundle -> !bundle.staged().isEmpty())
        .mapToLong(Bundle::writtenAt)
        .min()
        .ifPresent(oldest -> summary.put(COMMIT_DELAY, Long.toString(Math.max(0, now - oldest))));
    return summary;
  }

  /**
   * A mirror that gets nothing keeps its place, as one that is being copied stays behind the log.
   */
  static Map<String, String> sourcePosition(
      PinnedTable anchor, Selection selection, Destination destination) {
    return selection
        .shownUntil()
        .filter(
            any ->
                destination instanceof Destination.Many
                    || selection.incoming.containsKey(anchor.name()))
        .map(point -> Map.of(SummaryKeys.SOURCE_POSITION, point.toString()))
        .orElseGet(() -> SummaryKeys.unchanged(anchor.table()));
  }

  /**
   * For a routed table, from the anchor's snapshot that owes it its files, unless that has expired.
   */
  static Map<String, String> ofRouted(@Nullable Snapshot owing, long now) {
    Map<String, String> summary = new HashMap<>();
    if (owing != null) {
      summary.putAll(owing.summary());
      summary
          .keySet()
          .retainAll(
              Set.of(
                  Completeness.KEY,
                  SOURCE_LAG,
                  COMMIT_DELAY,
                  LOOKUPS,
                  SummaryKeys.SOURCE_POSITION));
      long since = Math.max(0, now - owing.timestampMillis());
      summary.computeIfPresent(
          COMMIT_DELAY, (key, delay) -> Long.toString(Long.parseLong(delay) + since));
    }
    return summary;
  }
}
