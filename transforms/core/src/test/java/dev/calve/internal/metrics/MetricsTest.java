package dev.calve.internal.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.internal.table.CatalogSpec;
import dev.calve.internal.table.Destination;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MetricsTest {
  private static final Destination DESTINATION =
      Destination.of(new CatalogSpec("unused", Map.of(), Map.of()), "db.t", "db.t_rejects", "p");

  /** Users' alerts depend on these names. A line may be added, and none may change. */
  @Test
  void namesArePinned() {
    assertThat(
            Stream.of(Metric.values())
                .map(
                    metric ->
                        metric.prometheusName()
                            + metric.labels()
                            + " "
                            + metric.beamName()
                            + " "
                            + metric.kind()))
        .containsExactly(
            "calve_records_total[] records COUNTER",
            "calve_rows_total[table] rows COUNTER",
            "calve_rejects_total[reason] rejects COUNTER",
            "calve_commits_total[] commits COUNTER",
            "calve_commit_seconds_total[] commit_millis COUNTER",
            "calve_commit_failures_total[] commit_failures COUNTER",
            "calve_missed_intervals_total[] missed_intervals COUNTER",
            "calve_commit_running_seconds[] commit_running_millis GAUGE",
            "calve_restarts_total[] restarts COUNTER",
            "calve_last_commit_timestamp_seconds[] last_commit_timestamp_millis GAUGE",
            "calve_complete_until_timestamp_seconds[] complete_until_timestamp_millis GAUGE",
            "calve_source_lag_records[] source_lag_records GAUGE",
            "calve_source_lag_timestamp_seconds[] source_lag_timestamp_millis GAUGE",
            "calve_data_files[table] data_files GAUGE",
            "calve_delete_files[table] delete_files GAUGE",
            "calve_snapshots[table] snapshots GAUGE",
            "calve_manifests[table] manifests GAUGE",
            "calve_small_files[table] small_files GAUGE",
            "calve_worst_partition_small_files[table] worst_partition_small_files GAUGE",
            "calve_data_files_by_size[table, up_to] data_files_by_size GAUGE",
            "calve_maintenance_rewritten_bytes_total[] maintenance_rewritten_bytes COUNTER",
            "calve_maintenance_failures_total[] maintenance_failures COUNTER");
  }

  @Test
  void manualHasEachMetric() throws IOException {
    assertThat(Files.readString(Path.of("../../docs/monitoring.md")))
        .contains(
            Stream.of(Metric.values())
                .map(metric -> "| `" + metric.prometheusName() + "` |")
                .toList());
  }

  @Test
  void labelsInBeamsNamesArePercentEncoded() {
    assertThat(BeamMetrics.name(Metric.ROWS.of(3, "db.\"a\\b\n\u00e9 c")))
        .isEqualTo("rows.db.%22a%5Cb%0A%C3%A9%20c");
  }

  @Test
  void countersAddUpGaugesAreReplacedAndAnEndedStepsCountsStay() {
    try (LocalMetrics metrics = LocalMetrics.open(DESTINATION)) {
      assertThat(metrics.read())
          .contains(
              Metric.ROWS.of(0, "db.t"), Metric.REJECTS.of(0, "malformed"), Metric.RESTARTS.of(0))
          .extracting(Sample::metric)
          .doesNotContain(Metric.SOURCE_LAG_RECORDS, Metric.LAST_COMMIT_TIMESTAMP_MILLIS);

      Runnable end = metrics.watch(() -> List.of(Metric.MAINTENANCE_FAILURES.of(1)));
      for (int value : List.of(5, 2)) {
        metrics.post(Metric.ROWS.of(value, "db.t"));
        metrics.post(Metric.SNAPSHOTS.of(value, "db.t"));
      }
      assertThat(metrics.read())
          .contains(
              Metric.ROWS.of(7, "db.t"),
              Metric.SNAPSHOTS.of(2, "db.t"),
              Metric.MAINTENANCE_FAILURES.of(1));
      end.run();
      assertThat(metrics.read()).contains(Metric.MAINTENANCE_FAILURES.of(2));
    }
    assertThat(LocalMetrics.of(DESTINATION)).isEmpty();
  }
}
