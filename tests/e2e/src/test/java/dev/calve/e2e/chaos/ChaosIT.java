package dev.calve.e2e.chaos;

import org.junit.jupiter.api.Test;

/** A short run of one scenario. The others take minutes each, so {@code tests/chaos} runs them. */
class ChaosIT {
  @Test
  void nothingIsLostOrDoubled() throws Exception {
    ChaosRun.run(ChaosScenario.KAFKA, 11, 1);
  }
}
