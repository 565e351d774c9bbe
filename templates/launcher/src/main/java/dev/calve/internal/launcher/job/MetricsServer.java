package dev.calve.internal.launcher.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.Causes;
import dev.calve.internal.launcher.options.SinkOptions;
import dev.calve.internal.launcher.terminal.Terminal;
import dev.calve.internal.metrics.LocalMetrics;
import dev.calve.internal.pipeline.runner.RunnerProfile;
import dev.calve.internal.table.Destination;
import io.prometheus.metrics.config.PrometheusProperties;
import io.prometheus.metrics.exporter.httpserver.MetricsHandler;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import org.apache.iceberg.util.ThreadPools;
import org.jspecify.annotations.Nullable;

/**
 * Serves a job's metrics to Prometheus, and its health to probes. The client's own {@code
 * HTTPServer} would answer every method and every path under {@code /metrics}, so only its handler
 * is used.
 */
final class MetricsServer implements AutoCloseable {
  private static final String PATH = "/metrics";
  private static final int THREADS = 4;
  private static final String CLIENT_TIMEOUT_SECONDS = "10";

  private final HttpServer server;
  private final LocalMetrics metrics;
  private final ExecutorService threads = ThreadPools.newFixedThreadPool("calve-metrics", THREADS);

  private MetricsServer(HttpServer server, Destination destination, Health health) {
    this.server = server;
    this.metrics = LocalMetrics.open(destination);
    PrometheusRegistry registry = new PrometheusRegistry();
    registry.register(new PrometheusCollector(destination.pipelineId(), metrics));
    // Without properties of its own, the client would obey variables and files of other programs.
    HttpHandler scrape = new MetricsHandler(PrometheusProperties.builder().build(), registry);
    Map<String, HttpHandler> paths =
        Map.ofEntries(
            Map.entry(PATH, scrape),
            Map.entry("/livez", exchange -> answerProbe(exchange, health.whyStuck())),
            Map.entry("/readyz", exchange -> answerProbe(exchange, health.whyNotReady())));
    server.setExecutor(threads);
    server.createContext("/", exchange -> answer(exchange, paths));
    server.start();
  }

  static void check(SinkOptions options) {
    Health.stuckAfter(options);
    Integer port = options.getMetricsPort();
    if (port == null) {
      if (options.getMetricsHost() != null) {
        throw new BadOptionException(
            "Cannot use --metricsHost without --metricsPort: name a port too.");
      }
    } else if (port < 0 || port > 65_535) {
      throw new BadOptionException(
          "Cannot use --metricsPort=" + port + ": it must be from 0 to 65535.");
    } else if (!RunnerProfile.of(options).isInProcess(options)) {
      throw new BadOptionException(
          "Cannot use --metricsPort for a job on a cluster: the launcher does not stay. Leave it"
              + " out, and read the same metrics from the runner.");
    }
  }

  /** Returns null without {@code --metricsPort}. */
  static @Nullable MetricsServer start(
      SinkOptions options, Destination destination, Health health) {
    Integer port = options.getMetricsPort();
    if (port == null) {
      return null;
    }
    String host =
        requireNonNullElse(
            options.getMetricsHost(), InetAddress.getLoopbackAddress().getHostAddress());
    // Without these limits, a few clients that stall would hold all the threads for ever.
    System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", CLIENT_TIMEOUT_SECONDS);
    System.getProperties().putIfAbsent("sun.net.httpserver.maxRspTime", CLIENT_TIMEOUT_SECONDS);
    try {
      MetricsServer started =
          new MetricsServer(
              HttpServer.create(new InetSocketAddress(host, port), 0), destination, health);
      Terminal.note(
          "Metrics are at http://%s:%d%s"
              .formatted(
                  host.matches("[^\\[]*:.*") ? "[" + host + "]" : host,
                  started.address().getPort(),
                  PATH));
      return started;
    } catch (IOException e) {
      throw new BadOptionException(
          "Cannot serve metrics on port %d of %s: %s. Choose another --metricsPort or --metricsHost."
              .formatted(port, host, Causes.describe(e)),
          e);
    }
  }

  InetSocketAddress address() {
    return server.getAddress();
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
    metrics.close();
  }

  private static void answer(HttpExchange exchange, Map<String, HttpHandler> paths)
      throws IOException {
    try (exchange) {
      HttpHandler handler = paths.get(exchange.getRequestURI().getPath());
      if (handler == null) {
        exchange.sendResponseHeaders(404, -1);
      } else if (!exchange.getRequestMethod().equals("GET")) {
        exchange.getResponseHeaders().set("Allow", "GET");
        exchange.sendResponseHeaders(405, -1);
      } else {
        handler.handle(exchange);
      }
    }
  }

  private static void answerProbe(HttpExchange exchange, Optional<String> problem)
      throws IOException {
    byte[] body = (problem.orElse("ok") + "\n").getBytes(UTF_8);
    exchange.getResponseHeaders().set("Content-Type", "text/plain; charset=utf-8");
    exchange.sendResponseHeaders(problem.isEmpty() ? 200 : 503, body.length);
    exchange.getResponseBody().write(body);
  }
}
