package dev.calve.internal.kafka;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.Causes;
import dev.calve.internal.config.GaveUpException;
import dev.calve.internal.ledger.Mirror;
import dev.calve.internal.ledger.Origin;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.source.Connector;
import dev.calve.internal.source.Cursor;
import dev.calve.internal.source.Start;
import dev.calve.option.OnDataLoss;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Kafka topics as a source. A position is the next offset to read.
 *
 * @param ends the offset at which each stream ends; null to go on for ever
 * @param mirrorGroup the consumer group to copy committed positions to, if any
 */
public record KafkaConnector(
    Clients clients,
    Topics topics,
    Start start,
    @Nullable Map<String, Long> ends,
    OnDataLoss onDataLoss,
    @Nullable String mirrorGroup,
    List<String> metadataColumns)
    implements Connector {

  /** Refuses brokers that cannot be reached and topics that are not there. */
  public void check(boolean stopsAtEnd) {
    // Only a consumer checks a consumer's settings.
    clients.consumer().close();
    ask(
        admin -> {
          topics.check(admin, stopsAtEnd);
          return topics;
        });
  }

  @Override
  public boolean isBounded() {
    return ends != null;
  }

  @Override
  public KafkaConnector untilNow() {
    Map<String, Long> now = ends != null ? ends : ask(admin -> offsets(admin, OffsetSpec.latest()));
    return new KafkaConnector(
        clients, topics, start, now, onDataLoss, mirrorGroup, metadataColumns);
  }

  @Override
  public Origin resolveOrigin() {
    Long millis = start.millis();
    String group = start.group();
    if (millis == null && group == null) {
      return Origin.BEGINNING;
    }
    Map<String, Position> positions = new HashMap<>();
    ask(admin -> group != null ? ofGroup(admin, group) : atTime(admin, requireNonNull(millis)))
        .forEach((stream, offset) -> positions.put(stream, Position.of(offset)));
    return new Origin(positions);
  }

  @Override
  public boolean readsTopics() {
    return true;
  }

  @Override
  public boolean tellsExtent() {
    return true;
  }

  @Override
  public Schema metadata() {
    return KafkaMetadata.schema(metadataColumns);
  }

  @Override
  public Cursor open(Origin origin) {
    return new KafkaCursor(this, origin);
  }

  @Override
  public @Nullable Mirror mirror() {
    return mirrorGroup == null ? null : new GroupMirror(clients, topics, mirrorGroup);
  }

  private Map<String, Long> atTime(Admin admin, long millis) {
    // The ends come first, so that a record which arrives in between is not passed over.
    Map<String, Long> offsets = offsets(admin, OffsetSpec.latest());
    if (millis != Long.MAX_VALUE) {
      offsets.putAll(offsets(admin, OffsetSpec.forTimestamp(millis)));
    }
    return offsets;
  }

  private Map<String, Long> ofGroup(Admin admin, String group) {
    Map<TopicPartition, OffsetAndMetadata> committed =
        Clients.answer(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata());
    Map<String, Long> offsets = new HashMap<>();
    for (Partition partition : topics.partitions(admin)) {
      OffsetAndMetadata found = committed.get(partition.key());
      if (found != null) {
        offsets.put(partition.stream(), found.offset());
      }
    }
    if (offsets.isEmpty()) {
      throw new BadOptionException(
          "Cannot start from the consumer group '"
              + group
              + "': it has no offsets for these topics. Check its name, or choose another"
              + " --startFrom.");
    }
    return offsets;
  }

  private Map<String, Long> offsets(Admin admin, OffsetSpec spec) {
    List<Partition> partitions = topics.partitions(admin);
    ListOffsetsResult result =
        admin.listOffsets(
            partitions.stream().collect(Collectors.toMap(Partition::key, any -> spec)),
            new ListOffsetsOptions(org.apache.kafka.common.IsolationLevel.READ_COMMITTED));
    Map<String, Long> offsets = new HashMap<>();
    for (Partition partition : partitions) {
      long offset = Clients.answer(result.partitionResult(partition.key())).offset();
      if (offset >= 0) {
        offsets.put(partition.stream(), offset);
      }
    }
    return offsets;
  }

  private <T> T ask(Function<Admin, T> question) {
    Admin admin = clients.admin();
    try {
      return question.apply(admin);
    } catch (KafkaException e) {
      throw new GaveUpException(
          "Cannot reach "
              + clients
              + ": "
              + Causes.describe(e)
              + ". Check --bootstrapServers, and security.protocol in --kafkaProperties.",
          e);
    } finally {
      admin.close(Duration.ZERO);
    }
  }
}
