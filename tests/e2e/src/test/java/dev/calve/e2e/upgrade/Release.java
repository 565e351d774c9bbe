package dev.calve.e2e.upgrade;

import static dev.calve.testing.Exec.args;

import dev.calve.internal.faults.Faults;
import dev.calve.internal.launcher.Main;
import dev.calve.sandbox.Checkout;
import dev.calve.testing.servers.Daemon;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.assertj.core.api.Assertions;

/**
 * Calve's launcher in a process that can reach the locations of {@link Frozen}. It is this
 * checkout's, unless {@code -Dcalve.release} names another one that is built.
 */
final class Release {
  private Release() {}

  static Daemon start(Path log, List<String> properties, List<String> arguments)
      throws IOException {
    List<String> opens =
        Stream.of("util", "lang", "nio")
            .map(name -> "--add-opens=java.base/java." + name + "=ALL-UNNAMED")
            .toList();
    return new Daemon(
        log,
        Map.of("NO_GCE_CHECK", "true"),
        args(
            Daemon.java("-Djava.io.tmpdir=" + log.getParent(), "-cp", classPath()),
            opens,
            properties,
            Main.class.getName(),
            arguments));
  }

  private static String classPath() throws IOException {
    String home = System.getProperty("calve.release", Checkout.root().toString());
    List<String> entries = new ArrayList<>();
    for (String jar :
        List.of(
            "templates/launcher/target/calve-templates.jar",
            "transforms/pubsub/target/calve-pubsub.jar")) {
      entries.add(Path.of(home, jar).toString());
      entries.add(Files.readString(Path.of(home, jar).resolveSibling("classpath.txt")).strip());
    }
    // What FrozenFileIO needs. None of these has any of the product's classes.
    Stream.of(Frozen.class, Faults.class, Assertions.class)
        .forEach(
            type ->
                entries.add(type.getProtectionDomain().getCodeSource().getLocation().getPath()));
    return String.join(File.pathSeparator, entries);
  }
}
