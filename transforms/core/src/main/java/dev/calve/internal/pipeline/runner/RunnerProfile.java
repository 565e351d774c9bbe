package dev.calve.internal.pipeline.runner;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.Problems;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import org.apache.beam.sdk.PipelineRunner;
import org.apache.beam.sdk.options.PipelineOptions;

/** All that differs between runners. Each runner's module provides one as a service. */
public interface RunnerProfile {
  Class<? extends PipelineRunner<?>> runner();

  /** Sets what Calve needs among the options that the user has left unset. */
  default void configure(PipelineOptions options, Duration commitInterval) {}

  /** Sets the options that suit only streaming, once the input is known to be unbounded. */
  default void configureStreaming(PipelineOptions options, Duration commitInterval) {}

  /**
   * Notes the options under which a streaming job would be unsafe or could not keep its interval.
   */
  default void check(PipelineOptions options, Duration commitInterval, Problems problems) {}

  /** Notes the options under which a job that is one batch would not run, or never end. */
  default void checkBatch(PipelineOptions options, Problems problems) {}

  /**
   * Sets or refuses options for a source whose one reader holds something, such as a database's
   * slot, that no other may take.
   */
  default void keepReaderInPlace(PipelineOptions options, Problems problems) {}

  /**
   * Whether a bundle lasts from one checkpoint to the next, and stable input waits for the
   * checkpoint. If not, bundles are sized by grouping, and a shuffle makes input durable.
   */
  boolean endsBundlesAtCheckpoints();

  /** Whether bounded input comes in bundles that are large enough without grouping. */
  default boolean hasLargeBoundedBundles() {
    return runsBatchesOnly();
  }

  /**
   * Whether each step gets whole partitions of its input, one step after the other. Bundles then
   * need no sizing, and a source that ends is read in full before its one commit.
   */
  default boolean runsBatchesOnly() {
    return false;
  }

  /** Whether a step's main output also gets what it sends to another that no step reads. */
  default boolean mixesInUnusedOutputs() {
    return false;
  }

  /** Whether the job runs in the process that starts it. */
  boolean isInProcess(PipelineOptions options);

  /** Whether a local path can name the same lasting folder on all workers. */
  default boolean canShareFolders() {
    return true;
  }

  /** Whether workers are sure to have none of the user's files and environment variables. */
  default boolean hasStockWorkers(PipelineOptions options) {
    return false;
  }

  /** Whether workers get the options as they are once the pipeline is built. */
  default boolean deliversOptions() {
    return true;
  }

  /** Whether a job may get an earlier one's state although its options name no checkpoint. */
  default boolean mayInheritState(PipelineOptions options) {
    return false;
  }

  /** Makes a failure end an in-process job, for a caller that starts it again itself. */
  default void leaveRestartsToCaller(PipelineOptions options) {}

  static RunnerProfile of(PipelineOptions options) {
    List<String> known = new ArrayList<>();
    for (RunnerProfile profile : ServiceLoader.load(RunnerProfile.class)) {
      if (profile.runner().equals(options.getRunner())) {
        return profile;
      }
      known.add(profile.runner().getSimpleName());
    }
    throw new BadOptionException(
        "Cannot run on %s: the class path has Calve's profiles for %s. Add calve-runner-flink, calve-runner-dataflow, calve-runner-spark or calve-runner-direct."
            .formatted(options.getRunner().getSimpleName(), known));
  }
}
