package dev.calve.e2e.runners;

import dev.calve.testing.RunnerContract;
import dev.calve.testing.Scenario;
import java.util.List;

class DirectRunnerIT extends RunnerContract {
  @Override
  protected List<String> runner() {
    return List.of(Scenario.DIRECT, "--targetParallelism=2", "--experiments=use_deprecated_read");
  }
}
