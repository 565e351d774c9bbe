package dev.calve.internal.pipeline;

import dev.calve.internal.catalog.Retry;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.Problems;
import dev.calve.internal.config.Units;
import dev.calve.internal.runner.Checkpointing;
import dev.calve.internal.runner.RunnerProfile;
import dev.calve.internal.source.Feed;
import dev.calve.internal.source.Subscriber;
import dev.calve.option.OnDataLoss;
import java.time.Duration;
import org.apache.beam.sdk.options.PipelineOptions;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Refuses a job that could lose the records that a {@link Feed} has already let go of. */
public final class FeedChecks {
  private static final Logger LOG = LoggerFactory.getLogger(FeedChecks.class);

  /**
   * How long a record must be able to wait: for an outage of the catalog, and then for a restart.
   */
  public static final Duration LEAST_WAIT = Retry.OUTAGE.multipliedBy(2);

  private FeedChecks() {}

  public static void check(Feed feed, PipelineOptions options, SinkSettings settings) {
    RunnerProfile profile = RunnerProfile.of(options);
    boolean isInProcess = profile.isInProcess(options);
    Problems problems = new Problems();
    if (profile instanceof Checkpointing runner) {
      runner.checkStateLasts(options, problems);
    } else if (isInProcess) {
      problems.add(
          ("Cannot read this source on %s: it acknowledges messages before they are committed, and"
                  + " then has them only in memory. Use Flink or Dataflow.")
              .formatted(profile.runner().getSimpleName()));
    }
    Duration maxPendingAge = settings.commit().maxPendingAge();
    if (maxPendingAge.compareTo(LEAST_WAIT) < 0) {
      problems.add(
          ("Cannot use --maxPendingAge=%s with this source: messages that wait longer for their"
                  + " commit cannot be read again. Give at least %s.")
              .formatted(Units.format(maxPendingAge), Units.format(LEAST_WAIT)));
    }
    Subscriber subscriber = Subscriber.of(settings.destination());
    feed.check(subscriber, settings.commitInterval(), problems);
    problems.throwIfAny();

    if (subscriber.hasCommitted()
        && profile instanceof Checkpointing runner
        && runner.restorePoint(options).isEmpty()) {
      // A cluster that recovers a job by itself builds it again, and names no checkpoint.
      reportLostState(subscriber, isInProcess ? feed.onDataLoss() : OnDataLoss.SKIP);
    }
    if (hasNoVersion(settings) && Launch.hasKeys(settings)) {
      LOG.warn(
          "This source keeps no order, so an older message can replace a newer one with its key."
              + " --versionColumn prevents that.");
    }
  }

  private static void reportLostState(Subscriber subscriber, OnDataLoss action) {
    if (action == OnDataLoss.FAIL) {
      throw new BadOptionException(
          ("Cannot go on writing to %s without the job's last checkpoint, which may hold messages"
                  + " that are acknowledged and not yet committed. Give the --stateDir of the last"
                  + " run, or in your own pipeline its --savepointPath. If that is gone, start once"
                  + " with --onDataLoss=skip.")
              .formatted(subscriber.table()));
    }
    LOG.warn(
        "No checkpoint is given for the job that has written to {}. Unless it was stopped cleanly,"
            + " the messages of its last commit interval may be lost.",
        subscriber.table());
  }

  private static boolean hasNoVersion(SinkSettings settings) {
    return settings.allRules().allMatch(rules -> rules.keys().versionColumn() == null);
  }
}
