package dev.calve.internal.source.kinesis;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.Causes;
import dev.calve.internal.config.GaveUpException;
import dev.calve.internal.ledger.LedgerView;
import dev.calve.internal.ledger.Origin;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.ledger.Range;
import dev.calve.internal.ledger.StreamKind;
import dev.calve.internal.source.Connector;
import dev.calve.internal.source.Cursor;
import dev.calve.internal.source.Start;
import dev.calve.option.OnDataLoss;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.kinesis.KinesisClient;
import software.amazon.awssdk.services.kinesis.model.ResourceNotFoundException;

/**
 * A Kinesis stream as a source. Each shard is one of the ledger's streams.
 *
 * @param end null to go on for ever
 */
public record KinesisConnector(
    Account account,
    Identity identity,
    Start start,
    @Nullable End end,
    boolean isSample,
    OnDataLoss onDataLoss,
    List<String> metadataColumns)
    implements Connector {
  /**
   * Where a bounded read ends. All readers must agree on the shards, or after a reshard one would
   * wait for the end of a parent in which another has stopped.
   *
   * @param millis the arrival time after which it may end
   * @param shards the ids of those that existed just after that time
   */
  record End(long millis, Set<String> shards) implements Serializable {}

  /** Refuses a stream that is not there. */
  public static KinesisConnector of(
      Account account, Start start, OnDataLoss onDataLoss, List<String> metadataColumns) {
    try (KinesisClient client = account.connect()) {
      return new KinesisConnector(
          account,
          Identity.of(ShardClient.describe(client, account)),
          start,
          null,
          false,
          onDataLoss,
          metadataColumns);
    } catch (ResourceNotFoundException e) {
      throw new BadOptionException(
          "Cannot read " + account + ": there is none. Check --stream, and the region.", e);
    } catch (SdkException e) {
      throw new GaveUpException(
          "Cannot reach " + account + ". Check --kinesisProperties. " + Causes.describe(e), e);
    }
  }

  @Override
  public boolean waitsForCommits() {
    return true;
  }

  @Override
  public boolean isBounded() {
    return end != null;
  }

  @Override
  public KinesisConnector untilNow() {
    long now = System.currentTimeMillis();
    End known = end != null ? end : new End(now, ask(ShardClient::ids));
    return new KinesisConnector(
        account, identity, start, known, isSample, onDataLoss, metadataColumns);
  }

  @Override
  public Connector forSample() {
    return new KinesisConnector(
        account, identity, start, untilNow().end, true, OnDataLoss.SKIP, metadataColumns);
  }

  @Override
  public boolean tellsExtent() {
    return true;
  }

  @Override
  public boolean readsTopics() {
    return true;
  }

  @Override
  public Origin resolveOrigin() {
    return ask(shards -> ShardOrigins.resolve(this, shards));
  }

  @Override
  public Map<String, Range> resume(Supplier<LedgerView> ledger, Origin origin) {
    Map<String, Position> known = new HashMap<>(origin.streams());
    known.putAll(ledger.get().ledger().streams());
    identity.check(this, known);
    return Map.of();
  }

  @Override
  public Schema metadata() {
    return KinesisMetadata.schema(metadataColumns);
  }

  @Override
  public Cursor open(Origin origin) {
    return new KinesisCursor(this, account.connect(), origin);
  }

  /** What comes before a shard's id in the name of its stream. */
  String prefix() {
    return prefixOfName() + identity.created() + "/";
  }

  /** The part of {@link #prefix} that all Kinesis streams of this name share. */
  String prefixOfName() {
    return StreamKind.KINESIS.stream(account.name() + "/");
  }

  private <T> T ask(Function<ShardClient, T> question) {
    try (ShardClient shards = new ShardClient(this, account.connect())) {
      return question.apply(shards);
    }
  }
}
