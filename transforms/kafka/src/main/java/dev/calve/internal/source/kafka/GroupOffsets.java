package dev.calve.internal.source.kafka;

import dev.calve.internal.ledger.Origin;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.ledger.PositionListener;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Copies committed positions to a consumer group, where tools that watch lag look for them. */
final class GroupOffsets implements PositionListener {
  private static final long serialVersionUID = 1L;

  private final Clients clients;
  private final Topics topics;
  private final String group;
  private transient @Nullable Admin admin;

  GroupOffsets(Clients clients, Topics topics, String group) {
    this.clients = clients;
    this.topics = topics;
    this.group = group;
  }

  @Override
  public void publish(Map<String, Position> committed) {
    if (admin == null) {
      admin = clients.admin();
    }
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    StoredTopics stored = new StoredTopics(committed, Origin.BEGINNING);
    for (KafkaPartition partition : topics.partitions(admin)) {
      PartitionPosition at =
          PartitionPosition.parse(
              committed.getOrDefault(stored.streamOf(partition), Position.START));
      if (at != null) {
        offsets.put(partition.key(), new OffsetAndMetadata(at.offset()));
      }
    }
    if (!offsets.isEmpty()) {
      Clients.answer(admin.alterConsumerGroupOffsets(group, offsets).all());
    }
  }

  @Override
  public void close() {
    if (admin != null) {
      admin.close(Duration.ZERO);
      admin = null;
    }
  }
}
