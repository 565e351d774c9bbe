package dev.calve.internal.source.pulsar;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.config.Retry;
import dev.calve.internal.ledger.Origin;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.source.StreamCursor;
import dev.calve.internal.source.StreamReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.pulsar.client.api.PulsarClient;

/** The partitions of some topics, on one client. */
final class PulsarCursor extends StreamCursor {
  private final PulsarConnector connector;
  private final Origin origin;
  private final PulsarClient client;
  private final Map<String, Partition> listed = new HashMap<>();

  PulsarCursor(PulsarConnector connector, Origin origin) {
    this.connector = connector;
    this.origin = origin;
    this.client = connector.cluster().connect();
  }

  @Override
  protected List<Listed> streams(Map<String, Position> committed) {
    Map<String, String> ends = connector.ends();
    List<Listed> streams = new ArrayList<>();
    for (Partition partition :
        Retry.run(
            "list the topics of " + connector.cluster(),
            Retry.OUTAGE,
            () -> connector.cluster().partitions(client))) {
      if (ends == null || ends.containsKey(partition.stream())) {
        listed.put(partition.stream(), partition);
        streams.add(
            new Listed(partition.stream(), partition.topic().hashCode() + partition.number()));
      }
    }
    return streams;
  }

  @Override
  protected StreamReader open(String stream, Position from) {
    Partition partition = requireNonNull(listed.get(stream));
    return Retry.run(
        "read " + partition.name(),
        Retry.OUTAGE,
        () -> new PulsarPartitionReader(connector, client, partition, from, origin.of(stream)));
  }

  @Override
  protected void disconnect() throws IOException {
    client.close();
  }
}
