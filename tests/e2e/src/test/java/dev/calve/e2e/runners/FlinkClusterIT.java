package dev.calve.e2e.runners;

import static dev.calve.testing.Exec.args;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.calve.e2e.runners.FlinkCluster.TaskManager;
import dev.calve.internal.config.OptionalModule;
import dev.calve.internal.fixtures.CompiledJar;
import dev.calve.sandbox.Checkout;
import dev.calve.templates.CdcToIceberg;
import dev.calve.templates.KafkaToIceberg;
import dev.calve.testing.CheckoutCopy;
import dev.calve.testing.S3Scenario;
import dev.calve.testing.Warehouse;
import dev.calve.testing.servers.S3Server;
import dev.calve.testing.servers.Topic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.yaml.snakeyaml.Yaml;

/** The jar of {@code ./package flink} on real clusters: Kafka to a REST catalog on S3. */
class FlinkClusterIT extends S3Scenario {
  private static final String CREDENTIAL = "calve:n0t-f0r-the-logs";

  private static Path jar;

  /** The manifest for the Kubernetes operator. Both clusters take their settings from it. */
  private static JsonNode manifest;

  @BeforeAll
  static void buildJar() throws Exception {
    CheckoutCopy.get().runPackage(Map.of("CALVE_WITH", "kafka,aws,sql"), "flink");
    jar = CheckoutCopy.get().dist("calve-flink.jar");
    Path file = Checkout.root().resolve("runners/flink/kubernetes/deployment.yaml");
    manifest = new ObjectMapper().valueToTree(new Yaml().load(Files.readString(file))).get("spec");
  }

  @Test
  void jarHasNoFlinkAndNoOtherRunnerOrConnector() throws IOException {
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      assertThat(zip.stream().map(ZipEntry::getName))
          .contains("dev/calve/kafka/ReadKafka.class", "org/apache/iceberg/aws/s3/S3FileIO.class")
          .noneMatch(
              Pattern.compile(
                      "(org/apache/(flink|beam/runners/(direct|dataflow))|scala|org/(slf4j|sqlite)"
                          + "|dev/calve/cdc|com/(azure|mysql|google/cloud))/.*")
                  .asMatchPredicate());
    }
  }

  @Test
  void eachRowLandsOnceThroughAKilledTaskManagerAndAResumeAtAnotherParallelism() throws Exception {
    FlinkCluster cluster = cluster();
    cluster.start("jobmanager.sh", List.of());
    List<TaskManager> workers = List.of(cluster.addTaskManager(), cluster.addTaskManager());
    Topic topic = new Topic(4);
    topic.send(100);
    topic.sendRaw("broken");
    cluster.awaitTaskManagers(2);

    putFunction(1);
    String first = submit(cluster, topic, "--parallelism", "2");
    cluster.untilRows(warehouse, 100);
    cluster.until(
        "the rows in Flink's reporter",
        () ->
            Pattern.compile("(?m)^flink_\\w+_calve_rows_db_t\\{.*} 100.0$")
                .matcher(workers.get(0).metrics() + workers.get(1).metrics())
                .find());
    assertThat(cluster.ask("/taskmanagers").findValuesAsText("freeSlots"))
        .containsExactly("1", "1");

    // Kill the task manager that commits.
    int victim = workers.get(0).metrics().contains("calve_rows_db_t") ? 0 : 1;
    topic.send(100);
    cluster.kill(workers.get(victim));
    cluster.addTaskManager();
    feed(cluster, topic, 100);
    assertThat(checkpoints(cluster, first).at("/counts/restored").asInt()).isPositive();

    topic.send(100);
    String savepoint =
        cluster
            .flink(0, List.of("stop", "--savepointPath", folder.toUri().toString(), first))
            .replaceAll("(?s).*Path: (\\S+).*", "$1");
    String survivor = "/taskmanagers/" + workers.get(1 - victim).id();
    cluster.until(
        "the end of the job's threads",
        () ->
            cluster.ask(survivor + "/thread-dump").findValuesAsText("threadName").stream()
                .noneMatch(name -> name.startsWith("calve")));
    long beforeChange = warehouse.count(Warehouse.TABLE);
    putFunction(2);
    topic.send(100);
    cluster.awaitTaskManagers(2);
    String second = submit(cluster, topic, "--parallelism", "3", "--fromSavepoint", savepoint);
    cluster.untilRows(warehouse, topic.sent());
    feed(cluster, topic, 100);
    assertThat(checkpoints(cluster, second).at("/latest/restored/is_savepoint").asBoolean())
        .isTrue();
    assertThat(cluster.ask("/jobs/" + second + "/plan").findValuesAsText("parallelism"))
        .contains("3");

    cluster.flink(
        0, List.of("stop", "--drain", "--savepointPath", folder.toUri().toString(), second));

    warehouse.assertIds(topic.ids());
    assertThat(warehouse.rows(Warehouse.REJECTS)).hasSize(1);
    assertThat(
            warehouse.rows(Warehouse.TABLE).stream()
                .collect(groupingBy(row -> row.getField("jar"), counting())))
        .isEqualTo(Map.of(1, beforeChange, 2, topic.sent() - beforeChange));
    assertThat(readByPyIceberg().stream().map(row -> Long.valueOf(row.get("id"))).sorted())
        .isEqualTo(topic.ids().boxed().toList());
    assertThat(warehouse.lastCommit().summary().values())
        .contains(System.getProperty("calve.version"));
    assertThat(
            cluster.flink(
                1,
                List.of(
                    "run",
                    "--class",
                    CdcToIceberg.class.getName(),
                    jar.toString(),
                    "--sourceUrl=postgresql://127.0.0.1/none",
                    "--catalogUri=" + rest.uri(),
                    "--table=db.{table}")))
        .contains(OptionalModule.CDC.remedy());
    assertThat(cluster.logs()).doesNotContain(CREDENTIAL);
  }

  /** As the operator runs it: {@code main} is called in the job manager. */
  @Test
  void manifestsJobRunsAsAnApplication() throws Exception {
    Topic topic = new Topic(2);
    topic.send(10);
    FlinkCluster cluster = cluster();
    List<String> arguments =
        args(
            "-Dparallelism.default=" + manifest.at("/job/parallelism").asInt(),
            "--jars",
            "local://" + jar,
            "--job-classname",
            manifest.at("/job/entryClass").asText(),
            flags(topic));

    cluster.start("standalone-job.sh", arguments);
    cluster.addTaskManager();

    cluster.untilRows(warehouse, 10);
    warehouse.assertIds(topic.ids());
    assertThat(cluster.ask("/overview").get("jobs-running").asInt()).isOne();
    assertThat(cluster.logs()).doesNotContain(CREDENTIAL);
  }

  private FlinkCluster cluster() throws IOException {
    Map<String, String> environment = new HashMap<>(s3.environment(S3Server.SECRET_KEY));
    environment.put(
        manifest.at("/podTemplate").findValue("env").at("/0/name").asText(), CREDENTIAL);
    Map<String, String> settings = new HashMap<>();
    manifest
        .get("flinkConfiguration")
        .forEachEntry((key, value) -> settings.put(key, value.asText()));
    return track(new FlinkCluster(folder.resolve("flink"), environment, settings));
  }

  /** Replaces the jar in the store with one whose function gives this number. */
  private void putFunction(int version) throws IOException {
    Path built =
        CompiledJar.ofFunction(
            folder.resolve("f.jar"), "public static int eval() { return " + version + "; }");
    s3.put(bucket, "f.jar", Files.readAllBytes(built));
  }

  /** Returns the job's id. The function's jar is then deleted, as no task manager may need it. */
  private String submit(FlinkCluster cluster, Topic topic, String... forFlink) throws Exception {
    List<String> arguments =
        args(
            "run",
            "--detached",
            "--class",
            KafkaToIceberg.class.getName(),
            forFlink,
            jar,
            flags(topic),
            "--sql=SELECT *, jar_version() AS jar FROM events",
            "--functions={\"jar_version\":\"com.acme.F\"}",
            "--functionJars=s3://" + bucket + "/f.jar");
    String id = cluster.flink(0, arguments).replaceAll("(?s).*JobID (\\w+).*", "$1");
    s3.client.deleteObject(request -> request.bucket(bucket).key("f.jar"));
    return id;
  }

  /** The manifest's flags, with the addresses of this test's servers. */
  private List<String> flags(Topic topic) {
    Map<String, String> byName = new LinkedHashMap<>();
    args(
            manifest.at("/job/args").valueStream().map(JsonNode::asText).toList(),
            topic.flags(),
            "--catalogUri=" + rest.uri(),
            "--table=" + Warehouse.TABLE,
            "--commitInterval=1s")
        .forEach(flag -> byName.put(flag.replaceAll("=.*", ""), flag));
    return List.copyOf(byName.values());
  }

  private static JsonNode checkpoints(FlinkCluster cluster, String job) throws Exception {
    return cluster.ask("/jobs/" + job + "/checkpoints");
  }
}
