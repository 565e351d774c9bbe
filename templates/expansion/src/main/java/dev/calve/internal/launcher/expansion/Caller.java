package dev.calve.internal.launcher.expansion;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.calve.internal.config.BadOptionException;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.beam.sdk.options.Hidden;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.vendor.grpc.v1p69p0.com.google.protobuf.Struct;
import org.apache.beam.vendor.grpc.v1p69p0.com.google.protobuf.Value;
import org.jspecify.annotations.Nullable;

/**
 * The pipeline that asks for a transform, by the options in its request. An SDK that sends none
 * counts as local. Its steps then run in this process, where a remote runner cannot start them.
 *
 * @param isLocal whether its own steps run on this machine, in its own process
 * @param hasOwnImages whether it replaces the images of Beam's workers
 */
public record Caller(
    Runner runner,
    boolean isLocal,
    boolean isStreaming,
    boolean isAtLeastOnce,
    boolean hasOwnImages) {
  private static final String AT_LEAST_ONCE = "streaming_mode_at_least_once";

  /** Not for users to set. */
  @Hidden
  public interface Options extends PipelineOptions {
    @JsonIgnore
    @Nullable Caller getCalveCaller();

    void setCalveCaller(@Nullable Caller value);
  }

  /** As far as it matters here. */
  public enum Runner {
    /** Python's own, which is the default. */
    DIRECT,
    DATAFLOW,
    /** Flink, or a job server that does not say what is behind it. */
    OTHER
  }

  static Caller from(Struct options) {
    String name = option(options, "runner").getStringValue().toLowerCase(Locale.ROOT);
    Runner runner =
        name.isEmpty() || name.contains("direct") || name.contains("fnapi")
            ? Runner.DIRECT
            : name.contains("dataflow") ? Runner.DATAFLOW : Runner.OTHER;
    boolean isLoopback =
        option(options, "environment_type").getStringValue().equalsIgnoreCase("LOOPBACK");
    return new Caller(
        runner,
        runner == Runner.DIRECT || (runner == Runner.OTHER && isLoopback),
        option(options, "streaming").getBoolValue(),
        Stream.of("dataflow_service_options", "experiments")
            .anyMatch(list -> option(options, list).toString().contains(AT_LEAST_ONCE)),
        option(options, "sdk_harness_container_image_overrides").hasListValue());
  }

  private static Value option(Struct options, String name) {
    return options.getFieldsOrDefault("beam:option:" + name + ":v1", Value.getDefaultInstance());
  }

  static Caller of(PipelineOptions options) {
    Caller caller = options.as(Options.class).getCalveCaller();
    if (caller == null) {
      throw new BadOptionException(
          "Cannot use this transform outside Calve's expansion service, which tells it the runner."
              + " Start calve-expansion-service.jar, or in Java use WriteRows or WriteEvents.");
    }
    return caller;
  }

  /** Rows have no positions. Their numbers must be durable before the table shows them. */
  void checkUnboundedRows() {
    if (runner != Runner.DATAFLOW) {
      throw new BadOptionException(
          "Cannot write unbounded rows on this runner: it could commit them before a checkpoint has"
              + " them, and repeat them after a failure. Give the option '--runner=DataflowRunner',"
              + " or send them to Kafka and run calve kafka-to-iceberg.");
    }
    if (isAtLeastOnce) {
      throw new BadOptionException(
          "Cannot write unbounded rows in Dataflow's at-least-once mode: its shuffles repeat"
              + " elements, so rows could be written twice. Leave out "
              + AT_LEAST_ONCE
              + ".");
    }
    requireStreaming();
  }

  /** Even a source that ends is a stream, whose readers wait for the commits of later steps. */
  void checkSource(boolean ends) {
    if (runner == Runner.DIRECT) {
      throw new BadOptionException(
          "Cannot read this source on Python's direct runner: it lacks the timers of a stream's"
              + " steps. Give the option '--runner', for Flink or Dataflow, or run the job with the"
              + " calve command.");
    }
    if (runner == Runner.OTHER && !ends) {
      throw new BadOptionException(
          "Cannot read a source without end on this runner: Flink's portable runner keeps about 50"
              + " KB each time that it resumes a reader, until its memory is full. Set --stopAtEnd,"
              + " or for files leave out --watch. To keep running, use Dataflow or the calve"
              + " command.");
    }
    requireStreaming();
  }

  /** Without it, Flink ends no bundle by time. */
  private void requireStreaming() {
    if (!isStreaming) {
      throw new BadOptionException(
          "Cannot write this input in a batch job: the runner would hold its records back, and"
              + " nothing would commit. Give the option '--streaming'.");
    }
  }
}
