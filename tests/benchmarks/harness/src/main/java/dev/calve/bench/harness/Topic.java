package dev.calve.bench.harness;

import dev.calve.sandbox.LocalKafka;
import java.time.Duration;
import java.time.Instant;
import java.util.BitSet;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** A topic of events, numbered from 0 and dealt evenly to its partitions. */
final class Topic implements AutoCloseable {
  static final int PARTITIONS = 4;
  static final Duration SPAN = Duration.ofHours(3);
  private static final Instant START = Instant.parse("2025-01-01T00:00:00Z");

  private final String servers;
  private final String name;
  private final Input input;
  private final int partitions;
  private final KafkaProducer<byte[], byte[]> producer;
  private final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();
  private final Callback noteFailure = (metadata, error) -> failure.compareAndSet(null, error);
  private final BitSet started = new BitSet();
  private int size;

  Topic(LocalKafka kafka, String name, Input input)
      throws ExecutionException, InterruptedException {
    this(kafka, name, input, PARTITIONS);
  }

  Topic(LocalKafka kafka, String name, Input input, int partitions)
      throws ExecutionException, InterruptedException {
    kafka.createTopic(name, partitions, Map.of());
    this.partitions = partitions;
    this.servers = kafka.bootstrapServers();
    this.name = name;
    this.input = input;
    this.producer = kafka.producer(Map.of("linger.ms", "5", "batch.size", "262144"));
  }

  /** Sends events whose times advance evenly across {@link #SPAN}. */
  void fill(int events) {
    for (long i = 0; i < events; i++) {
      send(START.plusMillis(i * SPAN.toMillis() / events));
    }
    flush();
  }

  void send(Instant time) {
    send(size % partitions, input.event(size, time));
  }

  void send(int partition, byte[] event) {
    checkDelivered();
    var unused = producer.send(new ProducerRecord<>(name, partition, null, event), noteFailure);
    size++;
    // A new partition may refuse its first batch, which later ones must not overtake.
    if (!started.get(partition)) {
      started.set(partition);
      flush();
    }
  }

  void flush() {
    producer.flush();
    checkDelivered();
  }

  String servers() {
    return servers;
  }

  String name() {
    return name;
  }

  Input input() {
    return input;
  }

  int size() {
    return size;
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
  }

  private void checkDelivered() {
    if (failure.get() != null) {
      throw new BenchmarkFailure("Cannot send to " + name + ": " + failure.get());
    }
  }
}
