package dev.calve.internal.source.kafka;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.source.RawRecords;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** One consumer, which feeds the readers of some partitions. It joins no group. */
final class Fetcher implements AutoCloseable {
  private static final Duration GATHER_TIME = Duration.ofMillis(50);
  private static final long GATHER_BYTES = 4L * RawRecords.FULL_BYTES;

  private final Clients clients;
  private final Map<TopicPartition, KafkaPartitionReader> readers = new HashMap<>();
  private final Set<TopicPartition> toSeek = new HashSet<>();
  private BoundedConsumer consumer;
  private ReconnectDetector reconnects;
  private long recordBytes = 1000;
  private long backlogBytes;

  Fetcher(Clients clients) {
    this.clients = clients;
    this.consumer = new BoundedConsumer(clients);
    this.reconnects = new ReconnectDetector(consumer.client);
  }

  Collection<KafkaPartitionReader> readers() {
    return readers.values();
  }

  @Nullable KafkaPartitionReader reader(TopicPartition key) {
    return readers.get(key);
  }

  void add(KafkaPartitionReader reader) {
    readers.put(reader.partition.key(), reader);
    toSeek.add(reader.partition.key());
  }

  void remove(TopicPartition key) {
    readers.remove(key);
    // This drops its fetched records, which must not be taken for a re-created topic's.
    assign();
  }

  /** Drops the records not yet handed on, and has each reader check its position again. */
  void restart() {
    // A new consumer, because the old one would ignore a leader whose epoch has gone back.
    consumer.close();
    consumer = new BoundedConsumer(clients);
    reconnects = new ReconnectDetector(consumer.client);
    readers.values().forEach(KafkaPartitionReader::restart);
    toSeek.addAll(readers.keySet());
  }

  /** Gives the readers what arrives in a short while. */
  void gather() {
    Set<TopicPartition> unfinished = assign();
    toSeek.stream().filter(unfinished::contains).forEach(this::seek);
    toSeek.clear();
    long deadline = System.nanoTime() + GATHER_TIME.toNanos();
    long bytes = 0;
    long count = 0;
    for (long left = GATHER_TIME.toNanos();
        left > 0 && bytes < GATHER_BYTES;
        left = deadline - System.nanoTime()) {
      ConsumerRecords<byte[], ByteBuffer> records = consumer.poll(Duration.ofNanos(left));
      count += records.count();
      for (TopicPartition key : records.partitions()) {
        bytes += requireNonNull(readers.get(key)).add(records.records(key));
      }
    }
    recordBytes = count == 0 ? recordBytes : Math.max(1, bytes / count);
    backlogBytes = 0;
    for (TopicPartition key : unfinished) {
      KafkaPartitionReader reader = requireNonNull(readers.get(key));
      long position = consumer.position(key);
      reader.cutAt(position);
      if (position >= 0 && !reader.isChecking()) {
        reconnects.watch();
      }
      backlogBytes +=
          reader.isAtEnd() ? 0 : recordBytes * consumer.client.currentLag(key).orElse(0);
    }
    if (reconnects.happened()) {
      restart();
    }
  }

  /** The readers that have met the end of their log before their own position. */
  List<KafkaPartitionReader> endingEarly() {
    return readers.values().stream()
        .filter(reader -> reader.isChecking() && !toSeek.contains(reader.partition.key()))
        .filter(reader -> consumer.client.currentLag(reader.partition.key()).orElse(1) <= 0)
        .toList();
  }

  long backlogBytes() {
    return backlogBytes;
  }

  @Override
  public void close() {
    consumer.close();
  }

  /** Unassigns finished partitions, since a paused one would keep its last fetch in memory. */
  private Set<TopicPartition> assign() {
    Set<TopicPartition> unfinished = new HashSet<>(readers.keySet());
    unfinished.removeIf(key -> requireNonNull(readers.get(key)).isAtEnd());
    if (!unfinished.equals(consumer.client.assignment())) {
      consumer.client.assign(unfinished);
    }
    return unfinished;
  }

  private void seek(TopicPartition key) {
    requireNonNull(readers.get(key))
        .start()
        .ifPresentOrElse(
            start -> consumer.client.seek(key, start),
            () -> consumer.client.seekToBeginning(List.of(key)));
  }
}
