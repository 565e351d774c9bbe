package dev.calve.internal.maintain;

import dev.calve.internal.table.Summaries;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.util.PropertyUtil;

/**
 * The summary entries in which other streaming sinks note their last commit. After a restart they
 * look for them from the current snapshot back, and commit again what they do not find. So history
 * is never cut between the two: a marker is first copied into a new, empty snapshot.
 */
final class SinkMarkers {
  /** When the sink itself made the commit, in epoch milliseconds. */
  private static final String COMMITTED_AT = "calve.marker-time";

  /** Each start of a Flink job is a new sink, and the old ones never say that they are gone. */
  private static final int MOST_SINKS = 20;

  private static final String CONNECT_PREFIX = "kafka.connect.offsets.";

  /** Flink's and Spark's keys for their progress, each with the keys that identify the sink. */
  private static final Map<String, List<String>> OWNERS =
      Map.of(
          "flink.max-committed-checkpoint-id", List.of("flink.job-id", "flink.operator-id"),
          "spark.sql.streaming.epochId", List.of("spark.sql.streaming.queryId"));

  /**
   * One sink's last marker.
   *
   * @param depth how many snapshots are newer than the one that has it
   * @param entries the summary of a copy
   */
  record Marker(int depth, long committedAt, Map<String, String> entries) {}

  private SinkMarkers() {}

  /**
   * Takes the snapshots down to the oldest marker out of {@code expired}, and returns the markers
   * that the expiry would have cut off.
   */
  static List<Marker> spare(
      List<Snapshot> history, Set<Snapshot> expired, MaintenanceSettings settings) {
    int cut = (int) history.stream().takeWhile(snapshot -> !expired.contains(snapshot)).count();
    List<Marker> markers =
        in(history, settings).stream().filter(marker -> marker.depth >= cut).toList();
    markers.forEach(marker -> history.subList(cut, marker.depth + 1).forEach(expired::remove));
    return markers;
  }

  /** The markers of the sinks that committed last. {@code history} is newest first. */
  static List<Marker> in(List<Snapshot> history, MaintenanceSettings settings) {
    Map<List<String>, Marker> bySink = new HashMap<>();
    for (int depth = 0; depth < history.size(); depth++) {
      Snapshot snapshot = history.get(depth);
      Map<String, String> summary = Summaries.of(snapshot);
      for (Map.Entry<String, String> entry : summary.entrySet()) {
        if (!OWNERS.containsKey(entry.getKey()) && !entry.getKey().startsWith(CONNECT_PREFIX)) {
          continue;
        }
        long at = PropertyUtil.propertyAsLong(summary, COMMITTED_AT, snapshot.timestampMillis());
        Map<String, String> entries =
            new HashMap<>(
                Map.of(entry.getKey(), entry.getValue(), COMMITTED_AT, Long.toString(at)));
        List<String> sink = new ArrayList<>(List.of(entry.getKey()));
        for (String key : OWNERS.getOrDefault(entry.getKey(), List.of())) {
          String owner = summary.get(key);
          if (owner != null) {
            entries.put(key, owner);
            sink.add(owner);
          }
        }
        bySink.putIfAbsent(sink, new Marker(depth, at, entries));
      }
    }
    return bySink.values().stream()
        .sorted(Comparator.comparingLong(Marker::committedAt).reversed())
        // Copies must leave room under the cap, or they would push each other out for ever.
        .limit(Math.min(MOST_SINKS, Math.max(1, settings.maxSnapshots() / 2)))
        .toList();
  }
}
