package dev.calve.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Map;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.util.CoderUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StoredJsonTest {
  record State(Map<String, Integer> counts) {}

  private final State state = new State(Map.of("b", 2, "a", 1));

  @Test
  void writesItsVersionAndKeysInOrder() {
    assertThat(StoredJson.write(2, state))
        .isEqualTo("{\"version\":2,\"counts\":{\"a\":1,\"b\":2}}");
  }

  @Test
  void readsOlderVersionsAndRefusesNewerOnes() {
    String json = StoredJson.write(2, state);

    assertThat(StoredJson.read("the state", 3, State.class, json)).isEqualTo(state);
    assertThatThrownBy(() -> StoredJson.read("the state", 1, State.class, json))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("Upgrade Calve");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "null", "{", "{}", "{\"version\":1,\"counts\":3}"})
  void refusesDamage(String json) {
    assertThatThrownBy(() -> StoredJson.read("the state", 1, State.class, json))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("damaged");
  }

  @Test
  void coderReadsOlderStateAndRefusesNewer() throws IOException {
    StoredJsonCoder<State> coder = new StoredJsonCoder<>(State.class);

    assertThat(CoderUtils.decodeFromByteArray(coder, stateAt(1))).isEqualTo(state);
    assertThatThrownBy(
            () -> CoderUtils.decodeFromByteArray(coder, stateAt(StoredJson.STATE_VERSION + 1)))
        .hasMessageContainingAll("the job's state", "Upgrade Calve");
  }

  private byte[] stateAt(int version) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    StringUtf8Coder.of().encode(StoredJson.write(version, state), bytes);
    return bytes.toByteArray();
  }
}
