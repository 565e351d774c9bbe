package dev.calve.internal.kinesis;

import static java.util.Objects.requireNonNullElse;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.Causes;
import dev.calve.internal.config.GaveUpException;
import dev.calve.internal.ledger.Origin;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.ledger.StreamKind;
import dev.calve.internal.source.Connector;
import dev.calve.internal.source.Cursor;
import dev.calve.internal.source.Start;
import dev.calve.option.OnDataLoss;
import java.time.Instant;
import java.util.List;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.kinesis.KinesisClient;
import software.amazon.awssdk.services.kinesis.model.ResourceNotFoundException;

/**
 * A Kinesis stream as a source. Each shard is one of the ledger's streams.
 *
 * @param created when the stream was made, in epoch seconds. One that is made again has the same
 *     names for its shards.
 * @param until the arrival time, in epoch milliseconds, after which it may end; null to go on for
 *     ever
 */
public record KinesisConnector(
    Account account,
    long created,
    Start start,
    @Nullable Long until,
    boolean isSample,
    OnDataLoss onDataLoss,
    List<String> metadataColumns)
    implements Connector {
  /** Refuses a stream that is not there. */
  public static KinesisConnector of(
      Account account, Start start, OnDataLoss onDataLoss, List<String> metadataColumns) {
    try (KinesisClient client = account.connect()) {
      return new KinesisConnector(
          account,
          Shards.describe(client, account).streamCreationTimestamp().getEpochSecond(),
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
  public boolean isBounded() {
    return until != null;
  }

  @Override
  public Connector untilNow() {
    return new KinesisConnector(
        account,
        created,
        start,
        requireNonNullElse(until, System.currentTimeMillis()),
        isSample,
        onDataLoss,
        metadataColumns);
  }

  @Override
  public Connector forSample() {
    return new KinesisConnector(
        account,
        created,
        start,
        System.currentTimeMillis(),
        true,
        OnDataLoss.SKIP,
        metadataColumns);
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
    return start.asTime(prefix());
  }

  @Override
  public Schema metadata() {
    return KinesisMetadata.schema(metadataColumns);
  }

  @Override
  public Cursor open(Origin origin) {
    Position began = origin.of(prefix());
    return new KinesisCursor(
        this, account.connect(), began.isStart() ? null : Instant.ofEpochMilli(began.part(0)));
  }

  /** What comes before a shard's id in the name of its stream. */
  String prefix() {
    return StreamKind.KINESIS.stream(account.name() + "/" + created + "/");
  }
}
