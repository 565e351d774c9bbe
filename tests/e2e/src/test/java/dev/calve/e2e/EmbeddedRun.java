package dev.calve.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.calve.internal.config.Causes;
import dev.calve.internal.config.RefusedException;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.apache.beam.runners.core.metrics.MetricsContainerStepMap;
import org.apache.beam.runners.direct.DirectOptions;
import org.apache.beam.runners.flink.FlinkDetachedRunnerResult;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.beam.runners.flink.metrics.FlinkMetricContainer;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.metrics.MetricNameFilter;
import org.apache.beam.sdk.metrics.MetricQueryResults;
import org.apache.beam.sdk.metrics.MetricResults;
import org.apache.beam.sdk.metrics.MetricsFilter;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;

/** A pipeline that runs in this process, on Flink with real checkpoints or on the direct runner. */
final class EmbeddedRun implements Run {
  private final PipelineResult result;
  private final JobClient flink;
  private final CompletableFuture<?> done;

  EmbeddedRun(Pipeline pipeline) {
    pipeline.getOptions().as(DirectOptions.class).setBlockOnRun(false);
    pipeline.getOptions().as(FlinkPipelineOptions.class).setAttachedMode(false);
    result = pipeline.run();
    flink = result instanceof FlinkDetachedRunnerResult ? client(result) : null;
    done =
        flink != null
            ? flink.getJobExecutionResult()
            : CompletableFuture.runAsync(result::waitUntilFinish, task -> new Thread(task).start());
  }

  @Override
  public void checkAlive() {
    done.getNow(null);
  }

  void awaitEnd() throws Exception {
    done.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
  }

  /** Waits for the job to fail with a refusal, and returns its message. */
  String awaitRefusal() {
    Throwable failure = catchThrowable(this::awaitEnd);
    assertThat(failure).isInstanceOf(ExecutionException.class);
    return Causes.find(failure, RefusedException.class)
        .orElseThrow(() -> new AssertionError(failure))
        .getMessage();
  }

  /**
   * Calve's metrics by name, as the runner has them. Flink hands them over when the job has ended.
   */
  Map<String, Long> metrics() throws Exception {
    MetricResults results =
        flink == null
            ? result.metrics()
            : MetricsContainerStepMap.asAttemptedOnlyMetricResults(
                flink
                    .getJobExecutionResult()
                    .get()
                    .getAccumulatorResult(FlinkMetricContainer.ACCUMULATOR_NAME));
    MetricQueryResults own =
        results.queryMetrics(
            MetricsFilter.builder().addNameFilter(MetricNameFilter.inNamespace("calve")).build());
    Map<String, Long> values = new TreeMap<>();
    own.getCounters()
        .forEach(each -> values.merge(each.getName().getName(), each.getAttempted(), Long::sum));
    own.getGauges()
        .forEach(each -> values.put(each.getName().getName(), each.getAttempted().getValue()));
    return values;
  }

  String savepoint(Path folder) throws Exception {
    return flink.triggerSavepoint(folder.toUri().toString(), SavepointFormatType.CANONICAL).get();
  }

  String stop(boolean drain, Path folder) throws Exception {
    String savepoint =
        flink
            .stopWithSavepoint(drain, folder.toUri().toString(), SavepointFormatType.CANONICAL)
            .get();
    awaitEnd();
    return savepoint;
  }

  @Override
  public void close() {
    try {
      if (!done.isDone()) {
        if (flink != null) {
          flink.cancel().get();
        } else {
          result.cancel();
        }
      }
      done.handle((value, cancelled) -> null).get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  // Beam's result has no way to take a savepoint.
  private static JobClient client(PipelineResult result) {
    try {
      Field field = FlinkDetachedRunnerResult.class.getDeclaredField("jobClient");
      field.setAccessible(true);
      return (JobClient) field.get(result);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Beam's result has changed", e);
    }
  }
}
