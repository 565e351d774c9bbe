package dev.calve.e2e.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.calve.internal.config.RefusedException;
import dev.calve.internal.format.FormatSettings;
import dev.calve.internal.format.codecs.Codecs;
import dev.calve.internal.ledger.Origin;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.ledger.rejects.Reason;
import dev.calve.internal.source.Chunk;
import dev.calve.internal.source.Connector;
import dev.calve.internal.source.Cursor;
import dev.calve.internal.source.RawRecords;
import dev.calve.internal.source.Sampler;
import dev.calve.option.OnDataLoss;
import dev.calve.testing.Run;
import dev.calve.testing.servers.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The proofs that Kafka's positions carry, and the memory that reading takes. */
class KafkaReaderIT {
  private static final Codecs JSON = new Codecs(FormatSettings.DEFAULT, Duration.ZERO);
  private static final long LONG_AGO = 1_740_823_200_000L;
  private static final Map<String, String> LARGE = Map.of("max.message.bytes", "50000000");

  @Test
  void readersAgreeOnAPositionWhereverTheyBeganAndWhateverMarkersPrecedeIt() throws Exception {
    Topic topic = new Topic(1);
    topic.send(2);
    Position early = TopicReader.toEnd(topic, Position.START).position;
    transact(topic, true);
    Position afterCommit = awaitOffset(topic, 4);
    transact(topic, false);
    Position end = awaitOffset(topic, 6);

    assertThat(end.toString()).matches("6#[-\\w.]{10,24}");
    for (Position from : List.of(Position.of(1), early, Position.of(4), afterCommit, end)) {
      assertThat(TopicReader.toEnd(topic, from).position).as("from %s", from).isEqualTo(end);
    }
    topic.send(1);
    assertThat(TopicReader.toEnd(topic, end).ids).containsExactly(topic.sent() - 1);
  }

  @Test
  void expiredRecordIsNoMismatch() throws Exception {
    Topic topic = new Topic(1);
    topic.send(3);
    Position read = TopicReader.toEnd(topic, Position.START).position;
    topic.deleteRecordsBefore(3);
    assertThat(TopicReader.toEnd(topic, read).position).isEqualTo(read);
    topic.send(1);

    assertThat(TopicReader.toEnd(topic, read).ids).containsExactly(3L);
  }

  /** The second topic stands for the first after a cut that its leader's epoch does not show. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 6})
  void logWithOtherRecordsIsRefusedAndSkipFindsTheFirstOfThem(int regrown) throws Exception {
    Topic before = new Topic(1);
    Topic after = new Topic(1);
    for (long id = 0; id < 5; id++) {
      sendAt(before, id, LONG_AGO + id);
    }
    sendAt(after, 0, LONG_AGO);
    sendAt(after, 1, LONG_AGO + 1);
    List<Long> newIds = new ArrayList<>();
    for (long id = 100; id < 100 + regrown; id++) {
      sendAt(after, id, LONG_AGO + 60_000);
      newIds.add(id);
    }
    Position read = TopicReader.toEnd(before, Position.START).position;

    assertThatThrownBy(() -> TopicReader.toEnd(after, read))
        .isInstanceOf(RefusedException.class)
        .hasMessageContainingAll("cut back", "go on from offset 2", "--onDataLoss=skip");
    TopicReader skipped = TopicReader.toEnd(TopicReader.connector(after, OnDataLoss.SKIP), read);
    assertThat(skipped.ids).isEqualTo(newIds);
    assertThat(read.isBefore(skipped.position)).isTrue();
    assertThat(TopicReader.toEnd(after, skipped.position).ids).isEmpty();
  }

  @Test
  void markerInThePlaceOfTheLastRecordIsAMismatch() throws Exception {
    Topic before = new Topic(1);
    before.send(2);
    Position read = TopicReader.toEnd(before, Position.START).position;
    Topic after = new Topic(1);
    transact(after, true);
    awaitOffset(after, 2);

    assertThatThrownBy(() -> TopicReader.toEnd(after, read)).hasMessageContaining("cut back");
  }

  @ParameterizedTest
  @ValueSource(strings = {"100", "86400000"})
  void offsetsThatCompactionTookAreALossOnlyToAKeyedTableThatStayedAwayTooLong(String retention)
      throws Exception {
    Topic topic = Topic.compacted(retention);
    Connector keyed = TopicReader.connector(topic, OnDataLoss.FAIL).intoKeyedTable();
    topic.sendKeyed("deleted", Topic.event(topic.nextId()));
    Position read = TopicReader.toEnd(keyed, Position.START).position;
    topic.sendKeyed("deleted", null);
    TopicReader.awaitCompaction(topic);
    long last = topic.sent() - 1;

    assertThat(TopicReader.toEnd(topic, read).ids).as("with no key").endsWith(last);
    Position caughtUp = TopicReader.toEnd(keyed, Position.START).position;
    assertThat(TopicReader.toEnd(keyed, caughtUp).ids).isEmpty();
    if (retention.equals("100")) {
      assertThatThrownBy(() -> TopicReader.toEnd(keyed, read))
          .isInstanceOf(RefusedException.class)
          .hasMessageContainingAll("delete.retention.ms of 100", "--onDataLoss=skip");
      Connector skips = TopicReader.connector(topic, OnDataLoss.SKIP).intoKeyedTable();
      assertThat(TopicReader.toEnd(skips, read).ids).endsWith(last);
    } else {
      assertThat(TopicReader.toEnd(keyed, read).ids).endsWith(last);
    }
  }

  @Test
  void transactionsAreNotTakenForCompaction() throws Exception {
    Topic topic = topic(1, Map.of("cleanup.policy", "compact", "delete.retention.ms", "0"));
    Connector keyed = TopicReader.connector(topic, OnDataLoss.FAIL).intoKeyedTable();
    topic.sendKeyed("k", Topic.event(topic.nextId()));
    Position read = TopicReader.toEnd(keyed, Position.START).position;
    transact(topic, false);
    transact(topic, true);
    awaitOffset(topic, 5);

    assertThat(TopicReader.toEnd(keyed, read).ids).containsExactly(2L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"gzip", "snappy", "lz4", "zstd"})
  void backlogThatCompressesWellIsReadAndSampledALittleAtATime(String codec) throws Exception {
    int count = 100;
    Topic topic = topic(20, Map.of());
    try (KafkaProducer<byte[], byte[]> producer =
        topic.broker.kafka.producer(Map.of("compression.type", codec))) {
      for (int i = 0; i < count; i++) {
        byte[] value = new byte[900_000];
        value[0] = (byte) i;
        producer.send(new ProducerRecord<>(topic.name, i % 20, null, value)).get();
      }
    }
    Connector connector = TopicReader.connector(topic, OnDataLoss.FAIL).untilNow();

    List<Byte> seen = new ArrayList<>();
    try (Cursor cursor = connector.open(Origin.BEGINNING)) {
      for (Cursor.Listed stream : cursor.list(Map.of())) {
        cursor.seek(stream.name(), Position.START);
      }
      while (!cursor.isAtEnd()) {
        List<RawRecords> runs = cursor.poll().stream().map(Cursor.Polled::records).toList();
        assertThat(runs.stream().mapToLong(RawRecords::bytes).sum()).isLessThan(24L << 20);
        for (RawRecords run : runs) {
          for (int i = 0; i < run.size(); i++) {
            seen.add(run.values().data()[run.values().start(i)]);
          }
        }
      }
    }
    assertThat(seen).hasSize(count).doesNotHaveDuplicates();
    List<Chunk> sample = Sampler.sample(connector, Origin.BEGINNING, count, JSON);
    assertThat(sample.stream().mapToInt(chunk -> chunk.records().size()).sum())
        .isBetween(1, count - 1);
  }

  @Test
  void recordPastTheLimitIsKeptOnlyInPart() throws Exception {
    Topic topic = topic(1, LARGE);
    try (KafkaProducer<byte[], byte[]> producer =
        topic.broker.kafka.producer(
            Map.of(
                "compression.type", "zstd",
                "max.request.size", "50000000",
                "buffer.memory", "50000000"))) {
      producer.send(new ProducerRecord<>(topic.name, new byte[(16 << 20) + 1])).get();
    }

    Connector connector = TopicReader.connector(topic, OnDataLoss.FAIL);
    RawRecords read = Sampler.sample(connector, Origin.BEGINNING, 1, JSON).get(0).records();

    assertThat(read.values().length(0)).isEqualTo(64 << 10);
    assertThat(read.faults().get(0).reason()).isEqualTo(Reason.TOO_LARGE);
  }

  private static Topic topic(int partitions, Map<String, String> settings) throws Exception {
    return new Topic("t-" + UUID.randomUUID(), partitions, settings);
  }

  private static void sendAt(Topic topic, long id, long millis) {
    topic.send(new ProducerRecord<>(topic.name, 0, millis, null, Topic.event(id)));
  }

  /** Writes one record and then a marker. */
  private static void transact(Topic topic, boolean commits) throws Exception {
    try (KafkaProducer<byte[], byte[]> producer =
        topic.broker.kafka.producer(Map.of("transactional.id", topic.name))) {
      producer.initTransactions();
      producer.beginTransaction();
      long id = topic.nextId();
      producer.send(new ProducerRecord<>(topic.name, Topic.event(id), Topic.event(id))).get();
      if (commits) {
        producer.commitTransaction();
      } else {
        producer.abortTransaction();
      }
    }
  }

  /** A marker is written after its transaction has returned. */
  private static Position awaitOffset(Topic topic, long offset) {
    return await()
        .atMost(Run.TIMEOUT)
        .until(() -> TopicReader.toEnd(topic, Position.START).position, at -> at.part(0) == offset);
  }
}
