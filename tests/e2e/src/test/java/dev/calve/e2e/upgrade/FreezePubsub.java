package dev.calve.e2e.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.testing.servers.Daemon;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Writes the archives that {@link StoredPubsubIT} opens, with a {@link Release}. */
class FreezePubsub extends PubsubScenario {
  @Test
  void stateFolders() throws Exception {
    publish(0, 1);
    Daemon first = launch(COMMAND, source());
    first.until("two rows", () -> table.ids(TABLE).size() == 2);
    first.interrupt().awaitEnd();
    freeze("pubsub-stopped");

    // A commit is tried only after its checkpoint, so this one is then in nothing but the state.
    publish(2);
    killWhen(TABLE, () -> true, COMMAND, source());
    assertThat(table.ids(TABLE)).hasSize(2);
    freeze("pubsub-killed");
  }

  private void freeze(String name) throws IOException {
    try (Stream<Path> all = Files.walk(store.resolve("state"))) {
      for (Path metadata : all.filter(file -> file.endsWith("_metadata")).toList()) {
        Frozen.hidePath(metadata.getParent(), store);
      }
    }
    Frozen.freeze(Frozen.versionToFreeze(), name);
  }
}
