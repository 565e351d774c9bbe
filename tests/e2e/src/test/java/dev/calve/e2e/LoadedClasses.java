package dev.calve.e2e;

import dev.calve.sandbox.Checkout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.util.FileUtils;

/** Java's archive of the classes that one job has loaded. Later jobs start faster with it. */
final class LoadedClasses {
  private static Path archive;

  private LoadedClasses() {}

  /** The option for Java that uses it. */
  static synchronized String option() {
    if (archive == null) {
      try {
        archive = make();
      } catch (Exception e) {
        throw new IllegalStateException("Cannot archive a job's classes.", e);
      }
    }
    return "-XX:SharedArchiveFile=" + archive;
  }

  private static Path make() throws Exception {
    Path folder = Files.createTempDirectory("calve-classes-");
    Runtime.getRuntime()
        .addShutdownHook(new Thread(() -> FileUtils.deleteDirectoryQuietly(folder.toFile())));
    Path file = folder.resolve("classes.jsa");
    Topic topic = new Topic(1);
    topic.send(1);
    List<String> command =
        new ArrayList<>(
            List.of(
                Checkout.root().resolve("calve").toString(),
                "kafka-to-iceberg",
                "--stopAtEnd",
                "--primaryKey=id",
                "--warehouse=lake",
                "--table=db.t"));
    command.addAll(topic.flags());
    String options = Cli.QUICK + " -XX:ArchiveClassesAtExit=" + file;
    Exec.run(0, folder, Map.of("CALVE_JAVA_OPTS", options), command);
    return file;
  }
}
