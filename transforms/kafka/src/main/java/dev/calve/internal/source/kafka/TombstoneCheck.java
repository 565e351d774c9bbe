package dev.calve.internal.source.kafka;

import dev.calve.internal.config.RefusedException;
import dev.calve.internal.source.DataLoss;
import dev.calve.option.OnDataLoss;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Notices when a compacted partition may have dropped a tombstone that a table with a key lacks.
 *
 * <p>Kafka keeps a tombstone for at least {@code delete.retention.ms}. Any unread tombstone that
 * matters was written after the reader last caught up, or after it first began. Once that is longer
 * ago than the retention, any unread offset that is gone may have been one.
 */
final class TombstoneCheck {
  private static final Duration DEFAULT_RETENTION = Duration.ofDays(1);

  /** A first load's grace period, so that a topic with a tiny retention can be loaded at all. */
  private static final Duration FIRST_LOAD = Duration.ofMinutes(1);

  private static final long STEPS_PER_RETENTION = 24;
  private static final long LONGEST_STEP_SECONDS = 3_600;

  private record End(long offset, long asOf) {}

  private final KafkaPartition partition;
  private final Duration retention;
  private final OnDataLoss onDataLoss;
  private final LogScan scan;
  private final long trustedUntil;

  /** In epoch milliseconds; zero until it is known. */
  private long caughtUpAt;

  private @Nullable End awaited;

  /** {@code from} is null if nothing of the partition has been read. */
  TombstoneCheck(
      KafkaPartition partition,
      Duration retention,
      OnDataLoss onDataLoss,
      LogScan scan,
      @Nullable PartitionPosition from) {
    this.partition = partition;
    this.retention = retention;
    this.onDataLoss = onDataLoss;
    this.scan = scan;
    long now = System.currentTimeMillis();
    this.caughtUpAt = from == null ? now : from.caughtUpAt() * 1000;
    this.trustedUntil = from == null ? now + FIRST_LOAD.toMillis() : 0;
  }

  /** How long a topic keeps tombstones, or nothing if it is not compacted. */
  static Optional<Duration> retention(Admin admin, String topic) {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    Config config;
    try {
      config = Clients.answer(admin.describeConfigs(List.of(resource)).all()).get(resource);
    } catch (TimeoutException e) {
      throw e;
    } catch (RefusedException | ApiException mayNotAsk) {
      // A topic that is not compacted has no gaps, so this guess cannot harm it.
      return Optional.of(DEFAULT_RETENTION);
    }
    boolean isCompacted =
        setting(config, TopicConfig.CLEANUP_POLICY_CONFIG)
            .map(policy -> policy.contains(TopicConfig.CLEANUP_POLICY_COMPACT))
            .orElse(true);
    return Optional.of(
            setting(config, TopicConfig.DELETE_RETENTION_MS_CONFIG)
                .map(millis -> Duration.ofMillis(Long.parseLong(millis)))
                .orElse(DEFAULT_RETENTION))
        .filter(any -> isCompacted);
  }

  /** For a position that has no time of its own, as the table had no key when it was stored. */
  void assumeCaughtUpAt(long millis) {
    caughtUpAt = caughtUpAt > 0 ? caughtUpAt : millis;
  }

  /** Notes where the partition ended at some time. */
  void sawEnd(long offset, long asOf) {
    awaited = awaited != null ? awaited : new End(offset, asOf);
  }

  /**
   * The time to store with this offset, in epoch seconds. It moves in steps, so that a quiet
   * partition seldom needs a commit, and two jobs mostly agree on it.
   */
  long reach(long offset) {
    if (awaited != null && offset >= awaited.offset()) {
      caughtUpAt = Math.max(caughtUpAt, awaited.asOf());
      awaited = null;
    }
    long step =
        Math.max(1, Math.min(LONGEST_STEP_SECONDS, retention.toSeconds() / STEPS_PER_RETENTION));
    return caughtUpAt / 1000 / step * step;
  }

  boolean mayHaveExpired() {
    long now = System.currentTimeMillis();
    return now > trustedUntil && now - caughtUpAt > retention.toMillis();
  }

  /**
   * Reports a possible loss in the offsets that the consumer has skipped, up to but not including
   * {@code to}.
   */
  void checkGap(long from, long to) {
    if (from >= to || !mayHaveExpired() || scan.hasAll(partition, from, to)) {
      return;
    }
    String loss =
        ("offsets %d to %d in %s: compaction has removed them, and the job last caught up at %s,"
                + " longer ago than the topic's delete.retention.ms of %d. Tombstones may be gone,"
                + " so the table may keep rows that were deleted")
            .formatted(
                from, to - 1, partition, Instant.ofEpochMilli(caughtUpAt), retention.toMillis());
    DataLoss.refuseOrWarn(
        onDataLoss,
        "Cannot read "
            + loss
            + ". Load the topic into a new --table, or to go on all the same use"
            + " --onDataLoss=skip.",
        "Skipping " + loss + ".");
    caughtUpAt = System.currentTimeMillis();
  }

  private static Optional<String> setting(@Nullable Config config, String name) {
    return Optional.ofNullable(config).map(all -> all.get(name)).map(ConfigEntry::value);
  }
}
