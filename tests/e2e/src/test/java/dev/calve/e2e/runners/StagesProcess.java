package dev.calve.e2e.runners;

import static dev.calve.testing.Exec.args;

import dev.calve.internal.launcher.job.Job;
import dev.calve.internal.launcher.job.Sources;
import dev.calve.internal.launcher.options.Flags;
import dev.calve.internal.launcher.options.KafkaOptions;
import dev.calve.internal.launcher.terminal.Logs;
import dev.calve.testing.EmbeddedRun;
import dev.calve.testing.Scenario;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.beam.sdk.Pipeline;

/**
 * Runs a Kafka job with Dataflow's stages on Beam's SDK harness, as {@link DataflowStagesIT} does,
 * in a process that can be killed. It takes the template's flags, and talks through files in its
 * working folder.
 */
public final class StagesProcess {
  /** Made once the job has readers. */
  public static final String READING = "reading";

  /** While this exists the job is to lose its readers. It is deleted when they are lost. */
  public static final String LOSE_READERS = "lose-readers";

  private static final int READERS = 2;

  private StagesProcess() {}

  public static void main(String[] flags) {
    Logs.install();
    try {
      run(flags);
    } catch (Exception | Error e) {
      System.err.println(Logs.stackTrace(e));
      System.exit(1);
    }
  }

  private static void run(String[] flags) throws Exception {
    List<String> all =
        args(flags, Scenario.DIRECT, "--experiments=use_sdf_read", "--parallelism=1");
    KafkaOptions options = Flags.parse(KafkaOptions.class, all.toArray(String[]::new));
    Pipeline pipeline = FewReaders.in(Job.of(options, Sources::kafka).build(), READERS);
    System.err.println("Writing to " + options.getTable());
    EmbeddedRun run = PortableFlink.start(pipeline);
    run.until("readers", () -> CachedReaders.count() > 0);
    Files.createFile(Path.of(READING));
    while (true) {
      run.checkAlive();
      if (Files.exists(Path.of(LOSE_READERS))) {
        CachedReaders.loseAll(run, READERS);
        Files.delete(Path.of(LOSE_READERS));
      }
      Thread.sleep(100);
    }
  }
}
