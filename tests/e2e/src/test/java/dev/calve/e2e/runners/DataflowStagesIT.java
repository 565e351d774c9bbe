package dev.calve.e2e.runners;

import static dev.calve.testing.Exec.args;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.calve.internal.faults.Faults;
import dev.calve.internal.fixtures.CompiledJar;
import dev.calve.internal.launcher.job.Job;
import dev.calve.internal.launcher.job.Sources;
import dev.calve.internal.launcher.options.KafkaOptions;
import dev.calve.testing.EmbeddedRun;
import dev.calve.testing.Run;
import dev.calve.testing.Scenario;
import dev.calve.testing.Warehouse;
import dev.calve.testing.servers.Topic;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.beam.sdk.Pipeline;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The stages that Dataflow gets, with the source as a splittable DoFn, as on its Runner v2. The
 * direct runner's profile builds them.
 */
class DataflowStagesIT extends Scenario {
  private static final Duration INTERVAL = Duration.ofMillis(500);

  /**
   * If a slow commit took only one interval's records, the lag would pass {@link #MOST_LAG} well
   * before so many.
   */
  private static final int SLOW_COMMITS = 7;

  /**
   * In slow commits: the way to the committer, the commit before, a record's own, and one to spare.
   */
  private static final int MOST_LAG = 4;

  /** Twice as long as a reader waits before it suspects that its records are lost. */
  private static final Duration STALL = INTERVAL.multipliedBy(12);

  enum Runner {
    HARNESS_ON_FLINK(20),
    DIRECT(3);

    final int readers;

    Runner(int readers) {
      this.readers = readers;
    }
  }

  private final NavigableMap<Instant, Long> sentBy = new TreeMap<>();
  private Topic topic;
  private Path jar;

  @ParameterizedTest
  @EnumSource(Runner.class)
  void eachRecordCommitsOnceThroughASlowCatalogAStallLostReadersAndAKill(Runner runner)
      throws Exception {
    topic = new Topic(2);
    jar =
        CompiledJar.ofFunction(
            folder.resolve("f.jar"), "public static long eval(long id) { return id; }");
    topic.send(10);
    EmbeddedRun run = start(runner, build());
    run.untilRows(warehouse, 10);

    keepUpWithASlowCatalog(run);
    try (Stall stall = new Stall()) {
      sendUntil(run, "a stall of many intervals", () -> stall.hasLasted(STALL));
    }
    feed(run, topic, 10);

    awaitRowsInFlight(run, topic);
    CachedReaders.loseAll(run, runner.readers);
    feed(run, topic, 10);
    warehouse.assertIds(topic.ids());

    killJustAfterACommit(run);
    topic.send(10);
    loadTheRestThroughLostReaders(runner);

    warehouse.assertIds(topic.ids());
  }

  private void keepUpWithASlowCatalog(Run run) {
    // On a busy machine the way to the committer takes longer than three intervals.
    Instant began = Instant.now();
    feed(run, topic, 10);
    Duration slow =
        Collections.max(List.of(INTERVAL.multipliedBy(3), Duration.between(began, Instant.now())));

    AtomicInteger landed = new AtomicInteger();
    Queue<?> left =
        onEachCommit(
            land -> {
              Uninterruptibles.sleepUninterruptibly(slow);
              land.run();
              landed.incrementAndGet();
            });
    for (int commit = 1; commit <= SLOW_COMMITS; commit++) {
      int wanted = commit;
      sendUntil(run, "slow commit " + wanted, () -> landed.get() >= wanted);
    }
    sendUntil(
        run,
        "a lag of at most " + MOST_LAG + " slow commits",
        () -> {
          Instant then = Instant.now().minus(slow.multipliedBy(MOST_LAG));
          return warehouse.count(Warehouse.TABLE) >= sentBy.floorEntry(then).getValue();
        });
    left.clear();
  }

  private void killJustAfterACommit(EmbeddedRun run) throws Exception {
    Queue<?> left =
        onEachCommit(
            land -> {
              land.run();
              throw new Faults.Crash();
            });
    topic.send(10);
    assertThatThrownBy(run::awaitEnd).hasStackTraceContaining(Faults.Crash.class.getName());
    left.clear();
    CachedReaders.closeLeftovers();
  }

  /**
   * A new job, with no state. Its readers are lost when they have read all, and wait for the table.
   */
  private void loadTheRestThroughLostReaders(Runner runner) throws Exception {
    Pipeline pipeline = build("--stopAtEnd");
    EmbeddedRun load;
    try (Stall stall = new Stall()) {
      load = start(runner, pipeline);
      load.until("the first commit", () -> stall.hasLasted(Duration.ZERO));
      CachedReaders.loseAll(load, runner.readers);
    }
    load.awaitEnd();
  }

  /** One commit would not do: it may lose a race, and the direct runner makes several at once. */
  private Queue<?> onEachCommit(Consumer<Runnable> fault) {
    return onCommits(Warehouse.TABLE, Collections.nCopies(10_000, fault));
  }

  private void sendUntil(Run run, String what, BooleanSupplier condition) {
    run.until(
        what,
        () -> {
          topic.send(1);
          sentBy.put(Instant.now(), topic.sent());
          return condition.getAsBoolean();
        });
  }

  private Pipeline build(String... flags) {
    List<String> common =
        args(
            topic.flags(),
            DIRECT,
            "--commitInterval=" + INTERVAL.toMillis() + "ms",
            "--experiments=use_sdf_read",
            "--parallelism=1",
            "--sql=SELECT same(id) AS id FROM events",
            "--functions={\"same\":\"com.acme.F\"}",
            "--functionJars=" + jar,
            // The direct runner would make these checks each time that it resumes a reader.
            "--enforceImmutability=false",
            "--enforceEncodability=false");
    return Job.of(options(KafkaOptions.class, common, flags), Sources::kafka).build();
  }

  private EmbeddedRun start(Runner runner, Pipeline pipeline) throws Exception {
    return runner == Runner.DIRECT
        ? start(FewReaders.in(pipeline, runner.readers))
        : track(PortableFlink.start(pipeline));
  }

  /** Holds commits up until it is closed. */
  private final class Stall implements AutoCloseable {
    private final CompletableFuture<Instant> began = new CompletableFuture<>();
    private final CompletableFuture<Void> over = new CompletableFuture<>();

    Stall() {
      onEachCommit(
          land -> {
            began.complete(Instant.now());
            over.join();
            land.run();
          });
    }

    boolean hasLasted(Duration time) {
      return began.isDone() && Instant.now().isAfter(began.join().plus(time));
    }

    @Override
    public void close() {
      over.complete(null);
    }
  }
}
