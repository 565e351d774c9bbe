package dev.calve.e2e.chaos;

import static dev.calve.testing.Exec.args;

import dev.calve.e2e.runners.StagesProcess;
import dev.calve.testing.Cli;
import dev.calve.testing.servers.Daemon;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;

/** A Kafka job with the stages that Dataflow gets. Its state goes with its process. */
final class StagesJob extends ChaosJob {
  StagesJob(Rig rig, KafkaWorkload workload) {
    super(rig, workload);
  }

  @Override
  Cli launch(Path own, int port, Path from) throws IOException {
    List<String> arguments = workload.arguments();
    List<String> java =
        Daemon.java(
            "--add-opens=java.base/java.util=ALL-UNNAMED",
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            "--add-opens=java.base/java.nio=ALL-UNNAMED",
            "-Djava.io.tmpdir=" + own,
            "-cp",
            System.getProperty("java.class.path"),
            StagesProcess.class.getName());
    return new Cli(
        java.get(0),
        own,
        rig.jobEnvironment,
        args(java.subList(1, java.size()), arguments.subList(1, arguments.size()), rig.jobFlags()));
  }

  @Override
  boolean isReading(Copy copy) {
    return Files.exists(copy.folder().resolve(StagesProcess.READING));
  }

  @Override
  void suffer(Fault fault, Random random) throws Exception {
    if (fault != Fault.LOST_READERS) {
      super.suffer(fault, random);
      return;
    }
    awaitReading();
    Copy copy = newest();
    Path request = Files.createFile(copy.folder().resolve(StagesProcess.LOSE_READERS));
    until("the loss of its readers", () -> !Files.exists(request) || !copy.cli().isAlive());
  }

  /** Dataflow would retry a bundle that the store has failed. This runner cannot. */
  @Override
  boolean mayEnd(String log) {
    return super.mayEnd(log) || log.contains("software.amazon.awssdk");
  }
}
