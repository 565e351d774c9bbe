package dev.calve.e2e.runners;

import static dev.calve.testing.Exec.args;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import com.fasterxml.jackson.databind.JsonNode;
import dev.calve.testing.Programs;
import dev.calve.testing.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * A program of an image, run by bubblewrap as an engine would: as process 1, with no capabilities,
 * on a read-only root. This machine's own programs and Java stand in for the base image.
 */
final class Container implements Run {
  private static final List<String> BASE =
      List.of("/usr", "/bin", "/lib", "/lib64", "/etc", System.getProperty("java.home"));

  /** What a manifest adds to an image. {@code user} is {@code UID:GID}. */
  record Spec(String user, Map<String, String> environment, Map<String, Path> volumes) {}

  private final Path log;
  private final Process process;

  Container(ImageRegistry.Unpacked image, Spec spec, List<String> command, Path folder)
      throws IOException {
    String[] user = spec.user.split(":");
    List<Object> line = new ArrayList<>();
    line.add(Programs.find("containers", "bwrap"));
    line.add(args("--unshare-user", "--uid", user[0], "--gid", user[1], "--cap-drop", "ALL"));
    line.add(args("--unshare-pid", "--as-pid-1", "--proc", "/proc", "--dev", "/dev"));
    try (Stream<Path> tops = Files.list(image.root())) {
      tops.forEach(top -> line.add(args("--ro-bind", top, "/" + top.getFileName())));
    }
    for (String path : (Iterable<String>) image.config().get("Volumes")::fieldNames) {
      line.add(args("--bind", Files.createTempDirectory(folder, "volume"), path));
    }
    spec.volumes.forEach((path, from) -> line.add(args("--bind", from, path)));
    BASE.forEach(path -> line.add(args("--ro-bind-try", path, path)));
    line.add(args("--remount-ro", "/", "--chdir", image.config().get("WorkingDir").asText()));

    Map<String, String> environment = new HashMap<>();
    environment.put("PATH", "/usr/bin:/bin");
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    environment.putAll(image.environment());
    environment.putAll(spec.environment);
    log = Files.createTempFile(folder, "container", ".txt");
    ProcessBuilder builder =
        new ProcessBuilder(args(args(line.toArray()), command))
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().clear();
    builder.environment().putAll(environment);
    process = builder.start();
  }

  static List<String> strings(JsonNode array) {
    List<String> values = new ArrayList<>();
    array.forEach(each -> values.add(each.asText()));
    return values;
  }

  /** What the kernel says of the container's first process. */
  String status() {
    return contentOf(Path.of("/proc/" + first().pid() + "/status").toFile(), UTF_8);
  }

  /** Sends SIGTERM to the first process alone, as an engine does. */
  Container terminate() {
    first().destroy();
    return this;
  }

  /** Checks the exit code, and returns all that was printed. */
  String exits(int code) throws InterruptedException {
    assertThat(process.waitFor(TIMEOUT.toSeconds(), TimeUnit.SECONDS)).as(this::output).isTrue();
    assertThat(process.exitValue()).as(this::output).isEqualTo(code);
    return output();
  }

  String output() {
    return contentOf(log.toFile(), UTF_8);
  }

  @Override
  public void checkAlive() {
    assertThat(process.isAlive()).as(this::output).isTrue();
  }

  @Override
  public void close() {
    process.children().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly().onExit().join();
  }

  private ProcessHandle first() {
    return process.children().findFirst().orElseThrow();
  }
}
