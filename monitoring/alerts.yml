# Prometheus's rules for Calve's --metricsPort. The times suit the default intervals: see docs/monitoring.md.
groups:
  - name: calve
    rules:
      - alert: CalveJobGone
        expr: max by (pipeline) (max_over_time(calve_commits_total[6h])) unless on (pipeline) calve_commits_total
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.pipeline }} has stopped. Its last output says why; start it again."

      # With "unless", a pipeline that has never committed is stalled too.
      - alert: CalveCommitsStalled
        expr: calve_source_lag_records > 0 unless time() - calve_last_commit_timestamp_seconds < 900
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.pipeline }} has records waiting, and no commit for 15 minutes. Look at its log, and for an open Kafka transaction."

      - alert: CalveCommitStuck
        expr: calve_commit_running_seconds > 300
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.pipeline }} has tried one commit for 5 minutes, and gives up after an hour. Check the catalog and the store."

      - alert: CalveMissingInterval
        expr: increase(calve_missed_intervals_total[15m]) * 2 > increase(calve_commits_total[15m])
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Most commits of {{ $labels.pipeline }} miss their interval. Its log has their times. Raise --commitInterval, or check the catalog and the store."

      - alert: CalveSourceSilent
        expr: time() - calve_source_lag_timestamp_seconds > 300
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pipeline }} has not heard from its source for 5 minutes, so its lag is out of date. Check the brokers."

      - alert: CalveFallingBehind
        expr: calve_source_lag_records > calve_source_lag_records offset 30m and min_over_time(calve_source_lag_records[30m]) > 100000
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pipeline }} is far behind its source, and further than 30 minutes ago. Give it more cores."

      - alert: CalveRestarting
        expr: increase(calve_restarts_total[30m]) > 2.5
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pipeline }} keeps failing and starting again. Its log has each cause."

      - alert: CalveRejecting
        expr: |
          sum by (pipeline) (increase(calve_rejects_total[15m])) > 0
          unless
          sum by (pipeline) (increase(calve_rejects_total[15m])) * 100 <= sum by (pipeline) (increase(calve_records_total[15m]))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pipeline }} rejects over 1% of its records. The rejects table has each cause; fix it and run 'calve replay'."

      - alert: CalveCompletenessBehind
        expr: time() - calve_complete_until_timestamp_seconds > 3600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The table of {{ $labels.pipeline }} is not complete for the last hour. Look for a stream or another pipeline that is behind."

      - alert: CalveMaintenanceFailing
        expr: increase(calve_maintenance_failures_total[3h]) > 2.5
        labels: {severity: warning}
        annotations:
          summary: "The maintenance of {{ $labels.pipeline }} keeps failing. Its log has each cause."

      - alert: CalveSmallFiles
        expr: calve_worst_partition_small_files > 100
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Compaction of {{ $labels.table }} does not keep up. Raise --maintenanceCpu or --commitInterval, or run 'calve maintain'."
