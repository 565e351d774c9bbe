package dev.calve.internal.source.pulsar;

import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.internal.ledger.Position;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecentJumpsTest {

  private static final Position FROM = Position.of(7, 8, 0);
  private static final Position OWN = Position.of(9, 500, 1);

  private final RecentJumps jumps = new RecentJumps();

  @ParameterizedTest
  @CsvSource({"500, 1000, true", "1, 3600000, true", "500, 3600000, false"})
  void jumpIsForgottenOnlyAfterBothTimeAndMessages(int messages, long published, boolean isKept) {
    jumps.add(0, FROM);
    IntStream.range(0, messages).forEach(any -> jumps.add(published, null));

    Position stored =
        Position.parse(new MessageProof(published, jumps.resume(OWN)).attachTo(OWN).toString());

    assertThat(stored).hasToString("9:500:1#" + published + (isKept ? "@7:8:0" : ""));
    assertThat(MessageProof.resume(stored)).isEqualTo(isKept ? FROM : OWN);
  }
}
