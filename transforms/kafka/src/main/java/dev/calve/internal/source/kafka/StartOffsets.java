package dev.calve.internal.source.kafka;

import dev.calve.internal.source.Start;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;

/** Asks the brokers which offsets a time or a consumer group stands for. */
final class StartOffsets {
  private StartOffsets() {}

  /** A partition is left out if the group has no offset for it. */
  static Map<KafkaPartition, Long> of(Admin admin, List<KafkaPartition> partitions, Start start) {
    Long millis = start.millis();
    if (start.group() != null) {
      return ofGroup(admin, partitions, start.group());
    }
    if (millis == null) {
      return list(admin, partitions, OffsetSpec.earliest());
    }
    // The ends come first, so that a record which arrives in between is not passed over.
    Map<KafkaPartition, Long> offsets = list(admin, partitions, OffsetSpec.latest());
    if (millis != Long.MAX_VALUE) {
      offsets.putAll(list(admin, partitions, OffsetSpec.forTimestamp(millis)));
    }
    return offsets;
  }

  static Map<KafkaPartition, Long> list(
      Admin admin, List<KafkaPartition> partitions, OffsetSpec spec) {
    ListOffsetsResult result =
        admin.listOffsets(
            partitions.stream().collect(Collectors.toMap(KafkaPartition::key, any -> spec)),
            new ListOffsetsOptions(IsolationLevel.READ_COMMITTED));
    Map<KafkaPartition, Long> offsets = new HashMap<>();
    for (KafkaPartition partition : partitions) {
      long offset = Clients.answer(result.partitionResult(partition.key())).offset();
      if (offset >= 0) {
        offsets.put(partition, offset);
      }
    }
    return offsets;
  }

  private static Map<KafkaPartition, Long> ofGroup(
      Admin admin, List<KafkaPartition> partitions, String group) {
    Map<TopicPartition, OffsetAndMetadata> committed =
        Clients.answer(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata());
    Map<KafkaPartition, Long> offsets = new HashMap<>();
    for (KafkaPartition partition : partitions) {
      OffsetAndMetadata found = committed.get(partition.key());
      if (found != null) {
        offsets.put(partition, found.offset());
      }
    }
    return offsets;
  }
}
