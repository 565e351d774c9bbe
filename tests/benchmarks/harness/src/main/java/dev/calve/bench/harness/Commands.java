package dev.calve.bench.harness;

import dev.calve.sandbox.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The command line of each contender. */
final class Commands {
  // The calve script sets the same ones.
  private static final List<String> PEER_OPTIONS =
      List.of(
          "-XX:+UseParallelGC",
          "-XX:Tier4InvocationThreshold=100000",
          "-XX:Tier4MinInvocationThreshold=12000",
          "-XX:Tier4CompileThreshold=300000",
          "-XX:Tier4BackEdgeThreshold=800000",
          "--add-opens=java.base/java.util=ALL-UNNAMED",
          "--add-opens=java.base/java.lang=ALL-UNNAMED",
          "--add-opens=java.base/java.nio=ALL-UNNAMED");

  private Commands() {}

  /** The script builds whatever is stale, which must not happen during a measurement. */
  static void buildCalve(Workbench workbench) throws IOException, InterruptedException {
    System.err.println("Building Calve, if it is stale");
    try (Program help =
        Program.start(new ProcessBuilder(script(), "--help"), workbench.newDirectory("build"))) {
      help.await(Duration.ofMinutes(15));
      help.checkSucceeded();
    }
  }

  static ProcessBuilder calve(Topic topic, Path warehouse, int heapGigabytes, String... flags) {
    ProcessBuilder command =
        new ProcessBuilder(
            script(),
            "kafka-to-iceberg",
            "--bootstrapServers=" + topic.servers(),
            "--topics=" + topic.name(),
            "--warehouse=" + warehouse,
            "--table=" + Warehouse.TABLE,
            "--parallelism=2");
    command.command().addAll(List.of(flags));
    if (topic.input() == Input.AVRO) {
      command
          .command()
          .addAll(List.of("--format=avro", "--sourceSchema=" + AvroClicks.SCHEMA_FILE));
    }
    command.environment().put("CALVE_JAVA_OPTS", String.join(" ", options(heapGigabytes)));
    return command;
  }

  static ProcessBuilder peer(Contender peer, Topic topic, Path warehouse, int heapGigabytes)
      throws IOException {
    Path target = Checkout.root().resolve("tests/benchmarks/" + peer.id() + "-sink/target");
    String libraries = Files.readString(target.resolve("classpath.txt")).strip();
    List<String> command = new ArrayList<>();
    command.add(java());
    command.addAll(PEER_OPTIONS);
    command.addAll(options(heapGigabytes));
    command.addAll(List.of("-cp", target.resolve("classes") + ":" + libraries));
    command.add("dev.calve.bench." + peer.id() + ".KafkaToIceberg");
    command.addAll(
        List.of(topic.servers(), topic.name(), warehouse.toString(), Warehouse.TABLE.toString()));
    if (topic.input() == Input.AVRO) {
      command.add(AvroClicks.SCHEMA_FILE.toString());
    }
    return new ProcessBuilder(command);
  }

  static String java() {
    return Path.of(System.getProperty("java.home"), "bin", "java").toString();
  }

  private static List<String> options(int heapGigabytes) {
    return List.of(
        "-Xmx" + heapGigabytes + "g", "-XX:+ExitOnOutOfMemoryError", "-Xlog:gc:" + GcLog.FILE);
  }

  private static String script() {
    return Checkout.root().resolve("calve").toString();
  }
}
