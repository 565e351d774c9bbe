package dev.calve.internal.source.kafka;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.config.Causes;
import dev.calve.internal.ledger.OffsetBounds;
import dev.calve.internal.ledger.Origin;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.source.Cursor;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks the brokers where partitions begin and end, without holding up the reader. A consumer's own
 * lag will not do: it stays at zero when the brokers are gone, and leaves out open transactions.
 */
final class ExtentProbe {
  private static final Logger LOG = LoggerFactory.getLogger(ExtentProbe.class);

  private record Request(
      long asOf,
      Map<String, KafkaPartition> partitions,
      KafkaFuture<Map<TopicPartition, ListOffsetsResultInfo>> firsts,
      KafkaFuture<Map<TopicPartition, ListOffsetsResultInfo>> ends) {}

  private final Admin admin;
  private final Origin origin;
  private @Nullable Request pending;

  ExtentProbe(Admin admin, Origin origin) {
    this.admin = admin;
    this.origin = origin;
  }

  /**
   * Returns the last request's result if it has arrived, and sends the next. The first call waits.
   *
   * @param partitions by stream
   * @param listedAt when these were last known to be all of the reader's partitions
   */
  Optional<Cursor.Extent> next(Map<String, KafkaPartition> partitions, long listedAt) {
    if (pending != null && !(pending.firsts().isDone() && pending.ends().isDone())) {
      return Optional.empty();
    }
    Request last = pending != null ? pending : ask(partitions, listedAt);
    pending = ask(partitions, listedAt);
    try {
      return Optional.of(answer(last));
    } catch (InterruptException e) {
      throw e;
    } catch (KafkaException e) {
      // The reader meets the same fault, and reports it.
      LOG.info("Cannot find the ends of the partitions: {}", Causes.describe(e));
      return Optional.empty();
    }
  }

  private Request ask(Map<String, KafkaPartition> partitions, long listedAt) {
    return new Request(
        listedAt,
        partitions,
        offsets(partitions, OffsetSpec.earliest()),
        offsets(partitions, OffsetSpec.latest()));
  }

  private KafkaFuture<Map<TopicPartition, ListOffsetsResultInfo>> offsets(
      Map<String, KafkaPartition> partitions, OffsetSpec which) {
    return partitions.isEmpty()
        ? KafkaFuture.completedFuture(Map.of())
        : admin
            .listOffsets(
                partitions.values().stream()
                    .collect(Collectors.toMap(KafkaPartition::key, any -> which)))
            .all();
  }

  private Cursor.Extent answer(Request request) {
    Map<TopicPartition, ListOffsetsResultInfo> firsts = Clients.answer(request.firsts());
    Map<TopicPartition, ListOffsetsResultInfo> ends = Clients.answer(request.ends());
    Map<String, OffsetBounds> offsets = new HashMap<>();
    for (Map.Entry<String, KafkaPartition> stream : request.partitions().entrySet()) {
      KafkaPartition partition = stream.getValue();
      Position start = origin.of(stream.getKey());
      long first =
          start.isStart() ? requireNonNull(firsts.get(partition.key())).offset() : start.part(0);
      offsets.put(
          stream.getKey(),
          new OffsetBounds(first, requireNonNull(ends.get(partition.key())).offset()));
    }
    return new Cursor.Extent(request.asOf(), offsets);
  }
}
