package dev.calve.e2e.chaos;

import static dev.calve.testing.Exec.args;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.internal.ledger.Ledger;
import dev.calve.internal.ledger.StreamKind;
import dev.calve.internal.table.Replacements;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.data.Record;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** A steady stream of numbered records to a topic of its own. It begins paused. */
abstract class KafkaWorkload implements Workload {
  private static final int PARTITIONS = 3;

  final Rig rig;
  final String topic;

  private final String servers;
  private final Random random;
  private final KafkaProducer<byte[], byte[]> producer;
  private final AtomicReference<Exception> failure = new AtomicReference<>();
  private boolean isPaused = true;
  private long sent;

  /** A record's id is its key too, and chooses its partition. A null value is a tombstone. */
  record Message(long id, String value) {}

  KafkaWorkload(Rig rig, String topic) throws Exception {
    this.rig = rig;
    this.topic = topic;
    random = new Random(rig.seed + topic.hashCode());
    servers = rig.kafka().bootstrapServers();
    rig.kafka().createTopic(topic, PARTITIONS, Map.of());
    producer =
        rig.kafka()
            .producer(
                Map.of(
                    "delivery.timeout.ms", "600000",
                    "max.block.ms", "600000",
                    "max.in.flight.requests.per.connection", "1",
                    "linger.ms", "50"));
    rig.closing(() -> producer.close(Duration.ZERO));
    ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
    rig.closing(clock::shutdownNow);
    var unused = clock.scheduleWithFixedDelay(this::sendNext, 0, 10, TimeUnit.MILLISECONDS);
  }

  abstract List<String> flags();

  /** Makes the next record, and notes what the tables must hold. It has this object's lock. */
  abstract Message next(long number, Random random);

  @Override
  public final List<String> arguments() {
    return args("kafka-to-iceberg", "--bootstrapServers=" + servers, "--topics=" + topic, flags());
  }

  @Override
  public final void pause() {
    synchronized (this) {
      isPaused = true;
    }
    producer.flush();
    assertThat(failure.get()).isNull();
  }

  @Override
  public final synchronized void resume() {
    isPaused = false;
  }

  @Override
  public Optional<String> awaited() {
    Ledger ledger = rig.ledger(anchor());
    long committed =
        ledger.streams().entrySet().stream()
            .filter(stream -> StreamKind.isPartition(stream.getKey()))
            .mapToLong(stream -> stream.getValue().part(0))
            .sum();
    if (committed < sent()) {
      return Optional.of((sent() - committed) + " records of " + topic);
    } else if (!rig.isPaid(ledger)) {
      return Optional.of("the files that " + anchor() + " owes");
    }
    return tables().stream()
        .filter(name -> !Replacements.of(rig.warehouse.table(name)).unfinished().isEmpty())
        .map(name -> "a change of type in " + name)
        .findFirst();
  }

  final synchronized long sent() {
    return sent;
  }

  /** Compares what {@code view} makes of each row. */
  final Comparison comparison(String table, Collection<?> expected, Function<Record, ?> view) {
    return new Comparison(table, expected, rig.warehouse.rows(table).stream().map(view).toList());
  }

  static List<Object> fields(Record row, String... names) {
    return Stream.of(names).map(row::getField).toList();
  }

  static String payload(Record reject) {
    return UTF_8.decode((ByteBuffer) reject.getField("payload")).toString();
  }

  private synchronized void sendNext() {
    if (isPaused) {
      return;
    }
    Message message = next(sent++, random);
    var unused =
        producer.send(
            new ProducerRecord<>(
                topic,
                (int) (message.id % PARTITIONS),
                ("{\"id\":" + message.id + "}").getBytes(UTF_8),
                message.value == null ? null : message.value.getBytes(UTF_8)),
            (metadata, error) -> failure.compareAndSet(null, error));
  }
}
