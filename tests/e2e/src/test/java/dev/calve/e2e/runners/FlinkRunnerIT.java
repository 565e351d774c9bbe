package dev.calve.e2e.runners;

import dev.calve.testing.RunnerContract;
import dev.calve.testing.Scenario;
import java.util.List;
import org.junit.jupiter.api.Test;

class FlinkRunnerIT extends RunnerContract {
  @Override
  protected List<String> runner() {
    return List.of(Scenario.FLINK, "--parallelism=2", "--numberOfExecutionRetries=0");
  }

  @Test
  void boundedRowsMakeOneSnapshotInStreamingModeToo() {
    checkRowsInSessions(pipeline("--streaming"));
  }
}
