package dev.calve.internal.pipeline.runner.spark;

import dev.calve.internal.config.Problems;
import dev.calve.internal.pipeline.runner.RunnerProfile;
import java.time.Duration;
import org.apache.beam.runners.spark.structuredstreaming.SparkStructuredStreamingRunner;
import org.apache.beam.sdk.options.PipelineOptions;

/** Refuses Beam's other Spark runner, which would fail only after the tables are created. */
public final class StructuredStreamingProfile implements RunnerProfile {
  @Override
  public Class<SparkStructuredStreamingRunner> runner() {
    return SparkStructuredStreamingRunner.class;
  }

  @Override
  public void check(PipelineOptions options, Duration commitInterval, Problems problems) {
    checkBatch(options, problems);
  }

  @Override
  public void checkBatch(PipelineOptions options, Problems problems) {
    problems.add(
        "Cannot run on SparkStructuredStreamingRunner: it has no steps with state, which every"
            + " write has. Use --runner=SparkRunner for a batch, and FlinkRunner or DataflowRunner"
            + " for a stream.");
  }

  @Override
  public boolean endsBundlesAtCheckpoints() {
    return false;
  }

  @Override
  public boolean isInProcess(PipelineOptions options) {
    return true;
  }
}
