package dev.calve.internal.launcher.expansion;

import static java.util.Objects.requireNonNull;

import org.apache.beam.model.expansion.v1.ExpansionApi.ExpansionRequest;
import org.apache.beam.model.expansion.v1.ExpansionApi.ExpansionResponse;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.expansion.service.ExpansionService;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PortablePipelineOptions;
import org.apache.beam.sdk.util.construction.Environments;
import org.apache.beam.vendor.grpc.v1p69p0.io.grpc.stub.StreamObserver;

/**
 * Beam's service, which by itself hides from a transform the runner of the pipeline that asks for
 * it.
 */
final class CallerAwareService extends ExpansionService {
  /** Read from the request itself: as Java's options, Python's runners cannot be parsed. */
  private static final ThreadLocal<Caller> CALLER = new ThreadLocal<>();

  private final String workerPool;

  CallerAwareService(PipelineOptions options, String workerPool) {
    super(options);
    this.workerPool = workerPool;
  }

  @Override
  public void expand(ExpansionRequest request, StreamObserver<ExpansionResponse> response) {
    CALLER.set(Caller.from(request.getPipelineOptions()));
    try {
      super.expand(request, response);
    } finally {
      CALLER.remove();
    }
  }

  @Override
  protected Pipeline createPipeline(PipelineOptions request) {
    Caller caller = requireNonNull(CALLER.get());
    Pipeline pipeline = super.createPipeline(request);
    PortablePipelineOptions options = pipeline.getOptions().as(PortablePipelineOptions.class);
    options.as(Caller.Options.class).setCalveCaller(caller);
    if (caller.isLocal()) {
      options.setRunner(PortableProfile.InService.Runner.class);
      options.setDefaultEnvironmentType(Environments.ENVIRONMENT_EXTERNAL);
      options.setDefaultEnvironmentConfig(workerPool);
    } else {
      options.setRunner(PortableProfile.OnWorkers.Runner.class);
    }
    return pipeline;
  }
}
