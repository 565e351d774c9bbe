package dev.calve.internal.source.cdc.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class BinlogPlacesTest {
  private static final String SERVER = "00000000-0000-0000-0000-000000000001";

  @Test
  void offsetsGoOnPastFourGigabytes() {
    Random random = new Random(1);
    for (long offset = BinlogStream.FIRST_OFFSET; offset < 20L << 30; ) {
      long end = offset + random.nextInt(19, 1 << 30);
      assertThat(BinlogStream.endAfter(offset, (int) end)).isEqualTo(end);
      offset = end;
    }
  }

  @Test
  void gtidsHoldJustWhatWasAddedInAnyOrder() {
    Random random = new Random(1);
    Set<Long> model = new HashSet<>();
    GtidSet set = GtidSet.parse("").orElseThrow();
    while (model.size() < 100) {
      long number = random.nextLong(1, 101);
      assertThat(set.add(SERVER, number)).isEqualTo(model.add(number));
      set = GtidSet.parse(set.toString()).orElseThrow();
    }
    assertThat(set).hasToString(SERVER + ":1-100");
  }
}
