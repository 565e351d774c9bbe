package dev.calve.e2e.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.sandbox.Checkout;
import dev.calve.testing.CheckoutCopy;
import dev.calve.testing.Exec;
import dev.calve.testing.Scenario;
import dev.calve.testing.Warehouse;
import dev.calve.testing.servers.Daemon;
import dev.calve.testing.servers.Topic;
import java.io.File;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What {@code ./package release} makes, used away from the checkout. */
class ReleaseIT extends Scenario {
  private static final String VERSION = System.getProperty("calve.version");

  @BeforeAll
  static void release() throws Exception {
    CheckoutCopy.get().runPackage(Map.of(), "release");
  }

  @Test
  void archiveRunsWithoutMavenOrTheCheckout() throws Exception {
    Path archive = CheckoutCopy.get().dist("calve-" + VERSION + ".tar.gz");
    Path place = Files.createDirectories(folder.resolve("my programs"));
    Exec.run(0, place, Map.of(), List.of("tar", "-xzf", archive.toString()));
    Path home = place.resolve("calve-" + VERSION);
    Path tools = Files.createDirectories(folder.resolve("tools"));
    Files.createSymbolicLink(tools.resolve("calve"), home.resolve("calve"));
    Files.writeString(tools.resolve("mvn"), "#!/bin/sh\nexit 1\n").toFile().setExecutable(true);
    Map<String, String> environment =
        Map.of(
            "PATH",
            tools + File.pathSeparator + System.getenv("PATH"),
            "CALVE_JAVA_OPTS",
            "-XX:TieredStopAtLevel=1 -Djava.io.tmpdir=" + folder,
            "CALVE_WITH",
            "aws");

    // The demo starts the archive's broker and its kafka-to-iceberg.
    List<String> command = List.of("bash", "-c", "calve demo --events=1000 --warehouse=lake");
    String demo = Exec.run(0, folder, environment, command);

    assertThat(demo).contains("Each click arrived exactly once.");
    assertThat(warehouse.ids("demo.clicks")).isEqualTo(LongStream.range(0, 1000).boxed().toList());
    for (String list :
        List.of("launcher", "aws", "azure", "dataflow", "gcp", "hive", "nessie", "pubsub")) {
      assertThat(Files.readAllLines(home.resolve("lib/" + list + ".txt")))
          .isNotEmpty()
          .allSatisfy(jar -> assertThat(home.resolve("lib/" + jar)).isRegularFile());
    }

    Files.delete(home.resolve("lib/aws.txt"));
    assertThat(Exec.run(2, folder, environment, List.of("bash", "-c", "calve status")))
        .startsWith("Cannot use the aws connector: this archive lacks it.");
  }

  @Test
  void publicClassesComeWithSourcesAndJavadoc() throws Exception {
    assertThat(entries("calve-core", "sources")).contains("dev/calve/WriteRows.java");
    assertThat(entries("calve-core", "javadoc"))
        .contains("dev/calve/WriteRows.html")
        .noneMatch(name -> name.contains("/internal/"));
    assertThat(entries("calve-kafka", "javadoc")).contains("dev/calve/kafka/ReadKafka.html");
  }

  /** The project's dependencies are those that the manual gives. */
  @Test
  void separateProjectUsesTheInstalledLibrary() throws Exception {
    Path project = folder.resolve("project");
    CheckoutCopy.copy(Path.of(getClass().getResource("/project").toURI()), project);
    String example = "src/test/java/dev/calve/example";
    CheckoutCopy.copy(Checkout.root().resolve("tests/e2e/" + example), project.resolve(example));
    String dependencies =
        Files.readString(Checkout.root().resolve("docs/library.md"))
            .replaceAll("(?s).*```xml\n(.*?)</dependencies>\n```.*", "$1");
    Path pom = project.resolve("pom.xml");
    Files.writeString(
        pom,
        Files.readString(pom).replace("<!-- From the manual. --><dependencies>", dependencies));
    Topic topic = new Topic(2);
    topic.send(20);

    String build = CheckoutCopy.get().run(project, Map.of(), List.of("mvn", "-B", "package"));
    Exec.run(
        0,
        project,
        Map.of(),
        Daemon.java(
            "--add-opens=java.base/java.util=ALL-UNNAMED",
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            "--add-opens=java.base/java.nio=ALL-UNNAMED",
            "-cp",
            "target/classes"
                + File.pathSeparator
                + Files.readString(project.resolve("classpath.txt")),
            "com.example.Clicks",
            topic.broker.kafka.bootstrapServers(),
            topic.name,
            warehouse.folder.toString(),
            Warehouse.TABLE));

    assertThat(build).contains("Tests run: 1, Failures: 0, Errors: 0, Skipped: 0");
    warehouse.assertIds(topic.ids());
    assertThat(warehouse.rows(Warehouse.TABLE))
        .allMatch(row -> row.getField("label").equals("click " + row.getField("id")));
  }

  private static List<String> entries(String artifact, String kind) throws Exception {
    Path folder = CheckoutCopy.get().dist("repository/dev/calve/" + artifact + "/" + VERSION);
    try (DirectoryStream<Path> jars = Files.newDirectoryStream(folder, "*-" + kind + ".jar");
        ZipFile zip = new ZipFile(jars.iterator().next().toFile())) {
      return zip.stream().map(ZipEntry::getName).toList();
    }
  }
}
