package dev.calve.e2e.runners;

import static dev.calve.testing.Exec.args;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.calve.internal.column.PlainJson;
import dev.calve.internal.fixtures.CompiledJar;
import dev.calve.internal.source.Chunk;
import dev.calve.internal.source.ChunkSource;
import dev.calve.internal.source.Mark;
import dev.calve.internal.source.RawRecords;
import dev.calve.sandbox.Checkout;
import dev.calve.testing.Cli;
import dev.calve.testing.Exec;
import dev.calve.testing.Run;
import dev.calve.testing.Warehouse;
import dev.calve.testing.servers.Daemon;
import dev.calve.testing.servers.DatabaseServer;
import dev.calve.testing.servers.PubsubEmulator;
import dev.calve.testing.servers.RestServer;
import dev.calve.testing.servers.SourceDatabase;
import dev.calve.testing.servers.Topic;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.beam.model.pipeline.v1.RunnerApi;
import org.apache.beam.sdk.harness.JvmInitializer;
import org.apache.beam.sdk.io.UnboundedSource.UnboundedReader;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.util.CoderUtils;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Starts jobs with the real DataflowRunner, which hands them to a stand-in. No job runs. */
class DataflowIT {
  private static final String SECRET = SourceDatabase.PASSWORD;
  private static final String JOB_OBJECT = "bucket/staging/template_launches/1/job_object";
  private static final String TABLE = "--table=" + Warehouse.TABLE;

  /** Without this or an image of the user's own, only Secret Manager could hold a secret. */
  public static final class FetchesFiles implements JvmInitializer {}

  private static FlexImages images;

  @TempDir Path folder;
  private final InMemoryCatalog catalog = new InMemoryCatalog();
  @AutoClose private RestServer rest;
  private final Map<String, String> environment = new HashMap<>();
  @AutoClose private final FakeDataflow google = new FakeDataflow();
  private String placeholder;

  @BeforeAll
  static void prepareImages(@TempDir Path folder) throws Exception {
    images = new FlexImages(folder);
  }

  @BeforeEach
  void startCatalog() throws Exception {
    placeholder = "${file:" + Files.writeString(folder.resolve("secret.txt"), SECRET) + "}";
    catalog.initialize("lake", Map.of("warehouse", "gs://lake"));
    rest = new RestServer(catalog);
  }

  @Test
  void kafkaTemplateWritesAGraphWhoseReadersGoOnFromTheirMarks() throws Exception {
    Topic topic = new Topic(2);
    topic.send(10);
    String properties = PlainJson.write(Map.of("ssl.key.password", placeholder));

    JobGraph graph =
        launch(
            "kafka-to-iceberg",
            args(topic.flags(), "--maxNumWorkers=1", "--kafkaProperties=" + properties, TABLE));

    Map<ChunkSource, Mark> marks = new HashMap<>();
    List<String> read = new ArrayList<>(readAsWorker(graph, marks, 10));
    topic.send(6);
    read.addAll(readAsWorker(graph, marks, 6));
    assertThat(read)
        .containsExactlyInAnyOrderElementsOf(
            topic.ids().mapToObj(id -> new String(Topic.event(id), UTF_8)).toList());
  }

  @Test
  void filesTemplateWritesAGraph() throws Exception {
    JobGraph graph =
        launch("files-to-iceberg", List.of("--input=gs://input/*.jsonl", "--watch=true", TABLE));

    assertThat(graph.unpacked()).contains("dev.calve.internal.source.files.FileConnector");
  }

  @Test
  void icebergTemplateWritesAGraph() throws Exception {
    catalog.createNamespace(Namespace.of("db"));
    catalog.createTable(
        TableIdentifier.of("db", "raw"),
        new Schema(NestedField.optional(1, "id", Types.LongType.get())));

    Path jar =
        CompiledJar.ofFunction(
            folder.resolve("f.jar"), "public static long eval(long id) { return id + 1; }");

    JobGraph graph =
        launch(
            "iceberg-to-iceberg",
            List.of(
                "--sourceTable=db.raw",
                "--sql=SELECT plus_one(id) AS n FROM events",
                "--functions={\"plus_one\":\"com.acme.F\"}",
                "--functionJars=" + jar,
                TABLE));

    assertThat(graph.unpacked()).contains("dev.calve.internal.source.iceberg.TableConnector");
    assertThat(graph.unpacked().contains(Files.readString(jar, ISO_8859_1)))
        .as("the graph has the whole jar")
        .isTrue();
  }

  @Test
  void cdcTemplateWritesAGraph() throws Exception {
    try (DatabaseServer server = DatabaseServer.postgres("logical")) {
      SourceDatabase db = new SourceDatabase(server);
      db.execute("CREATE TABLE orders (id int PRIMARY KEY)", "INSERT INTO orders VALUES (1)");

      JobGraph graph =
          launch(
              "cdc-to-iceberg",
              List.of("--sourceUrl=" + db.url(placeholder), "--table=db.{table}"));

      assertThat(graph.unpacked()).contains(db.url(placeholder));
      assertThat(
              graph
                  .job()
                  .at("/environment/workerPools/0/autoscalingSettings/maxNumWorkers")
                  .asInt())
          .isOne();
      assertThat(graph.experiments()).contains("disable_runner_v2");
    }
  }

  @Test
  void pubsubTemplateWritesAGraphInWhichDataflowReadsAndDropsDuplicates() throws Exception {
    try (PubsubEmulator pubsub = new PubsubEmulator(folder)) {
      String subscription = pubsub.subscription("clicks", pubsub.topic("clicks"), Map.of());
      environment.putAll(pubsub.environment());

      JobGraph graph =
          launch(
              "pubsub-to-iceberg",
              List.of("--subscription=" + subscription, "--idAttribute=event_id", TABLE));

      assertThat(graph.job().findValuesAsText("value")).contains(subscription);
      assertThat(graph.job().findValue("pubsub_id_label").get("value").asText())
          .isEqualTo("event_id");
    }
  }

  @Test
  void imagesHoldOnlyWhatTheirTemplatesNeed() throws Exception {
    for (String source : List.of("kafka", "files")) {
      String[] jars =
          new File(images.of(source + "-to-iceberg").classPath()).getParentFile().list();

      assertThat(jars)
          .noneMatch(jar -> jar.matches("(flink|beam-runners-(flink|direct)|sqlite).*"));
      assertThat(
              Stream.of(jars)
                  .filter(jar -> jar.matches("calve-(kafka|cdc|pubsub|kinesis|pulsar).*")))
          .hasSize(source.equals("files") ? 0 : 3);
    }
  }

  @Test
  void refusedLaunchEndsWithItsReasonAndWritesNothing() throws Exception {
    String log =
        runMain(2, "files-to-iceberg", List.of("--input=gs://input/*", "--watch=true", TABLE), "");

    assertThat(log.strip().lines().reduce("", (earlier, last) -> last))
        .startsWith("Cannot use " + placeholder + " in --catalogProperties: workers expand it");
    assertThat(google.uploads).isEmpty();
    assertThat(catalog.namespaceExists(Namespace.of("db"))).isFalse();
  }

  @Test
  void checkoutStagesEachLibraryOnceAndSubmitsAJobWithItsOwnImageToRunnerV2() throws Exception {
    String image = "localhost/calve-worker";
    List<String> arguments =
        args(
            "files-to-iceberg",
            "--input=gs://input/*",
            "--watch",
            TABLE,
            "--sdkContainerImage=" + image,
            commonFlags());

    environment.put("CALVE_JAVA_OPTS", "-Xmx1g " + String.join(" ", proxy()));

    Cli cli = new Cli(folder, environment, arguments).exits(0);

    assertThat(cli.err()).contains("Submitted job: " + FakeDataflow.JOB_ID).doesNotContain("Warn");
    assertThat(google.launches).hasSize(1);
    JobGraph graph = new JobGraph(google.launches.get(0));
    assertStreamsWithNoSecret(graph);
    assertThat(graph.experiments()).contains("use_runner_v2", "use_portable_job_submission");
    assertThat(graph.job().findValuesAsText("containerImage")).containsExactly(image);
    // Runner v2 goes by the portable graph, and not by the job's steps.
    Map<String, RunnerApi.PTransform> steps =
        RunnerApi.Pipeline.parseFrom(portableGraph()).getComponents().getTransformsMap();
    assertThat(steps.values())
        .filteredOn(step -> step.getUniqueName().equals("Write/MakeDurable"))
        .extracting(step -> step.getSpec().getUrn())
        .singleElement()
        .asString()
        .containsPattern("reshuffle|redistribute");
    List<String> staged =
        graph.job().at("/environment/workerPools/0/packages").findValuesAsText("location");
    assertThat(staged).allMatch(jar -> google.uploads.containsKey(jar.replace("gs://", "")));
    assertThat(staged.stream().map(jar -> jar.replaceAll(".*/|-\\d.*|-[\\w-]{43}\\.jar", "")))
        .containsOnlyOnce("calve-core", "beam-sdks-java-core", "guava", "protobuf-java");
  }

  private JobGraph launch(String template, List<String> parameters) throws Exception {
    String log = runMain(0, template, parameters, initializer());

    assertThat(log).contains("Template successfully created").doesNotContain(SECRET);
    assertThat(google.launches).isEmpty();
    JobGraph graph =
        new JobGraph(new ObjectMapper().readTree(google.uploads.get(JOB_OBJECT).toByteArray()));
    assertSound(graph);
    return graph;
  }

  private void assertSound(JobGraph graph) {
    assertStreamsWithNoSecret(graph);
    assertThat(graph.experiments()).doesNotContain("use_runner_v2");

    List<JsonNode> path = graph.pathTo("Write/Commit");
    assertThat(path.stream().map(step -> step.get("kind").asText() + " " + JobGraph.nameOf(step)))
        .containsSubsequence(
            "ParallelDo Write/WriteFiles",
            "ParallelDo Write/Sequence/Backlog",
            "GroupByKey Write/MakeDurable/DataflowGroupByKey",
            "ParallelDo Write/Commit");
    assertThat(path)
        .noneMatch(step -> JobGraph.plain(step.at("/properties/allow_duplicates")).asBoolean());
    assertThat(path.stream().filter(step -> step.get("properties").has("uses_keyed_state")))
        .extracting(JobGraph::nameOf)
        .satisfiesExactly(
            name -> assertThat(name).startsWith("Write/SizeBundles/Group"),
            name -> assertThat(name).isEqualTo("Write/Sequence/Backlog"));
  }

  private void assertStreamsWithNoSecret(JobGraph graph) {
    assertThat(graph.job().get("type").asText()).isEqualTo("JOB_TYPE_STREAMING");
    assertThat(graph.experiments()).contains("enable_streaming_engine");
    // Finding the placeholder shows that the search for the secret has covered the settings.
    List<String> texts = List.of(graph.unpacked(), JobGraph.unpacked(portableGraph()));
    assertThat(texts.stream().map(text -> text.contains(placeholder))).containsOnly(true);
    assertThat(texts.stream().map(text -> text.contains(SECRET))).containsOnly(false);
  }

  private byte[] portableGraph() {
    List<String> names =
        google.uploads.keySet().stream().filter(name -> name.endsWith(".pb")).toList();
    assertThat(names).hasSize(1);
    return google.uploads.get(names.get(0)).toByteArray();
  }

  /** The end of a class path, which has only {@link FetchesFiles}, as a service. */
  private String initializer() throws IOException {
    Path classes = folder.resolve("initializer");
    String file = FetchesFiles.class.getName().replace('.', '/') + ".class";
    Files.createDirectories(classes.resolve(file).getParent());
    try (InputStream bytes = FetchesFiles.class.getResourceAsStream("/" + file)) {
      Files.copy(bytes, classes.resolve(file));
    }
    Path services = Files.createDirectories(classes.resolve("META-INF/services"));
    Files.writeString(
        services.resolve(JvmInitializer.class.getName()), FetchesFiles.class.getName());
    return File.pathSeparator + classes;
  }

  /** As Dataflow's launcher does: its own flags and the parameters, and no options for Java. */
  private String runMain(int code, String template, List<String> parameters, String moreClasses)
      throws Exception {
    FlexImages.Image image = images.toRun(template);
    List<String> command =
        args(
            Daemon.java("-cp", image.classPath() + moreClasses),
            proxy(),
            image.mainClass(),
            commonFlags(),
            "--jobName=clicks",
            "--templateLocation=gs://" + JOB_OBJECT,
            "--serviceAccount=calve@my-project.iam.gserviceaccount.com",
            "--labels={\n  \"goog-dataflow-provided-template-type\": \"flex\"\n}",
            "--autoscalingAlgorithm=THROUGHPUT_BASED",
            "--usePublicIps=false",
            "--experiments=enable_stackdriver_agent_metrics",
            "--experiments=use_network_tags=calve",
            // Staging all jars takes long, and the checkout's test does that.
            "--filesToStage="
                + Checkout.root().resolve("templates/launcher/target/calve-templates.jar"),
            parameters);
    return Exec.run(code, folder, environment, command);
  }

  private List<String> commonFlags() {
    return List.of(
        "--runner=DataflowRunner",
        "--project=my-project",
        "--region=us-central1",
        "--stagingLocation=gs://bucket/staging",
        "--tempLocation=gs://bucket/temp",
        "--credentialFactoryClass=org.apache.beam.sdk.extensions.gcp.auth.NoopCredentialFactory",
        "--gcsEndpoint=" + google.url() + "/storage/v1/",
        "--dataflowEndpoint=" + google.url() + "/",
        "--catalogUri=" + rest.uri(),
        "--catalogProperties="
            + PlainJson.write(
                Map.of("io-impl", InMemoryFileIO.class.getName(), "header.X-Key", placeholder)));
  }

  /** A client that ignored its endpoint would still get no further than the stand-in. */
  private List<String> proxy() {
    return List.of("-Dhttps.proxyHost=127.0.0.1", "-Dhttps.proxyPort=" + google.port());
  }

  /** Reads with nothing but the graph and the marks, as after a move to another worker. */
  private static List<String> readAsWorker(JobGraph graph, Map<ChunkSource, Mark> marks, int count)
      throws IOException {
    if (marks.isEmpty()) {
      graph.sourceSplits().forEach(split -> marks.put(split, null));
    }
    PipelineOptions options = graph.options();
    List<String> values = new ArrayList<>();
    Map<ChunkSource, UnboundedReader<Chunk>> readers = new HashMap<>();
    try {
      for (ChunkSource split : marks.keySet()) {
        UnboundedReader<Chunk> reader = split.createReader(options, marks.get(split));
        readers.put(split, reader);
        take(reader.start(), reader, values);
      }
      await()
          .atMost(Run.TIMEOUT)
          .pollInSameThread()
          .until(
              () -> {
                for (UnboundedReader<Chunk> reader : readers.values()) {
                  take(reader.advance(), reader, values);
                }
                return values.size() >= count;
              });
      for (ChunkSource split : readers.keySet()) {
        Mark mark = (Mark) readers.get(split).getCheckpointMark();
        marks.put(split, CoderUtils.clone(split.getCheckpointMarkCoder(), mark));
      }
    } finally {
      for (UnboundedReader<Chunk> reader : readers.values()) {
        reader.close();
      }
    }
    return values;
  }

  private static void take(boolean hasChunk, UnboundedReader<Chunk> reader, List<String> values) {
    RawRecords records = hasChunk ? reader.getCurrent().records() : RawRecords.none();
    for (int i = 0; i < records.size(); i++) {
      values.add(new String(records.values().copy(i), UTF_8));
    }
  }
}
