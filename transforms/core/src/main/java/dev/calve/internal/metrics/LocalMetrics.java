package dev.calve.internal.metrics;

import dev.calve.internal.ledger.LedgerView;
import dev.calve.internal.ledger.ReadersProgress;
import dev.calve.internal.ledger.SourceProgress;
import dev.calve.internal.ledger.rejects.Reason;
import dev.calve.internal.table.Destination;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A job's metrics in this process, for the Prometheus endpoint. Steps post to it as things happen,
 * not through the pipeline, so it stays true while a commit is stuck; and it outlives the job's
 * restarts. Nothing here waits for a catalog. Thread-safe.
 */
public final class LocalMetrics implements AutoCloseable {
  private static final Map<Destination, LocalMetrics> OPEN = new ConcurrentHashMap<>();

  private record Series(Metric metric, List<String> labels) {}

  private final Destination destination;
  private final Map<Series, Long> values = new HashMap<>();
  private final Set<Supplier<List<Sample>>> watched = new HashSet<>();
  private final Map<Thread, Long> committingSince = new HashMap<>();

  /** By pipeline id. Only a list of tables can have more than one. */
  private final SortedMap<String, Progress> reads = new TreeMap<>();

  private static final class Progress {
    private ReadersProgress readers = ReadersProgress.NONE;
    private @Nullable LedgerView newest;

    long lag() {
      return newest == null ? -1 : readers.lag(newest).orElse(0);
    }
  }

  private LocalMetrics(Destination destination) {
    this.destination = destination;
  }

  /** Collects the metrics of this process's steps that write to the destination, until closed. */
  public static LocalMetrics open(Destination destination) {
    LocalMetrics metrics = new LocalMetrics(destination);
    // Counters start at zero, since Prometheus does not count a first value as an increase.
    Stream.of(Metric.values())
        .filter(metric -> metric.kind() == Metric.Kind.COUNTER && metric.labels().isEmpty())
        .forEach(metric -> metrics.post(metric.of(0)));
    Stream.of(Reason.values()).forEach(reason -> metrics.post(Metric.REJECTS.of(0, reason.code())));
    if (destination instanceof Destination.Single) {
      metrics.post(Metric.ROWS.of(0, destination.table()));
    }
    OPEN.put(keyOf(destination), metrics);
    return metrics;
  }

  public static Optional<LocalMetrics> of(Destination destination) {
    return Optional.ofNullable(OPEN.get(keyOf(destination)));
  }

  /** The reads of a list share their metrics. */
  private static Destination keyOf(Destination destination) {
    return destination instanceof Destination.Listed list
        ? list.withRead(1, List.of())
        : destination;
  }

  public synchronized void post(Sample sample) {
    Series series = new Series(sample.metric(), sample.labels());
    if (sample.metric().kind() == Metric.Kind.COUNTER) {
      values.merge(series, sample.value(), Long::sum);
    } else {
      values.put(series, sample.value());
    }
  }

  /**
   * Ignores a view older than the last one: a commit can overtake a reader's load of the ledger.
   */
  public synchronized void saw(String pipelineId, LedgerView view) {
    Progress read = reads.computeIfAbsent(pipelineId, any -> new Progress());
    LedgerView newest = read.newest;
    if (newest == null
        || !view.anchor().uuid().equals(newest.anchor().uuid())
        || view.history().lastCommit() >= newest.history().lastCommit()) {
      read.newest = view;
    }
  }

  public synchronized void saw(String pipelineId, SourceProgress progress) {
    Progress read = reads.computeIfAbsent(pipelineId, any -> new Progress());
    read.readers = read.readers.with(progress);
  }

  /** Says that this thread is committing, until it calls {@link #commitEnded}. */
  public synchronized void commitBegan() {
    committingSince.put(Thread.currentThread(), System.nanoTime());
  }

  public synchronized void commitEnded() {
    committingSince.remove(Thread.currentThread());
  }

  /** Posts the source's samples at each read. Running the result posts them once more and stops. */
  public synchronized Runnable watch(Supplier<List<Sample>> source) {
    watched.add(source);
    return () -> unwatch(source);
  }

  /** The current value of each series, which for a counter is its total. */
  public synchronized List<Sample> read() {
    watched.forEach(source -> source.get().forEach(this::post));
    List<Sample> samples = new ArrayList<>();
    values.forEach(
        (series, value) -> samples.add(new Sample(series.metric(), series.labels(), value)));
    long now = System.nanoTime();
    long running =
        committingSince.values().stream().mapToLong(since -> now - since).max().orElse(0);
    samples.add(Metric.COMMIT_RUNNING_MILLIS.of(TimeUnit.NANOSECONDS.toMillis(running)));
    Progress last =
        reads.values().stream()
            .max(Comparator.comparingLong(Progress::lag))
            .orElseGet(Progress::new);
    if (last.newest != null) {
      samples.addAll(ProgressGauges.of(last.newest, last.readers));
    }
    return samples;
  }

  @Override
  public void close() {
    OPEN.remove(keyOf(destination), this);
  }

  private synchronized void unwatch(Supplier<List<Sample>> source) {
    watched.remove(source);
    source.get().forEach(this::post);
  }
}
