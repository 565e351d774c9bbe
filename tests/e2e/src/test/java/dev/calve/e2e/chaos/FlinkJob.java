package dev.calve.e2e.chaos;

import static dev.calve.testing.Exec.args;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.calve.internal.column.PlainJson;
import dev.calve.sandbox.Checkout;
import dev.calve.testing.Cli;
import dev.calve.testing.servers.Loopback;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** A job of {@code ./calve} on its embedded Flink, with savepoints. It may begin as a release's. */
final class FlinkJob extends ChaosJob {
  private static final String CURRENT = Checkout.root().resolve("calve").toString();

  private final List<Path> savepoints = new ArrayList<>();
  private String launcher;

  FlinkJob(Rig rig, Workload workload) {
    this(rig, workload, CURRENT);
  }

  FlinkJob(Rig rig, Workload workload, String launcher) {
    super(rig, workload);
    this.launcher = launcher;
  }

  @Override
  Cli launch(Path own, int port, Path from) throws IOException {
    Files.writeString(own.resolve("config.yaml"), "rest.bind-port: '" + port + "'\n");
    return new Cli(
        launcher,
        own,
        rig.jobEnvironment,
        args(
            workload.arguments(),
            rig.jobFlags(),
            "--parallelism=2",
            "--stateDir=" + own.resolve("state"),
            "--flinkConfDir=" + own,
            from == null ? List.of() : "--savepointPath=" + from));
  }

  @Override
  boolean isReading(Copy copy) throws IOException, InterruptedException {
    return Loopback.json(copy.port(), job(copy) + "/checkpoints").at("/counts/completed").asInt()
        > 0;
  }

  @Override
  void suffer(Fault fault, Random random) throws Exception {
    if (fault != Fault.OLD_SAVEPOINT) {
      super.suffer(fault, random);
      return;
    }
    takeSavepoint();
    awaitCommit();
    kill(newest());
    start(savepoints.get(random.nextInt(savepoints.size())));
  }

  @Override
  boolean isOfRelease() {
    return !launcher.equals(CURRENT);
  }

  /** Its savepoints stay, so later faults restore the release's state too. */
  @Override
  void upgrade(Random random) throws Exception {
    takeSavepoint();
    Path checkpoint = kill(newest());
    launcher = CURRENT;
    start(
        switch (random.nextInt(3)) {
          case 0 -> checkpoint;
          case 1 -> savepoints.get(savepoints.size() - 1);
          default -> null;
        });
  }

  private void takeSavepoint() {
    awaitReading();
    until("a savepoint", this::trySavepoint);
  }

  private boolean trySavepoint() throws IOException, InterruptedException {
    int port = newest().port();
    String path = job(newest()) + "/savepoints";
    String request = PlainJson.write(Map.of("target-directory", folder.toUri().toString()));
    JsonNode accepted = new ObjectMapper().readTree(Loopback.send(port, "POST", path, request));
    String location =
        await()
            .atMost(ChaosRun.PATIENCE)
            .pollInSameThread()
            .until(
                () -> Loopback.json(port, path + "/" + accepted.path("request-id").asText()),
                answer -> answer.hasNonNull("operation"))
            .at("/operation/location")
            .asText();
    return !location.isEmpty() && savepoints.add(Path.of(URI.create(location)));
  }

  private static String job(Copy copy) throws IOException, InterruptedException {
    return "/jobs/" + Loopback.json(copy.port(), "/jobs").at("/jobs/0/id").asText();
  }
}
