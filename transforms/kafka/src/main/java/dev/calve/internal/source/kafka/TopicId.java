package dev.calve.internal.source.kafka;

import org.apache.kafka.common.Uuid;

/** A topic's name and id. Brokers before Kafka 2.8 give every topic the id zero. */
record TopicId(String name, Uuid id) {
  boolean lacksId() {
    return id.equals(Uuid.ZERO_UUID);
  }

  KafkaPartition partition(int number) {
    return new KafkaPartition(name, id, number);
  }
}
