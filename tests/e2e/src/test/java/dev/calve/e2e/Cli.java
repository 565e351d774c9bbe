package dev.calve.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.sandbox.Checkout;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** The real {@code ./calve}, in a process of its own. */
final class Cli implements Run {
  /** Short runs start faster without the optimizing compiler. */
  static final String QUICK = "-Xmx512m -XX:TieredStopAtLevel=1";

  private final Process process;
  private final Path out;
  private final Path err;

  Cli(Path folder, Map<String, String> environment, List<String> arguments) throws IOException {
    List<String> command = new ArrayList<>(arguments);
    command.add(0, Checkout.root().resolve("calve").toString());
    out = Files.createTempFile(folder, "out", ".txt");
    err = Files.createTempFile(folder, "err", ".txt");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    builder
        .environment()
        .put(
            "CALVE_JAVA_OPTS",
            QUICK + " " + LoadedClasses.option() + " -Djava.io.tmpdir=" + folder);
    builder.environment().putAll(environment);
    process = builder.start();
  }

  @Override
  public void checkAlive() {
    assertThat(process.isAlive()).as(this::err).isTrue();
  }

  Cli exits(int code) throws InterruptedException {
    boolean ended = process.waitFor(10, TimeUnit.MINUTES);
    close();
    assertThat(ended).as(this::err).isTrue();
    assertThat(process.exitValue()).as(this::err).isEqualTo(code);
    assertThat(err()).doesNotContain("\tat ");
    return this;
  }

  boolean isAlive() {
    return process.isAlive();
  }

  /** Sends a signal by its name, such as STOP. */
  void signal(String name) throws IOException, InterruptedException {
    new ProcessBuilder("bash", "-c", "kill -" + name + " " + process.pid()).start().waitFor();
  }

  /** Sends SIGTERM, which the launcher treats as it does Ctrl-C. */
  Cli interrupt() {
    process.destroy();
    return this;
  }

  String out() {
    return read(out);
  }

  String err() {
    return read(err);
  }

  /** This is {@code kill -9}. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private static String read(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
