package dev.calve.e2e.chaos;

import dev.calve.internal.table.SummaryKeys;
import dev.calve.testing.servers.RestServer;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.rest.HTTPRequest;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.apache.iceberg.util.PropertyUtil;

/** Iceberg's REST server in front of a catalog. It can be down, or hide a commit's outcome. */
final class FaultyRestCatalog implements AutoCloseable {
  enum State {
    HEALTHY,
    DOWN,
    LOSES_ANSWERS,
    COMMITS_LATE
  }

  /** A snapshot that has landed. */
  record Commit(String table, Map<String, String> summary) {
    boolean isMaintenance() {
      return summary.containsKey(SummaryKeys.MAINTENANCE);
    }

    long number(String key) {
      return PropertyUtil.propertyAsLong(summary, key, 0);
    }
  }

  volatile State state = State.HEALTHY;
  final AtomicInteger failedRequests = new AtomicInteger();

  private final Queue<Commit> commits = new ConcurrentLinkedQueue<>();
  private final ScheduledExecutorService later = Executors.newSingleThreadScheduledExecutor();
  private final Random random;
  private final RestServer server;

  FaultyRestCatalog(Catalog behind, long seed) throws Exception {
    random = new Random(seed);
    server =
        new RestServer(
            new RESTCatalogAdapter(behind) {
              @Override
              protected <T extends RESTResponse> T execute(
                  HTTPRequest request,
                  Class<T> type,
                  Consumer<ErrorResponse> onError,
                  Consumer<Map<String, String>> onHeaders) {
                State now = state;
                if (now != State.DOWN && !(request.body() instanceof UpdateTableRequest)) {
                  return super.execute(request, type, onError, onHeaders);
                }
                if (now == State.HEALTHY) {
                  return note(request, super.execute(request, type, onError, onHeaders));
                }
                Runnable land =
                    () ->
                        note(request, super.execute(request, type, conflict -> {}, headers -> {}));
                if (now == State.COMMITS_LATE) {
                  var unused = later.schedule(land, random.nextInt(3_000), TimeUnit.MILLISECONDS);
                } else if (now == State.LOSES_ANSWERS) {
                  land.run();
                }
                failedRequests.incrementAndGet();
                throw new RESTException("injected failure");
              }
            });
  }

  String uri() {
    return server.uri();
  }

  Stream<Commit> commits() {
    return commits.stream();
  }

  @Override
  public void close() {
    server.close();
    later.shutdownNow();
  }

  /** {@code response} is null if the commit was refused. */
  private <T> T note(HTTPRequest request, T response) {
    for (MetadataUpdate update : ((UpdateTableRequest) request.body()).updates()) {
      if (response != null && update instanceof MetadataUpdate.AddSnapshot added) {
        String table = request.path().replaceFirst(".*namespaces/(.*)/tables/", "$1.");
        commits.add(new Commit(table, added.snapshot().summary()));
      }
    }
    return response;
  }
}
