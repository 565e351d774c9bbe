package dev.calve.e2e.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.testing.servers.Daemon;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The launcher goes on from the state folders that {@link FreezePubsub} left in each version. */
class StoredPubsubIT extends PubsubScenario {
  @ParameterizedTest
  @MethodSource(VERSIONS)
  void jobGoesOnFromItsSavepoint(String version) throws Exception {
    Frozen.thaw(version, "pubsub-stopped");

    assertThat(runToNewEvent()).containsPattern("Resuming from .*savepoint-");

    assertThat(table.ids(TABLE)).containsExactly(0L, 1L, 3L);
  }

  @ParameterizedTest
  @MethodSource(VERSIONS)
  void checkpointCommitsTheMessageThatOnlyItHas(String version) throws Exception {
    Frozen.thaw(version, "pubsub-killed");

    assertThat(runToNewEvent()).containsPattern("Resuming from .*chk-");

    assertThat(table.ids(TABLE)).containsExactly(0L, 1L, 2L, 3L);
  }

  /** Returns the job's log. */
  private String runToNewEvent() throws Exception {
    publish(3);
    Daemon run = launch(COMMAND, source());
    run.until("the new row", () -> table.ids(TABLE).contains(3L));
    return run.interrupt().awaitEnd();
  }
}
