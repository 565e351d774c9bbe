package dev.calve.internal.source.pulsar;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.internal.ledger.Position;
import dev.calve.internal.source.Start;
import dev.calve.option.OnDataLoss;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.client.api.ReaderBuilder;
import org.apache.pulsar.client.impl.MessageIdImpl;
import org.apache.pulsar.client.impl.TopicMessageIdImpl;
import org.junit.jupiter.api.Test;

class PulsarPartitionReaderTest {
  private static final String TOPIC = "persistent://public/default/t";

  private final Queue<Message<?>> coming = new ArrayDeque<>();

  @Test
  void steadyTrickleIsHandedOnBeforeItFillsAChunk() throws IOException {
    for (int entry = 0; entry < 500; entry++) {
      coming.add(message(entry));
    }
    try (PulsarPartitionReader reader = behind()) {
      assertThat(reader.poll().records().size()).isBetween(1, 100);
    }
  }

  /** A reader that has just learned that there is more. */
  private PulsarPartitionReader behind() throws IOException {
    PulsarConnector connector =
        new PulsarConnector(
            new Cluster("", Map.of(), List.of(TOPIC)),
            null,
            new Start(null, null, null),
            null,
            OnDataLoss.FAIL,
            List.of());
    PulsarPartitionReader reader =
        new PulsarPartitionReader(
            connector, client(), new Partition(TOPIC), Position.START, Position.START);
    assertThat(reader.poll()).isNull();
    return reader;
  }

  private PulsarClient client() {
    Reader<?> reader =
        fake(
            Reader.class,
            (self, method, given) ->
                switch (method.getName()) {
                  case "readNext" -> (int) given[0] == 0 ? null : awaitNext();
                  case "getLastMessageIdsAsync" ->
                      completedFuture(
                          List.of(new TopicMessageIdImpl(TOPIC, new MessageIdImpl(1, 499, -1))));
                  default -> null;
                });
    ReaderBuilder<?> builder =
        fake(
            ReaderBuilder.class,
            (self, method, given) ->
                method.getName().equals("createAsync") ? completedFuture(reader) : self);
    return fake(PulsarClient.class, (self, method, given) -> builder);
  }

  /** Each message takes a moment to come. */
  private Message<?> awaitNext() throws InterruptedException {
    Thread.sleep(5);

    return coming.poll();
  }

  private static Message<?> message(long entry) {
    return fake(
        Message.class,
        (self, method, given) ->
            switch (method.getName()) {
              case "getMessageId" -> new MessageIdImpl(1, entry, -1);
              case "getEncryptionCtx" -> Optional.empty();
              case "getPublishTime" -> 1L;
              case "hasKey" -> false;
              case "getData" -> new byte[] {'{', '}'};
              default -> throw new UnsupportedOperationException(method.getName());
            });
  }

  /** Pulsar's interfaces have dozens of methods each. */
  private static <T> T fake(Class<T> kind, InvocationHandler answers) {
    return kind.cast(Proxy.newProxyInstance(kind.getClassLoader(), new Class<?>[] {kind}, answers));
  }
}
