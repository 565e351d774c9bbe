package dev.calve.internal.launcher.expansion;

import dev.calve.internal.pipeline.runner.RunnerProfile;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.PipelineRunner;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PortablePipelineOptions;

/**
 * For steps that join another SDK's pipeline. They can set none of the runner's options, so they
 * rely on no checkpoint: positions and bounded input commit once by the ledger alone.
 */
abstract class PortableProfile implements RunnerProfile {
  @Override
  public boolean endsBundlesAtCheckpoints() {
    return false;
  }

  /** Grouping also ends by a window's expiry, which Python's direct runner does not support. */
  @Override
  public boolean hasLargeBoundedBundles() {
    return true;
  }

  @Override
  public boolean deliversOptions() {
    return false;
  }

  /** The steps run in the expansion service's process. */
  public static final class InService extends PortableProfile {
    abstract static class Runner extends PipelineRunner<PipelineResult> {}

    @Override
    public Class<? extends PipelineRunner<?>> runner() {
      return InService.Runner.class;
    }

    @Override
    public boolean isInProcess(PipelineOptions options) {
      return true;
    }
  }

  /** The steps run where the runner starts them, by default in containers that it throws away. */
  public static final class OnWorkers extends PortableProfile {
    abstract static class Runner extends PipelineRunner<PipelineResult> {}

    @Override
    public Class<? extends PipelineRunner<?>> runner() {
      return OnWorkers.Runner.class;
    }

    @Override
    public boolean isInProcess(PipelineOptions options) {
      return false;
    }

    @Override
    public boolean canShareFolders() {
      return false;
    }

    @Override
    public boolean hasStockWorkers(PipelineOptions options) {
      return options.as(PortablePipelineOptions.class).getDefaultEnvironmentConfig() == null
          && !Caller.of(options).hasOwnImages();
    }
  }
}
