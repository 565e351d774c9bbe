package dev.calve.internal.source.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.internal.ledger.Position;
import java.util.Random;
import org.junit.jupiter.api.Test;

class PartitionPositionTest {
  @Test
  void storedTextKeepsItsMeaning() {
    assertThat(PartitionPosition.parse(Position.parse("1500")))
        .isEqualTo(PartitionPosition.at(1500));
    assertThat(PartitionPosition.parse(Position.parse("100:40#5.rs.z.2@a")))
        .isEqualTo(new PartitionPosition(100, 40, new RecordProof(37, 5, 1000, 35), 10));
  }

  @Test
  void positionsSurviveStorageAndStayInOrderHoweverTheOffsetJumps() {
    Random random = new Random(1);
    PartitionPosition at = PartitionPosition.at(50);
    for (int i = 0; i < 1_000; i++) {
      long offset = 10L + random.nextInt(100);
      RecordProof proof =
          new RecordProof(
              offset - 1 - random.nextInt(3),
              random.nextInt(5) - 1,
              random.nextLong(),
              random.nextLong(1L << 32));
      PartitionPosition next = at.jumpTo(offset, random.nextBoolean() ? proof : null);

      assertThat(PartitionPosition.parse(Position.parse(next.position().toString())))
          .isEqualTo(next);
      assertThat(at.position().isBefore(next.position())).isEqualTo(offset != at.offset());
      at = next;
    }
  }
}
