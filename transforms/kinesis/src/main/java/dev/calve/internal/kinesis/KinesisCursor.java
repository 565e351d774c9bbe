package dev.calve.internal.kinesis;

import dev.calve.internal.ledger.Position;
import dev.calve.internal.source.DataLoss;
import dev.calve.internal.source.StreamCursor;
import dev.calve.internal.source.StreamReader;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.kinesis.KinesisClient;
import software.amazon.awssdk.services.kinesis.model.Shard;

/** The shards of one stream, open and closed. */
final class KinesisCursor extends StreamCursor {
  private final KinesisConnector connector;
  private final @Nullable Instant origin;
  private final Shards shards;

  /** The ids of each shard's parents, of those that Kinesis still has. */
  private Map<String, List<String>> parents = Map.of();

  /**
   * Shards that expired before the table had their end. They are listed so that the ledger can mark
   * them as ended.
   */
  private final Set<String> skipped = new TreeSet<>();

  KinesisCursor(KinesisConnector connector, KinesisClient client, @Nullable Instant origin) {
    this.connector = connector;
    this.origin = origin;
    this.shards = new Shards(connector, client);
  }

  @Override
  protected List<Listed> streams(Map<String, Position> committed) {
    List<Shard> all = shards.list();
    Set<String> ids = all.stream().map(Shard::shardId).collect(Collectors.toSet());
    parents =
        all.stream()
            .collect(
                Collectors.toMap(
                    Shard::shardId,
                    shard ->
                        Stream.of(shard.parentShardId(), shard.adjacentParentShardId())
                            .filter(ids::contains)
                            .toList()));
    skipExpired(committed);
    return Stream.concat(parents.keySet().stream(), skipped.stream())
        .distinct()
        .sorted()
        .map(id -> new Listed(connector.prefix() + id, (int) number(id)))
        .toList();
  }

  private void skipExpired(Map<String, Position> committed) {
    // Shards are numbered in the order in which they are made. A higher one is newer than the list.
    long newest = parents.keySet().stream().mapToLong(KinesisCursor::number).max().orElse(0);
    committed.forEach(
        (stream, position) -> {
          String id = stream.substring(stream.lastIndexOf('/') + 1);
          if (stream.startsWith(connector.prefix())
              && !position.isEnd()
              && !parents.containsKey(id)
              && number(id) < newest
              && skipped.add(id)) {
            DataLoss.report(
                connector.onDataLoss(),
                "the last records of " + id + " in " + connector.account(),
                "the shard has expired");
          }
        });
  }

  @Override
  protected StreamReader open(String stream, Position from) {
    String id = stream.substring(connector.prefix().length());
    // Its children wait for its end, so a bounded read cannot stop short of that.
    boolean hasChildren = parents.values().stream().anyMatch(each -> each.contains(id));
    Long until = hasChildren ? null : connector.until();
    return new ShardReader(connector, shards, id, origin, until, from, () -> parents.get(id));
  }

  @Override
  protected void disconnect() {
    shards.close();
  }

  private static long number(String shardId) {
    return Long.parseLong(shardId.substring(shardId.indexOf('-') + 1));
  }
}
