package dev.calve.internal.maintain;

import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.util.PropertyUtil;

/** What maintenance has done in one process. Thread-safe. */
public final class MaintenanceTotals {
  /** What is counted. */
  public enum Count {
    FILES_TRIMMED,
    FILES_COMPACTED,
    FILES_WRITTEN,
    REWRITTEN_BYTES,
    MANIFESTS_MERGED,
    SNAPSHOTS_EXPIRED,
    FILES_DELETED,
    FAILURES;

    public String metric() {
      return "maintenance_" + name().toLowerCase(Locale.ROOT);
    }
  }

  private final Map<Count, Long> counts = new ConcurrentHashMap<>();
  private final Map<String, TableHealth> health = new ConcurrentHashMap<>();

  public long of(Count count) {
    return counts.getOrDefault(count, 0L);
  }

  /** Each table's health when its compactions were last planned. */
  public Map<String, TableHealth> health() {
    return Map.copyOf(health);
  }

  void add(Count count, long amount) {
    counts.merge(count, amount, Long::sum);
  }

  /** Adds a number in a snapshot's summary. */
  void add(Count count, Map<String, String> summary, String key) {
    add(count, PropertyUtil.propertyAsLong(summary, key, 0));
  }

  void recordHealth(String table, TableHealth now) {
    health.put(table, now);
  }
}
