package dev.calve.internal.pulsar;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.Causes;
import dev.calve.internal.config.Secrets;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;

/** How to reach some topics, which are given by their full names. */
public record Cluster(String url, Map<String, String> properties, List<String> topics)
    implements Serializable {
  private static final int CALL_SECONDS = 10;

  PulsarClient connect() {
    try {
      return PulsarClient.builder()
          .operationTimeout(CALL_SECONDS, TimeUnit.SECONDS)
          .loadConf(new HashMap<>(Secrets.expand(properties)))
          .serviceUrl(Secrets.expand(url))
          .build();
    } catch (BadOptionException e) {
      throw e;
    } catch (PulsarClientException | RuntimeException e) {
      throw new BadOptionException(
          "Cannot make a client for Pulsar. Check --serviceUrl and --pulsarProperties. "
              + Causes.describe(e),
          e);
    }
  }

  List<Partition> partitions(PulsarClient client) {
    List<Partition> all = new ArrayList<>();
    for (String topic : topics) {
      try {
        answer(client.getPartitionsForTopic(topic, false))
            .forEach(name -> all.add(new Partition(name)));
      } catch (UncheckedIOException e) {
        if (e.getCause() instanceof PulsarClientException.NotFoundException
            || e.getCause() instanceof PulsarClientException.TopicDoesNotExistException) {
          throw new BadOptionException(
              "Cannot read the topic " + topic + ": there is none. Check --topics.", e);
        }
        throw e;
      }
    }
    return all.stream().distinct().toList();
  }

  static <T> T answer(CompletableFuture<T> request) {
    try {
      return request.orTimeout(2 * CALL_SECONDS, TimeUnit.SECONDS).join();
    } catch (CompletionException e) {
      throw new UncheckedIOException(
          e.getCause() instanceof IOException failure ? failure : new IOException(e.getCause()));
    }
  }

  /** Leaves the properties out. */
  @Override
  public String toString() {
    return "Pulsar at " + Secrets.redact(url);
  }
}
