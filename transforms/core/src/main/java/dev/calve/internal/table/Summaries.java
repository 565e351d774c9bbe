package dev.calve.internal.table;

import java.util.Map;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;

/**
 * Reads snapshots' summaries. An empty table has no snapshot, and one of version 1 may have no
 * summary.
 */
public final class Summaries {
  private Summaries() {}

  public static Map<String, String> of(@Nullable Snapshot snapshot) {
    return snapshot == null || snapshot.summary() == null ? Map.of() : snapshot.summary();
  }

  /** The number under a key, or 0. */
  public static long count(@Nullable Snapshot snapshot, String key) {
    return PropertyUtil.propertyAsLong(of(snapshot), key, 0);
  }
}
