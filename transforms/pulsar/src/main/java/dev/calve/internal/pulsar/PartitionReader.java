package dev.calve.internal.pulsar;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.config.Causes;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.ledger.LedgerView;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.source.Cursor;
import dev.calve.internal.source.DataLoss;
import dev.calve.internal.source.RawRecords;
import dev.calve.internal.source.StreamReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.Schema;
import org.apache.pulsar.client.api.ConsumerCryptoFailureAction;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.MessageIdAdv;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Reader;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads one partition, with a reader that starts at the entry of the last message that was taken.
 */
final class PartitionReader implements StreamReader {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionReader.class);
  private static final long ASK_MILLIS = 500;
  private static final int WAIT_MILLIS = 20;
  private static final long GATHER_MILLIS = 100;
  private static final long UNKNOWN_BACKLOG = 10L << 20;

  private final PulsarConnector connector;
  private final Partition partition;
  private final String stream;
  private final String topic;
  private final Schema metadata;
  private final @Nullable Position end;
  private final @Nullable Keeper keeper;
  private final Reader<byte[]> reader;

  private Position position;

  /** Whether the first message must be of the position's own entry. */
  private boolean awaitsAnchor;

  private boolean isDone;
  private boolean isBehind;
  private long askedAt;
  private long drainedAt;

  PartitionReader(
      PulsarConnector connector,
      PulsarClient client,
      Partition partition,
      Position from,
      Position origin) {
    Map<String, String> ends = connector.ends();
    String subscription = connector.subscription();
    this.connector = connector;
    this.partition = partition;
    this.stream = partition.stream();
    this.topic = partition.topic();
    this.metadata = connector.metadata();
    this.end = ends == null ? null : Position.parse(requireNonNull(ends.get(stream)));
    this.position = from.isStart() ? origin : from;
    this.awaitsAnchor = !from.isStart();
    this.keeper = subscription == null ? null : new Keeper(client, partition, subscription);
    try {
      this.reader =
          Cluster.answer(
              client
                  .newReader()
                  .topic(partition.name())
                  .startMessageId(
                      position.isStart() ? MessageId.earliest : Ids.entry(position, 0, partition))
                  .startMessageIdInclusive()
                  // By default the client passes over what it cannot decrypt.
                  .cryptoFailureAction(ConsumerCryptoFailureAction.CONSUME)
                  .createAsync());
    } catch (RuntimeException e) {
      if (keeper != null) {
        keeper.close();
      }
      throw e;
    }
  }

  @Override
  public void follow(LedgerView ledger) {
    if (keeper != null) {
      keeper.release(ledger.of(stream));
    }
  }

  @Override
  public Cursor.@Nullable Polled poll() throws IOException {
    RawRecords records = new RawRecords(metadata, 0);
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(GATHER_MILLIS);
    while (!isDone && records.bytes() < RawRecords.FULL_BYTES) {
      Message<byte[]> message = reader.readNext(0, TimeUnit.MILLISECONDS);
      if (message == null && isBehind && System.nanoTime() - deadline < 0) {
        message = reader.readNext(WAIT_MILLIS, TimeUnit.MILLISECONDS);
      }
      if (message == null) {
        askIfDrained();
        break;
      }
      take(message, records);
    }
    isBehind |= records.bytes() >= RawRecords.FULL_BYTES;
    return records.size() == 0 ? null : new Cursor.Polled(stream, records, position);
  }

  @Override
  public boolean isAtEnd() {
    return isDone;
  }

  @Override
  public long drainedAt() {
    return drainedAt;
  }

  @Override
  public long backlogBytes() {
    return isBehind && !isDone ? UNKNOWN_BACKLOG : 0;
  }

  @Override
  public void close() {
    if (keeper != null) {
      keeper.close();
    }
    var unused = reader.closeAsync();
  }

  private void take(Message<byte[]> message, RawRecords records) {
    if (((MessageIdAdv) message.getMessageId()).getFirstChunkMessageId() != null) {
      throw refusal("a chunked message, which has no single position", "chunking");
    }
    Position at = Ids.before(message.getMessageId());
    if (at.isBefore(position) && !Ids.isSameEntry(at, position)) {
      return;
    }
    checkAnchor(awaitsAnchor && Ids.isSameEntry(at, position));
    if (end != null && !at.isBefore(end)) {
      isDone = true;
    } else if (!at.isBefore(position)) {
      if (message.getEncryptionCtx().isPresent()) {
        throw refusal("an encrypted message, and Calve has no key", "encryption");
      }
      if (records.size() == 0 || !Ids.isSameEntry(at, position)) {
        records.rebase(at);
      }
      byte[] key = message.hasKey() ? message.getKeyBytes() : null;
      records.values().add(message.getData());
      PulsarMetadata.add(records, topic, message, key);
      records.endRecord(at.part(2), key);
      position = Ids.after(message.getMessageId());
    }
  }

  private RefusedException refusal(String message, String feature) {
    return new RefusedException(
        ("Cannot read %s: it has %s. Switch %s off in its producer, and go on under a new"
                + " --pipelineId, with a --startFrom.")
            .formatted(partition.name(), message, feature));
  }

  private void askIfDrained() {
    long now = System.currentTimeMillis();
    if (now - askedAt < ASK_MILLIS) {
      return;
    }
    askedAt = now;
    try {
      isBehind = Cluster.answer(reader.hasMessageAvailableAsync());
    } catch (UncheckedIOException e) {
      LOG.warn(
          "Cannot reach {} yet, and will keep trying: {}", connector.cluster(), Causes.describe(e));
      return;
    }
    if (!isBehind) {
      checkAnchor(false);
      drainedAt = now;
      isDone = end != null;
    }
  }

  private void checkAnchor(boolean isThere) {
    if (awaitsAnchor && !isThere) {
      DataLoss.report(
          connector.onDataLoss(),
          "any messages that came just after " + position + " in " + partition.name(),
          "Pulsar has deleted that far");
    }
    awaitsAnchor = false;
  }
}
