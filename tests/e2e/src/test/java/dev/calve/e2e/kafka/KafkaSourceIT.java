package dev.calve.e2e.kafka;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.calve.Calve;
import dev.calve.WriteEvents;
import dev.calve.internal.config.CommaList;
import dev.calve.internal.faults.OtherEngine;
import dev.calve.internal.launcher.options.Catalogs;
import dev.calve.internal.launcher.options.KafkaOptions;
import dev.calve.internal.source.Feed;
import dev.calve.kafka.FromKafkaIO;
import dev.calve.testing.Cli;
import dev.calve.testing.EmbeddedRun;
import dev.calve.testing.Run;
import dev.calve.testing.SourceContract;
import dev.calve.testing.Warehouse;
import dev.calve.testing.servers.Broker;
import dev.calve.testing.servers.Topic;
import java.io.File;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.commons.io.FileUtils;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.data.Record;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsResult;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Jobs that read Kafka through new partitions, transactions, compaction and deleted records. */
class KafkaSourceIT extends SourceContract {
  @Override
  public Feed newFeed() throws Exception {
    Topic topic = new Topic(3);
    return new Feed("kafka-to-iceberg", topic.flags(), id -> topic.send(1));
  }

  @ParameterizedTest
  @ValueSource(strings = {FLINK, DIRECT})
  void idleAndNewPartitionsAndARecreatedTopicLoseNothing(String runner) throws Exception {
    Topic topic = new Topic(2);
    topic.sendTo(0);
    EmbeddedRun run = start(topic, runner);
    run.untilRows(warehouse, 1);
    topic.sendTo(0);
    run.untilRows(warehouse, 2);

    topic.grow(3);
    feed(run, topic, 9);
    topic.recreate();
    // More than the old topic had, so that the old offsets are valid in the new one.
    feed(run, topic, 30);

    warehouse.assertIds(topic.ids());
  }

  @Test
  void messageThatIsABatchIsSoManyRecordsOnce() throws Exception {
    Topic topic = new Topic(1);
    topic.sendRaw("{\"id\":1}");
    topic.sendRaw("[{\"id\":2},{\"id\":\"x\"},{\"id\":3}]");
    topic.sendRaw("[]");

    for (int run = 0; run < 2; run++) {
      start(topic, "--stopAtEnd", "--columnTypes=id:long").awaitEnd();
    }

    warehouse.assertIds(LongStream.of(1, 2, 3));
    assertThat(warehouse.count(Warehouse.REJECTS)).isOne();
  }

  @Test
  void topicThatWasLeftOutGoesOnFromTheArchive() throws Exception {
    Topic wide = new Topic(101);
    Topic other = new Topic(1);
    wide.send(101);
    start(wide, "--stopAtEnd").awaitEnd();
    AtomicLong id = new AtomicLong(101);
    try (EmbeddedRun run = start(other)) {
      // Positions move with a commit that comes after every reader has said what it sees.
      run.until(
          "a ledger without the topic",
          () -> {
            other.send(new ProducerRecord<>(other.name, Topic.event(id.incrementAndGet())));
            return warehouse.ledgerAt(warehouse.lastCommit()).streams().size() == 2;
          });
      run.untilRows(warehouse, id.get());
    }
    assertThat(warehouse.ledgerAt(warehouse.lastCommit()).streams())
        .containsOnlyKeys("kafka:cluster", other.stream(0));

    wide.send(1);
    start(wide, "--stopAtEnd").awaitEnd();

    warehouse.assertIds(LongStream.rangeClosed(0, id.get()));
  }

  @Test
  void abortedRecordsAreLeftOutAndTheirOffsetsWaitForAHeartbeat() throws Exception {
    Topic topic = new Topic(1);
    topic.send(1);
    try (KafkaProducer<byte[], byte[]> producer =
        topic.broker.kafka.producer(Map.of("transactional.id", topic.name))) {
      producer.initTransactions();
      EmbeddedRun run = start(topic, "--heartbeatInterval=3s");
      producer.beginTransaction();
      producer.send(new ProducerRecord<>(topic.name, Topic.event(topic.nextId()))).get();
      producer.commitTransaction();
      run.untilRows(warehouse, 2);

      int withRows = warehouse.commits().size();
      run.until(
          "two heartbeats",
          () -> {
            producer.beginTransaction();
            producer.send(new ProducerRecord<>(topic.name, Topic.event(-1))).get();
            producer.abortTransaction();
            return warehouse.commits().size() >= withRows + 2;
          });
      List<Long> times =
          warehouse.commits().stream().skip(withRows - 1).map(this::ledgerTime).toList();
      for (int i = 1; i < times.size(); i++) {
        assertThat(times.get(i) - times.get(i - 1)).isGreaterThanOrEqualTo(3000);
      }
      feed(run, topic, 1);
    }
    warehouse.assertIds(topic.ids());
  }

  @Test
  void compactedTopicLeavesNoHoles() throws Exception {
    Topic topic = Topic.compacted("86400000");
    await()
        .atMost(Run.TIMEOUT)
        .until(
            () -> {
              topic.sendKeyed("same", Topic.event(topic.nextId()));
              return idsInKafka(topic).get(0) > 3;
            });

    start(topic, "--stopAtEnd").awaitEnd();

    // The cleaner goes on meanwhile, so the table may hold more than is left.
    assertThat(warehouse.ids())
        .doesNotContain(0L)
        .doesNotHaveDuplicates()
        .containsAll(idsInKafka(topic));
  }

  @Test
  void tombstonesThatMayHaveExpiredStopAJobWhoseTableHasAKey() throws Exception {
    Topic topic = Topic.compacted("100");
    topic.sendKeyed("0", Topic.event(topic.nextId()));
    start(topic, "--stopAtEnd", "--primaryKey=id").awaitEnd();
    topic.sendKeyed("0", null);
    TopicReader.awaitCompaction(topic);

    assertThat(start(topic, "--stopAtEnd").awaitRefusal())
        .contains("delete.retention.ms", "a new --table");
    start(topic, "--stopAtEnd", "--primaryKey=id", "--table=db.u").awaitEnd();

    assertThat(warehouse.ids("db.u")).doesNotContain(0L).contains(topic.sent() - 1);
  }

  @Test
  void deletedRecordsStopTheJobUntilTheyAreSkipped() throws Exception {
    Topic topic = new Topic(1);
    topic.send(5);
    start(topic, "--stopAtEnd").awaitEnd();
    topic.send(10);
    topic.deleteRecordsBefore(9);

    assertThat(cli("kafka-to-iceberg", topic.flags()).exits(1).err())
        .contains("offsets 5 to 8 in partition 0", topic.name, "--onDataLoss=skip");
    start(topic, "--stopAtEnd", "--onDataLoss=skip").awaitEnd();

    warehouse.assertIds(topic.ids().filter(id -> id < 5 || id > 8));
  }

  @Test
  void patternFindsTopicsThatComeLaterAndTheirRecordsBringTheColumns() throws Exception {
    Topic unrelated = new Topic(1);
    unrelated.send(1);
    String prefix = "p" + UUID.randomUUID();
    EmbeddedRun run =
        start(
            unrelated,
            "topics",
            "--topicPattern=" + prefix + "-.*",
            "--partitionBy=hour(ts)",
            "--sortBy=id desc");
    assertThat(warehouse.table().schema().columns()).isEmpty();

    Topic topic = new Topic(prefix + "-a", 2, Map.of());
    feed(run, topic, 10);

    warehouse.assertIds(topic.ids());
    assertThat(warehouse.table().spec().fields())
        .extracting(PartitionField::name)
        .containsExactly("ts_hour");
    assertThat(OtherEngine.liveFiles(warehouse.table()))
        .allMatch(file -> file.specId() == 1 && file.sortOrderId() == 1);
  }

  @Test
  void startsFromATimeOrAGroupAndMirrorsPositionsToAGroup() throws Exception {
    Topic topic = new Topic(1);
    for (long second = 0; second < 10; second++) {
      long millis = 1_740_823_200_000L + second * 1000;
      topic.send(new ProducerRecord<>(topic.name, 0, millis, null, Topic.event(topic.nextId())));
    }
    String group = "lag-" + topic.name;

    start(topic, "--stopAtEnd", "--startFrom=2025-03-01T10:00:07Z", "--consumerGroup=" + group)
        .awaitEnd();
    warehouse.assertIds(LongStream.range(7, 10));
    ListConsumerGroupOffsetsResult offsets = topic.broker.admin.listConsumerGroupOffsets(group);
    assertThat(offsets.partitionsToOffsetAndMetadata().get().values())
        .extracting(OffsetAndMetadata::offset)
        .containsExactly(10L);

    topic.send(2);
    start(topic, "--stopAtEnd", "--table=db.u", "--startFrom=group:" + group).awaitEnd();
    assertThat(warehouse.ids("db.u")).containsExactly(10L, 11L);
    assertThatThrownBy(() -> start(topic, "--table=db.v", "--startFrom=group:nobody"))
        .hasMessageContaining("no offsets");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void metadataBecomesColumnsAndATombstoneAReject(boolean byKafkaIo) throws Exception {
    Topic topic = new Topic(2);
    byte[] key = "k".getBytes(UTF_8);
    topic.send(new ProducerRecord<>(topic.name, 1, key, null));
    topic.send(new ProducerRecord<>(topic.name, 1, null, null));
    List<Header> headers = List.of(new RecordHeader("h", key), new RecordHeader("h", null));
    topic.send(new ProducerRecord<>(topic.name, 1, 1_500L, key, Topic.event(0), headers));
    String columns = "topic,partition,offset,timestamp,key,headers";

    EmbeddedRun run;
    if (byKafkaIo) {
      KafkaOptions options = Calve.configure(options(KafkaOptions.class, topic.flags()));
      Pipeline pipeline = Pipeline.create(options);
      pipeline
          .apply(kafkaIo(topic))
          .apply(FromKafkaIO.records().withMetadataColumns(CommaList.split(columns)))
          .apply(
              WriteEvents.to(Warehouse.TABLE)
                  .withCatalog(Catalogs.from(options))
                  .withColumnTypes("_kafka_key:string"));
      run = start(pipeline);
    } else {
      run = start(topic, "--metadataColumns=" + columns, "--columnTypes=_kafka_key:string");
    }
    run.until(
        "the row and the reject",
        () -> warehouse.count(Warehouse.TABLE) == 1 && warehouse.count(Warehouse.REJECTS) == 1);

    Record row = warehouse.rows(Warehouse.TABLE).get(0);
    assertThat(
            Stream.of("topic", "partition", "offset", "timestamp", "key")
                .map(name -> row.getField("_kafka_" + name)))
        .containsExactly(topic.name, 1, 2L, OffsetDateTime.parse("1970-01-01T00:00:01.5Z"), "k");
    assertThat((List<?>) row.getField("_kafka_headers"))
        .extracting(
            header ->
                Arrays.asList(
                    ((Record) header).getField("key"), ((Record) header).getField("value")))
        .containsExactly(Arrays.asList("h", ByteBuffer.wrap(key)), Arrays.asList("h", null));
    Record reject = warehouse.rows(Warehouse.REJECTS).get(0);
    assertThat(List.of(reject.getField("reason"), reject.getField("key")))
        .containsExactly("tombstone", ByteBuffer.wrap(key));
  }

  @Test
  void saslOverTlsWorksAndItsPasswordIsWrittenNowhere() throws Exception {
    Topic topic = new Topic(1);
    topic.send(3);
    Path trust = Files.writeString(folder.resolve("trust"), "changeit\n");
    Path config =
        Files.writeString(
            folder.resolve("job.yaml"),
            """
            bootstrapServers: %s
            topics: [%s]
            commitInterval: 500ms
            externalizedCheckpointsEnabled: true
            stateDir: state
            kafkaProperties:
              security.protocol: SASL_SSL
              sasl.mechanism: PLAIN
              sasl.jaas.config: org.apache.kafka.common.security.plain.PlainLoginModule required username="reader" password="${env:PASS}";
              ssl.truststore.location: %s
              ssl.truststore.password: ${file:%s}
            """
                .formatted(topic.broker.secureServers, topic.name, topic.broker.keyStore, trust));
    List<String> flags = List.of("--config=" + config);

    assertThat(cli(Map.of("PASS", "not-the-password"), "kafka-to-iceberg", flags).exits(1).err())
        .contains("Authentication failed")
        .doesNotContain("not-the-password");
    try (Cli run =
        cli(Map.of("PASS", Broker.PASSWORD, "CALVE_LOG", "info"), "kafka-to-iceberg", flags)) {
      run.untilRows(warehouse, 3);
      run.until("a checkpoint", () -> run.err().contains("Completed checkpoint"));
    }

    // The folder holds the logs, the checkpoints, the job graph in the temporary folder, and the
    // tables.
    for (File file : FileUtils.listFiles(folder.toFile(), null, true)) {
      String content = FileUtils.readFileToString(file, ISO_8859_1);
      assertThat(content.contains(Broker.PASSWORD)).as(file.toString()).isFalse();
    }
  }

  private long ledgerTime(Snapshot snapshot) {
    return warehouse.ledgerAt(snapshot).time();
  }

  /** In this topic an event's id is its offset. */
  private static List<Long> idsInKafka(Topic topic) {
    Map<String, Object> settings =
        Map.of("bootstrap.servers", topic.broker.kafka.bootstrapServers(), "fetch.max.wait.ms", 10);
    try (KafkaConsumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      TopicPartition partition = new TopicPartition(topic.name, 0);
      consumer.assign(List.of(partition));
      consumer.seekToBeginning(List.of(partition));
      List<Long> ids = new ArrayList<>();
      while (consumer.position(partition) < topic.sent()) {
        consumer.poll(Duration.ofMillis(100)).forEach(record -> ids.add(record.offset()));
      }
      return ids;
    }
  }
}
