package dev.calve.internal.launcher.expansion;

import org.apache.beam.fn.harness.ExternalWorkerService;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.StartWorkerRequest;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.StartWorkerResponse;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.options.SdkHarnessOptions;
import org.apache.beam.vendor.grpc.v1p69p0.io.grpc.stub.StreamObserver;

/**
 * Runs workers in this process, each with options of its own. Beam's pool shares one set among all
 * jobs, but sources keep their settings there.
 */
final class WorkerPool extends ExternalWorkerService {
  WorkerPool() {
    super(PipelineOptionsFactory.create());
  }

  @Override
  public void startWorker(
      StartWorkerRequest request, StreamObserver<StartWorkerResponse> response) {
    SdkHarnessOptions options = PipelineOptionsFactory.as(SdkHarnessOptions.class);
    // A worker would take over the logging of the whole process.
    options.setEnableLogViaFnApi(false);
    new ExternalWorkerService(options).startWorker(request, response);
  }
}
