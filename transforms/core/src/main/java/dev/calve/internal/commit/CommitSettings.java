package dev.calve.internal.commit;

import dev.calve.DeleteMode;
import dev.calve.OnDataLoss;
import java.io.Serializable;
import java.time.Duration;
import java.util.Map;

/** What the committer needs beside the tables' names. */
public record CommitSettings(
    Duration heartbeatInterval,
    Duration maxPendingAge,
    String jobName,
    Map<String, String> snapshotProperties,
    double maxRejectRate,
    OnDataLoss onTableLoss,
    DeleteMode deleteMode)
    implements Serializable {}
