package dev.calve.e2e.upgrade;

import dev.calve.testing.servers.PubsubEmulator;
import dev.calve.testing.servers.PubsubEmulator.Message;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;

/** The job that {@link FreezePubsub} runs, and a new emulator with its subscription. */
abstract class PubsubScenario extends FrozenScenario {
  static final String COMMAND = "pubsub-to-iceberg";

  @AutoClose private PubsubEmulator pubsub;
  private String topic;
  private String subscription;

  @BeforeEach
  void subscribe() throws IOException, InterruptedException {
    pubsub = new PubsubEmulator(folder);
    topic = pubsub.topic("clicks");
    subscription = pubsub.subscription("clicks", topic, Map.of());
  }

  List<String> source() {
    return List.of(
        "--pubsubRootUrl=http://" + pubsub.environment().get("PUBSUB_EMULATOR_HOST"),
        "--subscription=" + subscription,
        "--idAttribute=event",
        "--stateDir=" + store.resolve("state"),
        "--columnTypes=id:long",
        "--commitInterval=1s",
        "--parallelism=1");
  }

  void publish(long... ids) throws IOException, InterruptedException {
    pubsub.publish(
        topic,
        LongStream.of(ids)
            .mapToObj(id -> new Message("{\"id\":" + id + "}", Map.of("event", "e" + id)))
            .toList());
  }
}
