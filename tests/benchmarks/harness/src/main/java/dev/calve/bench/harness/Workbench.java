package dev.calve.bench.harness;

import dev.calve.sandbox.Checkout;
import dev.calve.sandbox.LocalKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;

/** A broker and a folder to work in. Logs stay until the next benchmark starts. */
record Workbench(Path directory, LocalKafka kafka) implements AutoCloseable {
  static Workbench open() throws IOException, InterruptedException {
    Path directory = emptyDirectory();
    return new Workbench(directory, LocalKafka.start(directory.resolve("kafka")));
  }

  static Path emptyDirectory() throws IOException {
    Path directory = Checkout.root().resolve("tests/benchmarks/harness/target/work");
    FileUtils.deleteDirectory(directory.toFile());
    return Files.createDirectories(directory);
  }

  Path newDirectory(String name) throws IOException {
    return Files.createDirectory(directory.resolve(name));
  }

  @Override
  public void close() throws IOException {
    kafka.close();
    FileUtils.deleteDirectory(directory.resolve("kafka/data").toFile());
  }
}
