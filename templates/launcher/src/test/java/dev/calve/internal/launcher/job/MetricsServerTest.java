package dev.calve.internal.launcher.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.Pulse;
import dev.calve.internal.launcher.options.Flags;
import dev.calve.internal.launcher.options.SinkOptions;
import dev.calve.internal.metrics.LocalMetrics;
import dev.calve.internal.metrics.Metric;
import dev.calve.internal.metrics.Sample;
import dev.calve.internal.table.CatalogSpec;
import dev.calve.internal.table.Destination;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MetricsServerTest {
  private static final Destination DESTINATION =
      Destination.of(new CatalogSpec("unused", Map.of(), Map.of()), "db.t", "db.t_rejects", "p");

  @Test
  void servesOnLoopbackBesideAClientThatHangs() throws Exception {
    try (MetricsServer server = start("--metricsPort=0");
        Socket hanging = new Socket(server.address().getAddress(), server.address().getPort())) {
      assertThat(server.address().getAddress().isLoopbackAddress()).isTrue();
      hanging.getOutputStream().write("GET /met".getBytes(UTF_8));
      LocalMetrics.of(DESTINATION).orElseThrow().post(Metric.ROWS.of(3, "db.t"));

      HttpResponse<String> response = send(server, "GET", "/metrics");
      assertThat(response.headers().firstValue("Content-Type"))
          .contains("text/plain; version=0.0.4; charset=utf-8");
      assertThat(response.body().lines())
          .contains("calve_rows_total{pipeline=\"p\",table=\"db.t\"} 3.0");
      assertThat(send(server, "GET", "/metrics/x").statusCode()).isEqualTo(404);
      assertThat(send(server, "POST", "/metrics").statusCode()).isEqualTo(405);
    }
  }

  @Test
  void usersTextIsEscapedAndTimesAreSeconds() throws Exception {
    try (MetricsServer server = start("--metricsPort=0")) {
      LocalMetrics metrics = LocalMetrics.of(DESTINATION).orElseThrow();
      metrics.post(Metric.ROWS.of(3, "db.\"a\\b\n\u00e9 c"));
      metrics.post(Metric.COMMIT_MILLIS.of(1_050));

      assertThat(send(server, "GET", "/metrics").body().lines())
          .contains(
              "calve_rows_total{pipeline=\"p\",table=\"db.\\\"a\\\\b\\n\u00e9 c\"} 3.0",
              "calve_commit_seconds_total{pipeline=\"p\"} 1.05");
    }
  }

  @Test
  void eachMetricIsScrapedWithItsPinnedNameAndType() throws Exception {
    try (MetricsServer server = start("--metricsPort=0")) {
      LocalMetrics metrics = LocalMetrics.of(DESTINATION).orElseThrow();
      // Each read adds the running commit's time by itself.
      EnumSet.complementOf(EnumSet.of(Metric.COMMIT_RUNNING_MILLIS))
          .forEach(metric -> metrics.post(new Sample(metric, metric.labels(), 1)));

      String text = send(server, "GET", "/metrics").body();

      for (Metric metric : Metric.values()) {
        assertThat(text)
            .contains(
                "# HELP %1$s %2$s\n# TYPE %1$s %3$s\n%1$s{pipeline=\"p\""
                    .formatted(
                        metric.prometheusName(),
                        metric.help(),
                        metric.kind().name().toLowerCase(Locale.ROOT)));
      }
    }
  }

  @Test
  void jobIsLiveFromTheStartAndReadyOnlyWhileItRuns() throws Exception {
    SinkOptions options = options("--metricsPort=0");
    Health health = new Health(options);
    try (MetricsServer server = MetricsServer.start(options, DESTINATION, health)) {
      assertThat(send(server, "GET", "/livez").statusCode()).isEqualTo(200);
      assertThat(send(server, "GET", "/readyz").statusCode()).isEqualTo(503);
      health.setRunning(true);
      assertThat(send(server, "GET", "/readyz").statusCode()).isEqualTo(200);
    }
  }

  @Test
  void pollingBesideAStuckCommitIsNoSignOfLife() throws Exception {
    try (MetricsServer server =
        start("--metricsPort=0", "--stuckAfter=100ms", "--commitInterval=100ms")) {
      Pulse.commitBegan();
      try {
        await()
            .until(
                () -> {
                  Pulse.beatUnlessCommitting();
                  return send(server, "GET", "/livez").body().contains("raise --stuckAfter");
                });
      } finally {
        Pulse.commitEnded();
      }
      await()
          .pollDelay(Duration.ofMillis(300))
          .until(
              () -> {
                Pulse.beatUnlessCommitting();
                return send(server, "GET", "/livez").statusCode() == 200;
              });
    }
  }

  @Test
  void isOffByDefault() {
    assertThat(start()).isNull();
    assertThat(LocalMetrics.of(DESTINATION)).isEmpty();
  }

  @Test
  void portThatIsTakenIsRefused() throws IOException {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      assertThatThrownBy(() -> start("--metricsPort=" + taken.getLocalPort()))
          .isInstanceOf(BadOptionException.class)
          .hasMessageContaining("Choose another --metricsPort");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--metricsPort=65536 | it must be from 0 to 65535",
        "--stuckAfter=soon | Cannot use --stuckAfter=soon",
        "--metricsHost=localhost | without --metricsPort",
        "--metricsPort=0 --flinkMaster=localhost:1 | for a job on a cluster"
      })
  void flagsThatCannotWorkAreRefused(String flags, String message) {
    assertThatThrownBy(() -> MetricsServer.check(options(flags.split(" "))))
        .isInstanceOf(BadOptionException.class)
        .hasMessageContaining(message);
  }

  private static MetricsServer start(String... flags) {
    SinkOptions options = options(flags);
    return MetricsServer.start(options, DESTINATION, new Health(options));
  }

  private static SinkOptions options(String... flags) {
    return Flags.parse(SinkOptions.class, ArrayUtils.addFirst(flags, "--table=db.t"));
  }

  private static HttpResponse<String> send(MetricsServer server, String method, String path)
      throws Exception {
    InetSocketAddress at = server.address();
    URI uri =
        new URI("http", null, at.getAddress().getHostAddress(), at.getPort(), path, null, null);
    return HttpClient.newHttpClient()
        .send(
            HttpRequest.newBuilder(uri).method(method, HttpRequest.BodyPublishers.noBody()).build(),
            HttpResponse.BodyHandlers.ofString());
  }
}
