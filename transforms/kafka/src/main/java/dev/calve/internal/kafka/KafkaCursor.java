package dev.calve.internal.kafka;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.catalog.Retry;
import dev.calve.internal.config.Causes;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.ledger.Origin;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.source.Cursor;
import dev.calve.internal.source.DataLoss;
import dev.calve.internal.source.RawRecords;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One consumer, assigned to the partitions that were sought. It joins no group. */
final class KafkaCursor implements Cursor {
  private static final Logger LOG = LoggerFactory.getLogger(KafkaCursor.class);
  private static final Duration GATHER_TIME = Duration.ofMillis(50);
  private static final long GATHER_BYTES = 4L * RawRecords.FULL_BYTES;

  /** A consumer says nothing when its brokers are gone, so an idle reader asks this often. */
  private static final Duration IDLE_CHECK = Duration.ofSeconds(30);

  private final KafkaConnector connector;
  private final Origin origin;
  private final Schema metadata;
  private final Admin admin;
  private final KafkaConsumer<byte[], ByteBuffer> consumer;
  private final Map<TopicPartition, PartitionReader> readers = new HashMap<>();
  private final ExtentProbe probe;
  private @Nullable Map<String, Partition> listed;
  private long listedAt;
  private long confirmedAt = System.nanoTime();
  private long recordBytes = 1000;
  private long backlogBytes;

  KafkaCursor(KafkaConnector connector, Origin origin) {
    this.connector = connector;
    this.origin = origin;
    this.metadata = connector.metadata();
    this.consumer = connector.clients().consumer();
    this.admin = connector.clients().admin();
    this.probe = new ExtentProbe(admin, origin);
  }

  @Override
  public List<Listed> list(Map<String, Position> committed) {
    long now = System.currentTimeMillis();
    Optional<List<Partition>> found =
        listed == null
            ? Optional.of(
                Retry.run(
                    "list the topics of " + connector.clients(),
                    Retry.OUTAGE,
                    () -> connector.topics().partitions(admin)))
            : tryTo(() -> connector.topics().partitions(admin));
    if (found.isPresent()) {
      listedAt = now;
      listed = new LinkedHashMap<>();
      for (Partition partition : found.get()) {
        if (connector.ends() == null || connector.ends().containsKey(partition.stream())) {
          listed.put(partition.stream(), partition);
        }
      }
    }
    Map<String, Partition> current = requireNonNull(listed);
    if (connector.ends() != null) {
      connector.ends().keySet().stream()
          .filter(stream -> !current.containsKey(stream))
          .forEach(KafkaCursor::failAsGone);
    }
    keepOnly(current.values());
    return current.values().stream()
        .map(p -> new Listed(p.stream(), p.topic().hashCode() + p.number()))
        .toList();
  }

  @Override
  public void seek(String stream, Position from) {
    Partition partition = requireNonNull(requireNonNull(listed).get(stream));
    long end =
        connector.ends() == null ? Long.MAX_VALUE : requireNonNull(connector.ends().get(stream));
    readers.put(partition.key(), new PartitionReader(partition, from, end, metadata));
    consumer.assign(readers.keySet());
    consumer.resume(List.of(partition.key()));
    Position place = from.isStart() ? origin.of(stream) : from;
    if (place.isStart()) {
      consumer.seekToBeginning(List.of(partition.key()));
    } else {
      consumer.seek(partition.key(), place.part(0));
    }
  }

  @Override
  public boolean isReading(String stream) {
    Partition partition = requireNonNull(listed).get(stream);
    PartitionReader reader = partition == null ? null : readers.get(partition.key());
    return reader != null && reader.partition.equals(partition);
  }

  @Override
  public List<Polled> poll() {
    if (!hasReady() && !isAtEnd()) {
      try {
        gather();
      } catch (KafkaException e) {
        throw Clients.explain(e);
      }
    }
    // A consumer goes on at the same offset in a topic that was re-created under it, and the
    // records do not tell. So the topics' ids are confirmed before a fetch is handed on.
    boolean idleForLong = System.nanoTime() - confirmedAt > IDLE_CHECK.toNanos();
    List<Polled> polled = new ArrayList<>();
    if ((hasReady() || idleForLong) && confirmTopics()) {
      for (PartitionReader reader : readers.values()) {
        polled.addAll(reader.ready());
        reader.ready().clear();
      }
    }
    return polled;
  }

  @Override
  public boolean isAtEnd() {
    return !hasReady() && readers.values().stream().allMatch(PartitionReader::isAtEnd);
  }

  @Override
  public Optional<Extent> extent() {
    return probe.next(readers.values().stream().map(reader -> reader.partition).toList(), listedAt);
  }

  @Override
  public long backlogBytes() {
    return backlogBytes;
  }

  @Override
  public void close() {
    try {
      consumer.close(Duration.ZERO);
    } finally {
      admin.close(Duration.ZERO);
    }
  }

  private boolean hasReady() {
    return readers.values().stream().anyMatch(reader -> !reader.ready().isEmpty());
  }

  private void gather() {
    consumer.pause(
        readers.values().stream()
            .filter(PartitionReader::isAtEnd)
            .map(r -> r.partition.key())
            .toList());
    long deadline = System.nanoTime() + GATHER_TIME.toNanos();
    long bytes = 0;
    long count = 0;
    for (long left = GATHER_TIME.toNanos();
        left > 0 && bytes < GATHER_BYTES;
        left = deadline - System.nanoTime()) {
      try {
        ConsumerRecords<byte[], ByteBuffer> records = consumer.poll(Duration.ofNanos(left));
        count += records.count();
        for (TopicPartition key : records.partitions()) {
          bytes += requireNonNull(readers.get(key)).add(records.records(key));
        }
      } catch (OffsetOutOfRangeException e) {
        onOutOfRange(e.offsetOutOfRangePartitions());
        break;
      }
    }
    recordBytes = count == 0 ? recordBytes : Math.max(1, bytes / count);
    backlogBytes = 0;
    readers.forEach(
        (key, reader) -> {
          reader.cutAt(position(key));
          backlogBytes += reader.isAtEnd() ? 0 : recordBytes * consumer.currentLag(key).orElse(0);
        });
  }

  /** The next offset, or -1 while the consumer is still finding it. */
  private long position(TopicPartition key) {
    try {
      return consumer.position(key, Duration.ZERO);
    } catch (TimeoutException notYet) {
      return -1;
    }
  }

  private void onOutOfRange(Map<TopicPartition, Long> wanted) {
    if (!confirmTopics()) {
      return;
    }
    wanted.forEach(
        (key, offset) -> {
          if (!readers.containsKey(key)) {
            return;
          }
          long oldest = requireNonNull(consumer.beginningOffsets(List.of(key)).get(key));
          String where = "partition " + key.partition() + " of the topic " + key.topic();
          if (offset >= oldest) {
            throw new RefusedException(
                ("Cannot read %s from offset %d: its log was cut back to before that, so Kafka"
                     + " would give other records the same offsets. Go on under a new --pipelineId,"
                     + " with a --startFrom.")
                    .formatted(where, offset));
          }
          String lost = "offsets %d to %d in %s".formatted(offset, oldest - 1, where);
          DataLoss.report(connector.onDataLoss(), lost, "Kafka has deleted them");
          consumer.seek(key, oldest);
        });
  }

  /** Stops reading topics that are gone. Returns false if the brokers did not answer. */
  private boolean confirmTopics() {
    Set<String> topics =
        readers.keySet().stream().map(TopicPartition::topic).collect(Collectors.toSet());
    Optional<List<Partition>> existing = tryTo(() -> Topics.partitions(admin, topics));
    existing.ifPresent(this::keepOnly);
    confirmedAt = System.nanoTime();
    return existing.isPresent();
  }

  private void keepOnly(Collection<Partition> partitions) {
    Set<Partition> existing = Set.copyOf(partitions);
    List<Partition> gone =
        readers.values().stream().map(r -> r.partition).filter(p -> !existing.contains(p)).toList();
    for (Partition partition : gone) {
      if (connector.ends() != null) {
        failAsGone(partition.stream());
      }
      LOG.warn("{} is gone. It is read again if it comes back.", partition.stream());
      readers.remove(partition.key());
      consumer.assign(readers.keySet());
    }
  }

  private static void failAsGone(String stream) {
    throw new IllegalStateException("Cannot read " + stream + " to its end: its topic is gone.");
  }

  private <T> Optional<T> tryTo(Supplier<T> request) {
    try {
      return Optional.of(request.get());
    } catch (org.apache.kafka.common.errors.RetriableException e) {
      LOG.warn(
          "Cannot reach {} yet, and will keep trying: {}", connector.clients(), Causes.describe(e));
      return Optional.empty();
    }
  }
}
