package dev.calve.internal.launcher.expansion;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.Causes;
import dev.calve.internal.launcher.terminal.Failure;
import dev.calve.internal.launcher.terminal.Logs;
import dev.calve.internal.launcher.terminal.Terminal;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Arrays;
import org.apache.beam.runners.fnexecution.artifact.ArtifactRetrievalService;
import org.apache.beam.sdk.expansion.service.ExpansionServiceOptions;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.vendor.grpc.v1p69p0.io.grpc.Server;
import org.apache.beam.vendor.grpc.v1p69p0.io.grpc.netty.NettyServerBuilder;

/**
 * Serves Beam's expansion service, its jars and a pool of workers. Whoever reaches them can read
 * files and run code, so unlike Beam's own main class it listens on the loopback address only.
 */
public final class ExpansionServer {
  private ExpansionServer() {}

  /** Takes a port and then Beam's flags, which is how Python starts a jar. */
  public static void main(String[] args) throws InterruptedException {
    Logs.install();
    try {
      Server server = start(args);
      Terminal.note("Calve's expansion service is at localhost:" + server.getPort() + ".");
      server.awaitTermination();
    } catch (RuntimeException e) {
      System.exit(Failure.report(e));
    }
  }

  private static Server start(String[] args) {
    if (args.length == 0
        || !args[0].matches("[1-9]\\d{0,4}")
        || Integer.parseInt(args[0]) > 65_535) {
      throw new BadOptionException(
          "Cannot start without a port from 1 to 65535: java -jar calve-expansion-service.jar"
              + " 8097");
    }
    int port = Integer.parseInt(args[0]);
    PipelineOptions options = options(Arrays.copyOfRange(args, 1, args.length));
    try {
      return NettyServerBuilder.forAddress(
              new InetSocketAddress(InetAddress.getLoopbackAddress(), port))
          .addService(new CallerAwareService(options, "localhost:" + port))
          .addService(new ArtifactRetrievalService())
          .addService(new WorkerPool())
          .build()
          .start();
    } catch (IOException e) {
      throw new BadOptionException(
          "Cannot listen on port %d: %s. Choose another.".formatted(port, Causes.describe(e)), e);
    }
  }

  private static PipelineOptions options(String[] flags) {
    PipelineOptionsFactory.register(ExpansionServiceOptions.class);
    try {
      ExpansionServiceOptions options =
          PipelineOptionsFactory.fromArgs(flags).as(ExpansionServiceOptions.class);
      // Beam would let the runner choose where steps run, and the checks at launch depend on that.
      options.setAlsoStartLoopbackWorker(false);
      return options;
    } catch (IllegalArgumentException e) {
      throw new BadOptionException("Cannot use the service's options: " + e.getMessage(), e);
    }
  }
}
