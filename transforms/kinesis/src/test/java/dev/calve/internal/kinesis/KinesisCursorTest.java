package dev.calve.internal.kinesis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.internal.ledger.Position;
import dev.calve.internal.source.Cursor;
import dev.calve.internal.source.Start;
import dev.calve.option.OnDataLoss;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.services.kinesis.KinesisClient;
import software.amazon.awssdk.services.kinesis.model.DescribeStreamSummaryRequest;
import software.amazon.awssdk.services.kinesis.model.DescribeStreamSummaryResponse;
import software.amazon.awssdk.services.kinesis.model.GetRecordsRequest;
import software.amazon.awssdk.services.kinesis.model.GetRecordsResponse;
import software.amazon.awssdk.services.kinesis.model.GetShardIteratorRequest;
import software.amazon.awssdk.services.kinesis.model.GetShardIteratorResponse;
import software.amazon.awssdk.services.kinesis.model.ListShardsRequest;
import software.amazon.awssdk.services.kinesis.model.ListShardsResponse;
import software.amazon.awssdk.services.kinesis.model.Shard;

class KinesisCursorTest {
  private static final String PARENT = "shardId-000000000000";
  private static final String CHILD = "shardId-000000000001";

  // As a sample it waits for no ledger.
  private final KinesisConnector bounded =
      new KinesisConnector(
          new Account("s", Map.of()),
          0,
          new Start(null, null, null),
          System.currentTimeMillis() - 1_000,
          true,
          OnDataLoss.FAIL,
          List.of());

  @Test
  void boundedReadEndsAParentSoThatItsChildrenCanStart() throws IOException {
    assertThat(firstPollIsTheLast(PARENT)).isFalse();
  }

  @Test
  void boundedReadStopsInAShardWithNoChildrenOnceItHasCaughtUp() throws IOException {
    assertThat(firstPollIsTheLast(CHILD)).isTrue();
  }

  private boolean firstPollIsTheLast(String shard) throws IOException {
    try (Cursor cursor = new KinesisCursor(bounded, new Resharded(), null)) {
      assertThat(cursor.list(Map.of())).hasSize(2);
      cursor.seek(bounded.prefix() + shard, Position.START);
      assertThat(cursor.poll()).singleElement().matches(polled -> !polled.end().isEnd());
      return cursor.isAtEnd();
    }
  }

  /** Each shard's newest record has just arrived, and its page does not say that it is the last. */
  private static final class Resharded implements KinesisClient {
    @Override
    public DescribeStreamSummaryResponse describeStreamSummary(DescribeStreamSummaryRequest any) {
      return DescribeStreamSummaryResponse.builder()
          .streamDescriptionSummary(
              stream -> stream.streamCreationTimestamp(Instant.EPOCH).retentionPeriodHours(24))
          .build();
    }

    @Override
    public ListShardsResponse listShards(ListShardsRequest any) {
      return ListShardsResponse.builder()
          .shards(
              Shard.builder().shardId(PARENT).build(),
              Shard.builder().shardId(CHILD).parentShardId(PARENT).build())
          .build();
    }

    @Override
    public GetShardIteratorResponse getShardIterator(GetShardIteratorRequest any) {
      return GetShardIteratorResponse.builder().shardIterator("first").build();
    }

    @Override
    public GetRecordsResponse getRecords(GetRecordsRequest any) {
      return GetRecordsResponse.builder()
          .records(
              software.amazon.awssdk.services.kinesis.model.Record.builder()
                  .sequenceNumber("1")
                  .partitionKey("k")
                  .data(SdkBytes.fromUtf8String("{}"))
                  .approximateArrivalTimestamp(Instant.now())
                  .build())
          .millisBehindLatest(0L)
          .nextShardIterator("next")
          .build();
    }

    @Override
    public String serviceName() {
      return SERVICE_NAME;
    }

    @Override
    public void close() {}
  }
}
