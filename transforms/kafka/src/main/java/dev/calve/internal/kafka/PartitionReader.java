package dev.calve.internal.kafka;

import dev.calve.internal.ledger.Position;
import dev.calve.internal.source.Cursor;
import dev.calve.internal.source.RawRecords;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Turns one partition's fetched records into runs that leave no hole between them. */
final class PartitionReader {
  private static final int FIRST_GUESS_BYTES = 4096;

  final Partition partition;
  private final String stream;
  private final Schema metadata;
  private final long end;
  private final List<Cursor.Polled> ready = new ArrayList<>();
  private @Nullable RawRecords open;
  private int expectedBytes = FIRST_GUESS_BYTES;

  /** The end of the last run, or -1 before the first. */
  private long reached;

  PartitionReader(Partition partition, Position from, long end, Schema metadata) {
    this.partition = partition;
    this.stream = partition.stream();
    this.metadata = metadata;
    this.end = end;
    this.reached = from.isStart() ? -1 : from.part(0);
  }

  boolean isAtEnd() {
    return reached >= end;
  }

  /** Returns how many bytes it took. */
  long add(List<ConsumerRecord<byte[], ByteBuffer>> records) {
    long bytes = 0;
    for (ConsumerRecord<byte[], ByteBuffer> record : records) {
      if (record.offset() >= end) {
        break;
      }
      if (open == null) {
        open = new RawRecords(metadata, expectedBytes);
      }
      open.values().addRemaining(record.value());
      KafkaMetadata.add(
          open,
          record.topic(),
          record.partition(),
          record.offset(),
          record.timestamp(),
          record.key(),
          record.headers());
      open.endRecord(record.offset(), record.key());
      bytes += Math.max(0, record.serializedValueSize()) + Math.max(0, record.serializedKeySize());
      if (open.bytes() >= RawRecords.FULL_BYTES) {
        cut(record.offset() + 1);
      }
    }
    return bytes;
  }

  /** Ends the run at the consumer's position, which is past markers and aborted records too. */
  void cutAt(long consumerPosition) {
    long last = open == null ? -1 : open.offset(open.size() - 1) + 1;
    long to = Math.max(last, Math.min(consumerPosition, end));
    if (to > reached) {
      cut(to);
    }
  }

  /** The runs that are not yet handed on. The caller clears it. */
  List<Cursor.Polled> ready() {
    return ready;
  }

  private void cut(long to) {
    RawRecords records = open == null ? RawRecords.none() : open;
    if (open != null) {
      expectedBytes =
          (int) Math.max(FIRST_GUESS_BYTES, Math.min(RawRecords.FULL_BYTES, open.bytes()));
    }
    ready.add(new Cursor.Polled(stream, records, Position.of(to)));
    reached = to;
    open = null;
  }
}
