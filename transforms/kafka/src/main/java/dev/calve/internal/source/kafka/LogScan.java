package dev.calve.internal.source.kafka;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.ApiVersions;
import org.apache.kafka.clients.ClientRequest;
import org.apache.kafka.clients.ClientUtils;
import org.apache.kafka.clients.DefaultHostResolver;
import org.apache.kafka.clients.ManualMetadataUpdater;
import org.apache.kafka.clients.NetworkClient;
import org.apache.kafka.clients.NetworkClientUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.NetworkException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.RecordBatch;
import org.apache.kafka.common.requests.FetchRequest;
import org.apache.kafka.common.requests.FetchResponse;
import org.apache.kafka.common.utils.LogContext;
import org.apache.kafka.common.utils.Time;
import org.jspecify.annotations.Nullable;

/**
 * Tells offsets that compaction has removed from those of transaction markers and aborted records.
 * A consumer passes over both alike, so this fetches batches itself and reads only their headers.
 */
final class LogScan implements AutoCloseable {
  /** The last version of the fetch request that identifies topics by name, not by id. */
  private static final short FETCH_VERSION = 12;

  private static final int FETCH_BYTES = 1 << 20;
  private static final int TIMEOUT_MILLIS = 15_000;

  /** A range of offsets with no gaps, up to but not including {@code to}. */
  private record OffsetRange(long from, long to) {}

  private final Clients clients;
  private final Admin admin;
  private final Map<KafkaPartition, OffsetRange> gapless = new HashMap<>();
  private @Nullable Metrics metrics;
  private @Nullable NetworkClient network;

  LogScan(Clients clients, Admin admin) {
    this.clients = clients;
    this.admin = admin;
  }

  /** Whether the log has every offset from {@code from} up to but not including {@code to}. */
  boolean hasAll(KafkaPartition partition, long from, long to) {
    OffsetRange known = gapless.get(partition);
    long next = known != null && known.from() <= from ? Math.max(from, known.to()) : from;
    while (next < to) {
      long reached = gaplessUntil(partition, next);
      if (reached == next) {
        return false;
      }
      next = reached;
    }
    gapless.put(partition, new OffsetRange(from, next));
    return true;
  }

  @Override
  public void close() {
    gapless.clear();
    if (network != null) {
      network.close();
      network = null;
    }
    if (metrics != null) {
      metrics.close();
      metrics = null;
    }
  }

  private long gaplessUntil(KafkaPartition partition, long from) {
    FetchResponseData.PartitionData fetched = fetch(partition, from);
    Errors error = Errors.forCode(fetched.errorCode());
    if (error != Errors.OFFSET_OUT_OF_RANGE) {
      error.maybeThrow();
    }
    long next = from;
    for (RecordBatch batch : FetchResponse.recordsOrFail(fetched).batches()) {
      // A batch keeps its first and last offset when records are removed from it.
      long offsets = batch.nextOffset() - batch.baseOffset();
      Integer records = batch.countOrNull();
      if (batch.baseOffset() > next || records == null || records != offsets) {
        break;
      }
      next = Math.max(next, batch.nextOffset());
    }
    return next;
  }

  private FetchResponseData.PartitionData fetch(KafkaPartition partition, long offset) {
    Node leader = Topics.leader(admin, partition);
    FetchRequest.Builder request =
        FetchRequest.Builder.forConsumer(
            FETCH_VERSION,
            0,
            0,
            Map.of(
                partition.key(),
                new FetchRequest.PartitionData(
                    Uuid.ZERO_UUID, offset, -1, FETCH_BYTES, Optional.empty())));
    NetworkClient client = connect();
    Time time = Time.SYSTEM;
    try {
      while (NetworkClientUtils.awaitReady(client, leader, time, TIMEOUT_MILLIS)) {
        ClientRequest call =
            client.newClientRequest(leader.idString(), request, time.milliseconds(), true);
        FetchResponse response =
            (FetchResponse) NetworkClientUtils.sendAndReceive(client, call, time).responseBody();
        response.error().maybeThrow();
        if (!response.data().responses().isEmpty()) {
          return response.data().responses().get(0).partitions().get(0);
        }
        // A broker answers with nothing while the account is over its quota.
        time.sleep(response.throttleTimeMs());
      }
      throw new TimeoutException("The leader of " + partition + " does not answer");
    } catch (IOException e) {
      throw new NetworkException(e);
    }
  }

  private NetworkClient connect() {
    if (network == null) {
      metrics = new Metrics();
      network =
          ClientUtils.createNetworkClient(
              clients.connection(),
              "calve-log-scan",
              metrics,
              "calve",
              new LogContext(),
              new ApiVersions(),
              Time.SYSTEM,
              1,
              TIMEOUT_MILLIS,
              new ManualMetadataUpdater(),
              new DefaultHostResolver());
    }
    return network;
  }
}
