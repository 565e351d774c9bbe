package dev.calve.internal.commit;

import dev.calve.internal.config.EventTime;
import dev.calve.internal.schema.query.Aggregation;
import dev.calve.option.DeleteMode;
import dev.calve.option.OnDataLoss;
import java.io.Serializable;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the committer needs beside the tables' names. {@code totals} has the query of each table of
 * totals.
 */
public record CommitSettings(
    Duration commitInterval,
    Duration heartbeatInterval,
    Duration maxPendingAge,
    String jobName,
    Map<String, String> snapshotProperties,
    double maxRejectRate,
    OnDataLoss onTableLoss,
    DeleteMode deleteMode,
    @Nullable EventTime eventTime,
    Map<String, Aggregation> totals)
    implements Serializable {
  public CommitSettings withoutEventTime() {
    return new CommitSettings(
        commitInterval,
        heartbeatInterval,
        maxPendingAge,
        jobName,
        snapshotProperties,
        maxRejectRate,
        onTableLoss,
        deleteMode,
        null,
        totals);
  }

  public CommitSettings withTotals(Map<String, Aggregation> planned) {
    return new CommitSettings(
        commitInterval,
        heartbeatInterval,
        maxPendingAge,
        jobName,
        snapshotProperties,
        maxRejectRate,
        onTableLoss,
        deleteMode,
        eventTime,
        planned);
  }
}
