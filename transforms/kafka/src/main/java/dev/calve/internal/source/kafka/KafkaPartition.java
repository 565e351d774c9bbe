package dev.calve.internal.source.kafka;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/** A Kafka partition as a stream. With the topic's id, a re-created topic is a new stream. */
record KafkaPartition(String topic, Uuid topicId, int number) {
  private static final Pattern STREAM = Pattern.compile("kafka:([^/]+)/([\\w-]{22})/(\\d+)");

  static Optional<KafkaPartition> parse(String stream) {
    Matcher parts = STREAM.matcher(stream);
    if (!parts.matches()) {
      return Optional.empty();
    }
    Uuid id = Uuid.fromString(parts.group(2));
    return Optional.of(new KafkaPartition(parts.group(1), id, Integer.parseInt(parts.group(3))));
  }

  String stream() {
    return "kafka:" + topic + "/" + topicId + "/" + number;
  }

  TopicPartition key() {
    return new TopicPartition(topic, number);
  }

  TopicId ofTopic() {
    return new TopicId(topic, topicId);
  }

  @Override
  public String toString() {
    return "partition " + number + " of the topic " + topic;
  }
}
