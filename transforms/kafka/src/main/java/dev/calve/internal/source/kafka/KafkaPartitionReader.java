package dev.calve.internal.source.kafka;

import static java.util.Objects.requireNonNullElse;

import dev.calve.internal.config.Limits;
import dev.calve.internal.ledger.LedgerView;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.ledger.rejects.Reason;
import dev.calve.internal.source.Cursor;
import dev.calve.internal.source.RawRecords;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Schema;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/** Groups one partition's fetched records into runs whose offset ranges adjoin. */
final class KafkaPartitionReader {
  private static final int FIRST_GUESS_BYTES = 4096;

  final KafkaPartition partition;
  final String stream;
  final @Nullable TombstoneCheck tombstones;
  private final Schema metadata;
  private final long end;
  private final LogScan scan;
  private final List<Cursor.Polled> ready = new ArrayList<>();
  private int expectedBytes = FIRST_GUESS_BYTES;
  private long oldest;

  /** The end of the last run that was handed on. */
  private Position sent;

  private Position committed = Position.START;

  /** Where reading goes on after a restart; null for the beginning. */
  private @Nullable PartitionPosition resumeAt;

  /** How far it has read, not counting the open run; null until the beginning is found. */
  private @Nullable PartitionPosition reached;

  /** The end of the last run that was closed. */
  private @Nullable PartitionPosition lastCut;

  private @Nullable ProofCheck check;
  private @Nullable RawRecords open;
  private @Nullable ConsumerRecord<byte[], ByteBuffer> lastRecord;

  /** Reading begins at {@code origin} if {@code from} is {@link Position#START}. */
  KafkaPartitionReader(
      KafkaPartition partition,
      String stream,
      Position from,
      Position origin,
      long end,
      Schema metadata,
      LogScan scan,
      @Nullable TombstoneCheck tombstones) {
    this.partition = partition;
    this.stream = stream;
    this.metadata = metadata;
    this.end = end;
    this.scan = scan;
    this.tombstones = tombstones;
    this.sent = from;
    this.resumeAt = PartitionPosition.parse(from.isStart() ? origin : from);
    restart();
  }

  /** Forgets what is not yet handed on. The consumer must then seek to {@link #start}. */
  void restart() {
    ready.clear();
    open = null;
    lastRecord = null;
    reached = resumeAt;
    lastCut = PartitionPosition.parse(sent);
    check = resumeAt == null ? null : new ProofCheck(partition, resumeAt, oldest);
  }

  /** Where the consumer must seek to after a restart, or nothing for the beginning. */
  Optional<OffsetAndMetadata> start() {
    return Optional.ofNullable(check).map(ProofCheck::start);
  }

  @Nullable PartitionPosition resumeAt() {
    return resumeAt;
  }

  /** Goes on from another offset at the next restart. */
  void jumpTo(long offset) {
    resumeAt = resumeAt == null ? null : resumeAt.jumpTo(offset, null);
    oldest = Math.min(oldest, offset);
  }

  /** Keeps the next restart from looking for a proof that has expired. */
  void noteOldest(long offset) {
    oldest = offset;
  }

  void follow(LedgerView ledger) {
    committed = ledger.of(stream);
    if (tombstones != null) {
      tombstones.assumeCaughtUpAt(ledger.ledger().time());
    }
  }

  boolean isChecking() {
    return check != null;
  }

  /** Whether it has records that are not yet handed on, which a restart would drop. */
  boolean isAhead() {
    return open != null || !ready.isEmpty();
  }

  boolean isAtEnd() {
    return check == null && reached != null && reached.offset() >= end;
  }

  /** Returns the bytes of the keys and values that were added. */
  long add(List<ConsumerRecord<byte[], ByteBuffer>> fetched) {
    List<ConsumerRecord<byte[], ByteBuffer>> records =
        check == null ? fetched : check.pass(fetched);
    if (records.isEmpty()) {
      return 0;
    }
    finishCheck();
    if (tombstones != null && tombstones.mayHaveExpired()) {
      long expected = next();
      for (ConsumerRecord<byte[], ByteBuffer> record : records) {
        checkGap(expected, record.offset());
        expected = record.offset() + 1;
      }
    }
    long bytes = 0;
    for (ConsumerRecord<byte[], ByteBuffer> record : records) {
      if (record.offset() >= end) {
        break;
      }
      if (open == null) {
        // With many partitions, room that each once needed would add up to more than the heap.
        long likely = 4L * records.size() * Math.max(1, record.serializedValueSize());
        open = new RawRecords(metadata, (int) Math.min(expectedBytes, likely));
      }
      append(open, record);
      lastRecord = record;
      bytes += Math.max(0, record.serializedValueSize()) + Math.max(0, record.serializedKeySize());
      if (open.bytes() >= RawRecords.FULL_BYTES) {
        cut(record.offset() + 1);
      }
    }
    return bytes;
  }

  /** Ends the run at the consumer's position, which is past markers and aborted records too. */
  void cutAt(long consumerPosition) {
    if (check != null && consumerPosition < next()) {
      return;
    }
    finishCheck();
    checkGap(next(), consumerPosition);
    long to = Math.max(next(), Math.min(consumerPosition, end));
    if (to >= 0) {
      cut(to);
    }
  }

  boolean hasReady() {
    return !ready.isEmpty();
  }

  void handOn(List<Cursor.Polled> to) {
    if (hasReady()) {
      sent = ready.get(ready.size() - 1).end();
      resumeAt = reached;
      to.addAll(ready);
      ready.clear();
    }
  }

  /** The offset after all that it has read, or -1 before the beginning is found. */
  private long next() {
    return lastRecord != null ? lastRecord.offset() + 1 : reached != null ? reached.offset() : -1;
  }

  private void finishCheck() {
    if (check != null) {
      reached = check.finish(scan);
      check = null;
    }
  }

  private void checkGap(long from, long to) {
    if (tombstones != null && from >= 0) {
      tombstones.checkGap(from, Math.min(to, end));
    }
  }

  private static void append(RawRecords run, ConsumerRecord<byte[], ByteBuffer> record) {
    // A huge record would be copied many times on its way to the rejects, so it is cut short.
    boolean isHuge = record.serializedValueSize() > Limits.RECORD_BYTES;
    ByteBuffer value = record.value();
    run.values().addRemaining(isHuge ? value.slice(value.position(), Limits.KEPT_BYTES) : value);
    KafkaMetadata.add(
        run,
        record.topic(),
        record.partition(),
        record.offset(),
        record.timestamp(),
        record.key(),
        record.headers());
    run.endRecord(record.offset(), record.key());
    if (isHuge) {
      run.failLast(
          Reason.TOO_LARGE,
          "Cannot read a record of more than " + (Limits.RECORD_BYTES >> 20) + " MB.");
    }
  }

  private void cut(long to) {
    PartitionPosition before = requireNonNullElse(reached, PartitionPosition.at(to));
    reached =
        new PartitionPosition(
            before.generation(),
            to,
            lastRecord == null ? before.proof() : RecordProof.of(lastRecord),
            tombstones == null ? 0 : tombstones.reach(to));
    lastRecord = null;
    boolean hasMoved =
        lastCut == null || lastCut.offset() != to || lastCut.generation() != before.generation();
    // Positions that differ only in proof have no order, so only one may be on its way at a time.
    if (!hasMoved && (reached.equals(lastCut) || hasReady() || !sent.equals(committed))) {
      return;
    }
    if (open != null) {
      expectedBytes =
          (int) Math.max(FIRST_GUESS_BYTES, Math.min(RawRecords.FULL_BYTES, open.bytes()));
    }
    ready.add(
        new Cursor.Polled(stream, open == null ? RawRecords.none() : open, reached.position()));
    lastCut = reached;
    open = null;
  }
}
