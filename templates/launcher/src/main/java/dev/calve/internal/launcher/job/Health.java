package dev.calve.internal.launcher.job;

import dev.calve.internal.config.Pulse;
import dev.calve.internal.config.Units;
import dev.calve.internal.launcher.options.SinkOptions;
import dev.calve.internal.source.Drain;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Judges the job in this process for a container's probes. Nothing here waits for a service. */
final class Health {
  private static final Logger LOG = LoggerFactory.getLogger(Health.class);

  private final Duration mostSilence;
  private final AtomicBoolean wasStuck = new AtomicBoolean();
  private volatile boolean isRunning;

  Health(SinkOptions options) {
    // An idle job's only sign of life is its checkpoint, once in each interval.
    mostSilence =
        stuckAfter(options).plus(Units.duration("commitInterval", options.getCommitInterval()));
    Pulse.beat();
  }

  static Duration stuckAfter(SinkOptions options) {
    return Units.duration("stuckAfter", options.getStuckAfter());
  }

  /** Whether a pipeline has passed the launch's checks, and has not failed since. */
  void setRunning(boolean value) {
    isRunning = value;
    Pulse.beat();
  }

  /** Why the process should be restarted, if it should. */
  Optional<String> whyStuck() {
    Duration silence = Pulse.silence();
    if (silence.compareTo(mostSilence) <= 0) {
      wasStuck.set(false);
      return Optional.empty();
    }
    String why =
        ("The job is stuck: it has made no checkpoint, read no rows and retried nothing for %s."
                + " Restart it, or raise --stuckAfter if one step needs that long.")
            .formatted(Units.format(silence));
    // Kubernetes keeps only the status of a probe's answer.
    if (!wasStuck.getAndSet(true)) {
      LOG.warn("{}", why);
    }
    return Optional.of(why);
  }

  /** An outage leaves the job ready, so that a Service goes on exposing its metrics. */
  Optional<String> whyNotReady() {
    if (Drain.isRequested()) {
      return Optional.of("The job is stopping.");
    }
    return isRunning ? Optional.empty() : Optional.of("The job is starting.");
  }
}
