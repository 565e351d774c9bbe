package dev.calve.internal.source.kafka;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Looks for single records, with a consumer of its own. */
final class RecordSearch implements AutoCloseable {
  private static final Duration POLL_TIME = Duration.ofMillis(100);
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  /** How far the clocks of a partition's producers may be apart. */
  private static final long SKEW_MILLIS = 1_000;

  /** How far past a record's time its copy is looked for. */
  private static final long DISORDER_MILLIS = 60_000;

  private final BoundedConsumer consumer;

  RecordSearch(Clients clients) {
    consumer = new BoundedConsumer(clients);
  }

  /** Whether a copy of the partition reaches the bookmark, and has no other record before it. */
  boolean fits(KafkaPartition partition, PartitionPosition bookmark) {
    RecordProof proof = bookmark.proof();
    return end(partition) >= bookmark.offset()
        && (proof == null
            || find(
                    partition,
                    proof.offset(),
                    bookmark.offset(),
                    record -> !proof.ofCopy().isMetBy(RecordProof.of(record)))
                .isEmpty());
  }

  /** The copy of a record, at this offset or a later one. */
  Optional<RecordProof> findCopy(KafkaPartition partition, RecordProof original, long from) {
    long time = original.timestamp();
    OptionalLong first = time < 0 ? OptionalLong.empty() : firstAt(partition, time);
    Predicate<RecordProof> isCopy =
        found -> found.timestamp() == time && found.hash() == original.hash();
    return first.isEmpty()
        ? Optional.empty()
        : find(
                partition,
                Math.max(from, first.getAsLong()),
                Long.MAX_VALUE,
                record ->
                    record.timestamp() > time + DISORDER_MILLIS
                        || (record.timestamp() == time && isCopy.test(RecordProof.of(record))))
            .filter(isCopy);
  }

  /**
   * The first offset that was written after a truncation, which is at most {@code latest}. Records
   * just before {@code latest} count as unread if they are newer than the last one read.
   */
  long firstUnread(KafkaPartition partition, @Nullable RecordProof lastRead, long latest) {
    if (lastRead == null || lastRead.timestamp() < 0) {
      return latest;
    }
    long newer = lastRead.timestamp() + SKEW_MILLIS;
    AtomicLong start = new AtomicLong(Math.min(latest, firstAt(partition, newer).orElse(latest)));
    find(
        partition,
        start.get(),
        latest,
        record -> {
          if (record.timestamp() < newer) {
            start.set(record.offset() + 1);
          }
          return false;
        });
    return start.get();
  }

  @Override
  public void close() {
    consumer.close();
  }

  private Optional<RecordProof> find(
      KafkaPartition partition,
      long from,
      long to,
      Predicate<ConsumerRecord<byte[], ByteBuffer>> test) {
    TopicPartition key = partition.key();
    long end = Math.min(to, end(partition));
    long next =
        Math.max(from, requireNonNull(consumer.client.beginningOffsets(List.of(key)).get(key)));
    consumer.client.assign(List.of(key));
    consumer.client.seek(key, next);
    for (long movedAt = System.nanoTime(); next < end; ) {
      for (ConsumerRecord<byte[], ByteBuffer> record : consumer.poll(POLL_TIME)) {
        if (record.offset() < end && test.test(record)) {
          return Optional.of(RecordProof.of(record));
        }
      }
      long position = consumer.position(key);
      if (position > next) {
        next = position;
        movedAt = System.nanoTime();
      } else if (System.nanoTime() - movedAt > PATIENCE.toNanos()) {
        throw new TimeoutException("No records came from " + partition);
      }
    }
    return Optional.empty();
  }

  private long end(KafkaPartition partition) {
    TopicPartition key = partition.key();
    return requireNonNull(consumer.client.endOffsets(List.of(key)).get(key));
  }

  private OptionalLong firstAt(KafkaPartition partition, long millis) {
    TopicPartition key = partition.key();
    OffsetAndTimestamp found = consumer.client.offsetsForTimes(Map.of(key, millis)).get(key);
    return found == null ? OptionalLong.empty() : OptionalLong.of(found.offset());
  }
}
