package dev.calve.internal.commit;

import dev.calve.DeleteMode;
import dev.calve.OnDataLoss;
import dev.calve.internal.config.EventTime;
import java.io.Serializable;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the committer needs beside the tables' names. */
public record CommitSettings(
    Duration heartbeatInterval,
    Duration maxPendingAge,
    String jobName,
    Map<String, String> snapshotProperties,
    double maxRejectRate,
    OnDataLoss onTableLoss,
    DeleteMode deleteMode,
    @Nullable EventTime eventTime)
    implements Serializable {}
