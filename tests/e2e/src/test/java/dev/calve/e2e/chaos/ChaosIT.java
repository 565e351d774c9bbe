package dev.calve.e2e.chaos;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A short run of each scenario but the upgrade, which needs release 0.1.0 from the repository's
 * history. {@code tests/chaos} makes long runs of them all.
 */
class ChaosIT {
  @ParameterizedTest
  @CsvSource({"KAFKA, 11", "MIRROR, 3", "TABLES, 3", "DATAFLOW, 3"})
  void nothingIsLostOrDoubled(ChaosScenario scenario, int faults) throws Exception {
    ChaosRun.run(scenario, faults, 1);
  }
}
