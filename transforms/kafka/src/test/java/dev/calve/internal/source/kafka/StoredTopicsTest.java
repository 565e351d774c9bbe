package dev.calve.internal.source.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.internal.ledger.Origin;
import dev.calve.internal.ledger.Position;
import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

/** The streams that a running reader uses while brokers are upgraded under it. */
class StoredTopicsTest {
  private static final KafkaPartition NO_ID = new KafkaPartition("t", Uuid.ZERO_UUID, 0);
  private static final KafkaPartition FIRST = new KafkaPartition("t", new Uuid(1, 1), 0);
  private static final KafkaPartition SECOND = new KafkaPartition("t", new Uuid(2, 2), 0);

  @Test
  void topicKeepsItsStreamWhenItGainsOrLosesAnId() {
    assertThat(new StoredTopics(at(NO_ID), Origin.BEGINNING).streamOf(FIRST))
        .isEqualTo(NO_ID.stream());
    assertThat(new StoredTopics(Map.of(), new Origin(at(NO_ID))).streamOf(FIRST))
        .isEqualTo(NO_ID.stream());
    assertThat(new StoredTopics(at(FIRST), Origin.BEGINNING).streamOf(NO_ID))
        .isEqualTo(FIRST.stream());
  }

  @Test
  void topicThatHasHadAnIdIsNewUnderAnotherEvenIfItBeganWithNone() {
    assertThat(new StoredTopics(at(FIRST), new Origin(at(NO_ID))).streamOf(SECOND))
        .isEqualTo(SECOND.stream());
  }

  private static Map<String, Position> at(KafkaPartition partition) {
    return Map.of(partition.stream(), Position.of(7));
  }
}
