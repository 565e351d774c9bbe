package dev.calve.internal.source.kafka;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Compares the records just before a bookmark with its proof. A reader fetches them first, and
 * hands on nothing until they agree.
 */
final class ProofCheck {
  /** How many offsets before a position with no proof to seek one. It allows for one marker. */
  private static final int LOOK_BACK = 2;

  /** The log has other records than were read, from this offset on or from an earlier one. */
  static final class Mismatch extends RuntimeException {
    private static final long serialVersionUID = 1L;

    final TopicPartition partition;
    final long offset;

    Mismatch(KafkaPartition partition, long offset) {
      this.partition = partition.key();
      this.offset = offset;
    }
  }

  private final KafkaPartition partition;
  private final PartitionPosition bookmark;
  private final long from;
  private @Nullable RecordProof found;

  /** The log is known to have nothing before {@code oldest}. */
  ProofCheck(KafkaPartition partition, PartitionPosition bookmark, long oldest) {
    this.partition = partition;
    this.bookmark = bookmark;
    RecordProof proof = bookmark.proof();
    this.from = Math.max(oldest, proof == null ? bookmark.offset() - LOOK_BACK : proof.offset());
  }

  /** Where to fetch from. With an epoch, the broker says if its log was cut before there. */
  OffsetAndMetadata start() {
    RecordProof proof = bookmark.proof();
    boolean hasEpoch = proof != null && proof.offset() == from && proof.epoch() >= 0;
    return new OffsetAndMetadata(
        from, Optional.ofNullable(proof).filter(any -> hasEpoch).map(RecordProof::epoch), "");
  }

  /** Checks the records before the bookmark, and returns the rest. */
  List<ConsumerRecord<byte[], ByteBuffer>> pass(List<ConsumerRecord<byte[], ByteBuffer>> records) {
    RecordProof proof = bookmark.proof();
    int passed = 0;
    while (passed < records.size() && records.get(passed).offset() < bookmark.offset()) {
      found = RecordProof.of(records.get(passed++));
      if (proof != null && !proof.isMetBy(found)) {
        throw new Mismatch(partition, found.offset());
      }
    }
    return records.subList(passed, records.size());
  }

  /** The bookmark with the best proof there is, once the consumer has reached its offset. */
  PartitionPosition finish(LogScan scan) {
    RecordProof proof = bookmark.proof();
    if (found != null) {
      return bookmark.jumpTo(bookmark.offset(), found);
    }
    // An expired or compacted record proves nothing, but a marker at its offset is a mismatch.
    if (proof != null && proof.offset() == from && scan.hasAll(partition, from, from + 1)) {
      throw new Mismatch(partition, from);
    }
    return bookmark;
  }
}
