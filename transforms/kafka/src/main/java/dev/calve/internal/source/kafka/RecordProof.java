package dev.calve.internal.source.kafka;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * The last record that was read of a partition. While the log still has it, the offsets after it
 * mean what they did.
 *
 * @param epoch of the leader that wrote it; negative if that is not known
 * @param timestamp negative if that is not known
 * @param hash of its key and value
 */
record RecordProof(long offset, int epoch, long timestamp, long hash) {
  static RecordProof of(ConsumerRecord<byte[], ByteBuffer> record) {
    CRC32C crc = new CRC32C();
    if (record.key() != null) {
      crc.update(record.key());
    }
    if (record.value() != null) {
      crc.update(record.value().duplicate());
    }
    return new RecordProof(
        record.offset(), record.leaderEpoch().orElse(-1), record.timestamp(), crc.getValue());
  }

  boolean isMetBy(RecordProof found) {
    return offset == found.offset
        && hash == found.hash
        && (epoch < 0 || found.epoch < 0 || epoch == found.epoch)
        && (timestamp < 0 || timestamp == found.timestamp);
  }

  /** The proof for a copy on another cluster, which has its own epochs and may set timestamps. */
  RecordProof ofCopy() {
    return new RecordProof(offset, -1, -1, hash);
  }
}
