package dev.calve.internal.pipeline;

import dev.calve.internal.commit.CommitFn;
import dev.calve.internal.maintain.Maintainer;
import dev.calve.internal.maintain.MaintenanceSettings;
import dev.calve.internal.metrics.BeamMetrics;
import dev.calve.internal.metrics.LocalMetrics;
import dev.calve.internal.source.Drain;
import dev.calve.internal.table.Destination;
import dev.calve.internal.table.SharedCatalog;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.values.KV;
import org.jspecify.annotations.Nullable;

/**
 * Passes each commit on to this process's {@link Maintainer}, for the shards that the runner
 * assigns here. It waits for maintenance only at the end of the input.
 */
final class MaintainFn extends DoFn<KV<Integer, CommitFn.Round>, Void> {
  private static final long serialVersionUID = 1L;
  private static final Map<List<Object>, Shared> RUNNING = new HashMap<>();

  /** Holds nothing. A step with state gets each key on one worker. */
  @StateId("place")
  @SuppressWarnings("unused")
  private final StateSpec<ValueState<Integer>> place = StateSpecs.value(VarIntCoder.of());

  private final Destination destination;
  private final MaintenanceSettings settings;
  private final boolean inputEnds;
  private final @Nullable Duration leaseTerm;
  private transient Shared shared;
  private transient Set<Integer> ended;
  private transient List<String> tables;
  private transient boolean isTornDown;

  /** Sends each round of commits to every shard. */
  static final class Deal extends DoFn<CommitFn.Round, KV<Integer, CommitFn.Round>> {
    private static final long serialVersionUID = 1L;

    @ProcessElement
    public void process(
        @Element CommitFn.Round round, OutputReceiver<KV<Integer, CommitFn.Round>> out) {
      IntStream.range(0, Maintainer.SHARDS).forEach(shard -> out.output(KV.of(shard, round)));
    }
  }

  private static final class Shared {
    private final Lease<Running> lease;
    private int users;

    Shared(Lease<Running> lease) {
      this.lease = lease;
    }
  }

  private static final class Running {
    private final SharedCatalog catalog;
    private final Maintainer maintainer;
    private final MaintenanceMetrics metrics;
    private final Optional<Runnable> stopWatching;

    Running(Destination to, MaintenanceSettings settings) {
      catalog = new SharedCatalog(to.catalog());
      maintainer =
          new Maintainer(
              catalog::get, settings, List.of(to.anchor(), to.rejectsTable()), Clock.systemUTC());
      metrics = new MaintenanceMetrics(maintainer.totals());
      MaintenanceMetrics forEndpoint = new MaintenanceMetrics(maintainer.totals());
      stopWatching =
          LocalMetrics.of(to).map(local -> local.watch(() -> forEndpoint.take(table -> true)));
    }

    /** Every process measures every table, so only the one with the table's shard reports it. */
    void report(Set<Integer> shards) {
      BeamMetrics.report(
          metrics.take(
              table -> shards.contains(Maintainer.shardOf(table.hashCode(), Maintainer.SHARDS))));
    }

    void close() {
      maintainer.close();
      stopWatching.ifPresent(Runnable::run);
      catalog.close();
    }
  }

  /**
   * How long a process goes on after the last commit that it heard of: until the partitions have
   * gone quiet and been merged. Dataflow moves keys to other workers without a teardown.
   */
  static Duration leaseTerm(MaintenanceSettings settings) {
    return settings.quietAfter().multipliedBy(3);
  }

  /**
   * @param inputEnds a job that is only stopped gets no last pass, which could take long
   * @param leaseTerm null if the runner tears a step down before it moves its keys
   */
  MaintainFn(
      Destination destination,
      MaintenanceSettings settings,
      boolean inputEnds,
      @Nullable Duration leaseTerm) {
    this.leaseTerm = leaseTerm;
    this.destination = destination;
    this.settings = settings;
    this.inputEnds = inputEnds;
  }

  @Setup
  public void setUp() {
    ended = new HashSet<>();
    tables = List.of();
    synchronized (RUNNING) {
      shared =
          RUNNING.computeIfAbsent(
              List.of(destination, settings),
              any ->
                  new Shared(
                      new Lease<>(
                          leaseTerm, () -> new Running(destination, settings), Running::close)));
      shared.users++;
    }
    isTornDown = false;
  }

  /** Spark tears a step with state down after each key, and goes on with no new setup. */
  @StartBundle
  public void startBundle() {
    if (isTornDown) {
      setUp();
    }
  }

  @ProcessElement
  public void process(@Element KV<Integer, CommitFn.Round> element) {

    CommitFn.Round round = element.getValue();
    if (!round.last()) {
      shared.lease.use(
          running -> {
            running.maintainer.noteCommit(element.getKey(), round.tables(), round.changed());
            running.report(Set.of(element.getKey()));
          });
    } else if (inputEnds) {
      ended.add(element.getKey());
      tables = round.tables();
    }
  }

  @FinishBundle
  public void finishBundle() {
    if (!ended.isEmpty()) {
      shared.lease.use(
          running -> {
            running.maintainer.finish(Set.copyOf(ended), tables, Drain::isRequested);
            running.report(ended);
          });
      ended.clear();
    }
  }

  @Teardown
  public void tearDown() {
    isTornDown = true;
    synchronized (RUNNING) {
      if (--shared.users > 0) {
        return;
      }
      RUNNING.remove(List.of(destination, settings));
    }
    shared.lease.close();
  }
}
