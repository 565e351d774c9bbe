package dev.calve.bench.harness;

import dev.calve.sandbox.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.commons.io.function.Uncheck;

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
          "-Dsun.reflect.inflationThreshold=1000",
          "--add-opens=java.base/java.util=ALL-UNNAMED",
          "--add-opens=java.base/java.lang=ALL-UNNAMED",
          "--add-opens=java.base/java.nio=ALL-UNNAMED");

  private Commands() {}

  /**
   * The script builds whatever is stale, its archive of classes too, which must not happen during a
   * measurement.
   */
  static void buildCalve(Path directory) throws IOException, InterruptedException {
    System.err.println("Building Calve, if it is stale");
    ProcessBuilder help = new ProcessBuilder(script(), "files-to-iceberg", "--help");
    Program.run(help, Files.createDirectory(directory.resolve("build")), Duration.ofMinutes(15));
  }

  static ProcessBuilder calve(
      Topic topic, Warehouse warehouse, int heapGigabytes, String... flags) {
    ProcessBuilder command =
        calve(
            topic,
            heapGigabytes,
            "--warehouse=" + warehouse.directory(),
            "--table=" + Warehouse.TABLE,
            "--parallelism=2");
    command.command().addAll(List.of(flags));
    return command;
  }

  /** The flags must name the catalog and the table. */
  static ProcessBuilder calve(Topic topic, int heapGigabytes, String... flags) {
    ProcessBuilder command =
        new ProcessBuilder(
            script(),
            "kafka-to-iceberg",
            "--bootstrapServers=" + topic.servers(),
            "--topics=" + topic.name());
    command.command().addAll(List.of(flags));
    if (topic.input() == Input.AVRO) {
      command.command().add("--format=avro");
      command.command().add("--sourceSchema=" + AvroClicks.SCHEMA_FILE);
    }
    if (topic.input() == Input.PROTOBUF) {
      Path file = Checkout.root().resolve("tests/benchmarks/harness/target/click.desc");
      Uncheck.run(() -> Files.write(file, ProtobufClicks.descriptors()));
      command
          .command()
          .addAll(
              List.of(
                  "--format=protobuf", "--sourceSchema=" + file, "--columnTypes=ts:timestamptz"));
    }
    return withHeap(command, heapGigabytes + "g");
  }

  /** Its temporary folder is its working one, so that no run finds another's key index. */
  static ProcessBuilder withHeap(ProcessBuilder calve, String heap) {
    calve
        .environment()
        .put("CALVE_JAVA_OPTS", String.join(" ", options(heap)) + " -Djava.io.tmpdir=.");
    return calve;
  }

  static ProcessBuilder peer(
      Contender peer, Topic topic, Warehouse warehouse, int heapGigabytes, String... properties)
      throws IOException {
    return peer(peer, topic, warehouse.directory().toString(), heapGigabytes, properties);
  }

  static ProcessBuilder peer(
      Contender peer, Topic topic, String catalog, int heapGigabytes, String... properties)
      throws IOException {
    Path target = Checkout.root().resolve("tests/benchmarks/" + peer.id() + "-sink/target");
    String libraries = Files.readString(target.resolve("classpath.txt")).strip();
    List<String> command = new ArrayList<>();
    command.add(java());
    Collections.addAll(command, properties);
    command.addAll(PEER_OPTIONS);
    command.addAll(options(heapGigabytes + "g"));
    command.addAll(List.of("-cp", target.resolve("classes") + ":" + libraries));
    command.add("dev.calve.bench." + peer.id() + ".KafkaToIceberg");
    command.addAll(List.of(topic.servers(), topic.name()));
    command.addAll(List.of(catalog, Warehouse.TABLE.toString()));
    if (topic.input() == Input.AVRO) {
      command.add(AvroClicks.SCHEMA_FILE.toString());
    }
    if (topic.input() == Input.PROTOBUF) {
      command.add("protobuf");
    }
    return new ProcessBuilder(command);
  }

  static String java() {
    return Path.of(System.getProperty("java.home"), "bin", "java").toString();
  }

  private static List<String> options(String heap) {
    return List.of("-Xmx" + heap, "-XX:+ExitOnOutOfMemoryError", "-Xlog:gc:" + Program.GC_LOG);
  }

  static String script() {
    return Checkout.root().resolve("calve").toString();
  }
}
