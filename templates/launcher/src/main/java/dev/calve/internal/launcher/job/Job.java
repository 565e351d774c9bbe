package dev.calve.internal.launcher.job;

import static dev.calve.internal.config.LibraryErrors.keepingFlags;

import dev.calve.Calve;
import dev.calve.Events;
import dev.calve.WriteEvents;
import dev.calve.internal.config.Causes;
import dev.calve.internal.config.FailureKind;
import dev.calve.internal.config.Problems;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.config.TemporaryFiles;
import dev.calve.internal.launcher.options.Flags;
import dev.calve.internal.launcher.options.SinkOptions;
import dev.calve.internal.launcher.terminal.Failure;
import dev.calve.internal.launcher.terminal.Logs;
import dev.calve.internal.launcher.terminal.Terminal;
import dev.calve.internal.metrics.LocalMetrics;
import dev.calve.internal.metrics.Metric;
import dev.calve.internal.pipeline.runner.RunnerProfile;
import dev.calve.internal.source.DatabaseConnector;
import dev.calve.internal.source.Drain;
import dev.calve.internal.source.Subscriber;
import dev.calve.internal.table.Destination;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PBegin;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A template with its flags parsed and checked. */
public record Job(SinkOptions options, PTransform<PBegin, Events> read, WriteEvents write) {
  private static final Logger LOG = LoggerFactory.getLogger(Job.class);

  /** How often in a row a job that commits nothing is started again. */
  private static final int MOST_RESTARTS = 4;

  public static <T extends SinkOptions> Job of(
      T options, Function<T, PTransform<PBegin, Events>> source) {
    Problems problems = new Problems();
    Optional<PTransform<PBegin, Events>> read =
        problems.check(
            Optional.empty(), () -> Optional.of(keepingFlags(() -> source.apply(options))));
    WriteEvents write = Sinks.events(options, problems);
    problems.check(() -> Calve.configure(options));
    problems.check(() -> MetricsServer.check(options));
    problems.throwIfAny();
    return new Job(options, read.orElseThrow(), write);
  }

  public static <T extends SinkOptions> void run(
      Class<T> type, String[] args, Function<T, PTransform<PBegin, Events>> source) {
    adoptFlexLaunch(args);
    Job job = of(Flags.parse(type, args), source);
    RunnerProfile profile = RunnerProfile.of(job.options);
    if (job.options.getDryRun()) {
      try (StateFolder state = new StateFolder(job.options)) {
        Terminal.result(job.write.dryRun(job.readResuming(state)).stripTrailing());
      }
    } else if (profile.isInProcess(job.options)) {
      profile.leaveRestartsToCaller(job.options);
      Health health = new Health(job.options);
      try (StateFolder state = new StateFolder(job.options);
          MetricsServer unused = MetricsServer.start(job.options, job.destination(), health)) {
        job.supervise(state, health);
      }
    } else if (profile.runsBatchesOnly()) {
      // This process drives the batch, also on a cluster.
      job.build().run().waitUntilFinish();
    } else {
      job.build().run();
    }
  }

  /**
   * Dataflow's launcher calls a template's own {@code main}, in a process of its own. The user sees
   * only its output, and the launch goes on only once it has ended. So there, all logs are shown,
   * and a failure ends the process.
   */
  private static void adoptFlexLaunch(String[] args) {
    if (Arrays.stream(args).anyMatch(arg -> arg.startsWith("--templateLocation="))) {
      Logs.installVerbose();
      // Java's own report would show secrets that a library quotes.
      Thread.currentThread()
          .setUncaughtExceptionHandler((thread, error) -> System.exit(Failure.report(error)));
    }
  }

  /** The step names are the ids of the job's state, so they must never change. */
  public Pipeline build() {
    Pipeline pipeline = Pipeline.create(options);
    return keepingFlags(() -> pipeline.apply("Read", read).apply("Write", write)).getPipeline();
  }

  /** The steps of {@link #build()}, going on from the last checkpoint if the source needs that. */
  private Pipeline build(StateFolder state) {
    Events events = readResuming(state);
    keepingFlags(() -> events.apply("Write", write));
    events.feed().ifPresent(feed -> state.claim(feed.flags(), Subscriber.of(destination())));
    return events.getPipeline();
  }

  private Events readResuming(StateFolder state) {
    Events events = keepingFlags(() -> Pipeline.create(options).apply("Read", read));
    events
        .feed()
        .ifPresent(
            feed -> {
              Subscriber subscriber = Subscriber.of(destination());
              state.resume(feed.flags(), subscriber);
              if (state.isEmptyAndOf(subscriber)) {
                feed.noteEmptyState();
              }
            });
    return events;
  }

  /** The job's source, which must be a database, after all the checks of a launch. */
  public DatabaseConnector database() {
    return keepingFlags(() -> write.database(Pipeline.create(options).apply("Read", read)));
  }

  Destination destination() {
    return write.destination();
  }

  // Calve restarts the job itself, as the runner cannot tell a refusal from a transient fault.
  private void supervise(StateFolder state, Health health) {
    requireTemporaryRoom();
    Signals.drainOnInterrupt();
    Pipeline first = build(state);
    Terminal.note(
        "Writing to "
            + options.getTable()
            + ", with a commit every "
            + options.getCommitInterval()
            + ". Ctrl-C commits and stops.");
    try (Progress progress = new Progress(options)) {
      int restarts = 0;
      for (Pipeline pipeline = first; ; pipeline = null) {
        long commits = progress.commits();
        try {
          Pipeline next = pipeline == null ? build(state) : pipeline;
          health.setRunning(true);
          next.run().waitUntilFinish();
          if (Drain.hasCutShort()) {
            throw new RefusedException(
                "Stopped before the end of the input. Run the same command again to load the"
                    + " rest.");
          }
          return;
        } catch (RuntimeException e) {
          health.setRunning(false);
          restarts = progress.commits() > commits ? 1 : restarts + 1;
          if (restarts > MOST_RESTARTS || Drain.isRequested() || FailureKind.outlastsRestart(e)) {
            throw e;
          }
          // Flink reports a full folder as checkpoints that keep failing.
          requireTemporaryRoom();
          LocalMetrics.of(destination()).ifPresent(metrics -> metrics.post(Metric.RESTARTS.of(1)));
          LOG.warn(
              "The job failed, and starts again from {}: {}",
              state.isInUse() ? "its last checkpoint" : "the table's positions",
              Causes.describe(e));
          LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1L << (restarts - 1)));
        }
      }
    }
  }

  private static void requireTemporaryRoom() {
    TemporaryFiles.lackOfRoom()
        .ifPresent(
            message -> {
              throw new RefusedException(message);
            });
  }

  /** Beam's options would print every flag, with its secrets. */
  @Override
  public String toString() {
    return "job for " + options.getTable();
  }
}
