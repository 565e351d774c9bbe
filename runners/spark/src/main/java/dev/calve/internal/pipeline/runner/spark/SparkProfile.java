package dev.calve.internal.pipeline.runner.spark;

import dev.calve.internal.config.Problems;
import dev.calve.internal.pipeline.runner.RunnerProfile;
import java.time.Duration;
import java.util.Map;
import org.apache.beam.runners.spark.SparkContextOptions;
import org.apache.beam.runners.spark.SparkPipelineOptions;
import org.apache.beam.runners.spark.SparkRunner;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.spark.api.java.JavaSparkContext;

/**
 * Spark, for batches. It may run any step again, or twice at once, and so write the same rows to
 * other files. But the one task that gathers the bundles sees a single attempt of each partition,
 * and the ledger takes a bounded collection's epoch, or a source's range, only once.
 */
public final class SparkProfile implements RunnerProfile {
  /** Left to itself, a local Spark listens on the network, with no authentication. */
  private static final Map<String, String> LOCAL_SETTINGS =
      Map.of("spark.driver.host", "127.0.0.1", "spark.ui.enabled", "false");

  @Override
  public Class<SparkRunner> runner() {
    return SparkRunner.class;
  }

  @Override
  public void configure(PipelineOptions options, Duration commitInterval) {
    if (isInProcess(options)) {
      // Beam has no other way to pass Spark a setting.
      LOCAL_SETTINGS.forEach(System.getProperties()::putIfAbsent);
    }
  }

  @Override
  public void check(PipelineOptions options, Duration commitInterval, Problems problems) {
    problems.add(
        "Cannot write input that never ends on SparkRunner: its streaming mode lacks the"
            + " event-time timers that Calve commits with, and acknowledges records before they"
            + " are stored. Use FlinkRunner or DataflowRunner, or run a batch on a schedule: Kafka"
            + " with --stopAtEnd, or files without --watch. Each run goes on from the table.");
  }

  @Override
  public void checkBatch(PipelineOptions options, Problems problems) {
    if (options.as(SparkPipelineOptions.class).isStreaming()) {
      problems.add(
          "Cannot use --streaming on SparkRunner: the job would not end with its input. Leave it"
              + " out.");
    }
  }

  @Override
  public boolean endsBundlesAtCheckpoints() {
    return false;
  }

  @Override
  public boolean runsBatchesOnly() {
    return true;
  }

  /** A fault of Beam 2.70. Reading the rejects to avoid it would have Spark cache all the input. */
  @Override
  public boolean mixesInUnusedOutputs() {
    return true;
  }

  @Override
  public boolean isInProcess(PipelineOptions given) {
    SparkContextOptions options = given.as(SparkContextOptions.class);
    JavaSparkContext provided = options.getProvidedSparkContext();
    if (options.getUsesProvidedSparkContext()) {
      return provided != null && provided.isLocal();
    }
    // spark-submit sets the property, and Beam lets it win.
    return System.getProperty("spark.master", options.getSparkMaster()).matches("local(\\[.*])?");
  }
}
