package dev.calve.internal.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.calve.internal.faults.Chaos;
import dev.calve.internal.faults.Faults;
import dev.calve.internal.faults.OtherEngine;
import dev.calve.internal.ledger.Bundle;
import dev.calve.internal.ledger.LedgerView;
import dev.calve.internal.ledger.Pending;
import dev.calve.internal.ledger.Range;
import dev.calve.internal.ledger.ReadersProgress;
import dev.calve.internal.ledger.StreamKind;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.commons.io.function.IOConsumer;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Drives twin jobs through replays, reordering, lost and old state, rollbacks and unknown outcomes.
 * {@code -Dcalve.seeds=N} runs more seeds.
 */
class LedgerSimulationTest {
  /**
   * Not every seed brings the race that a missing guard loses. The search ends at the first that
   * does.
   */
  private static final int TRIES = 30;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("calve.seeds", 8));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void eachRecordTakesEffectOnce(int seed) {
    new Simulation(seed).run();
  }

  @Test
  void failsWithoutTheLedgersRule() {
    assertThat(
            IntStream.range(0, TRIES).anyMatch(seed -> fails(new Simulation(seed).withoutRule())))
        .isTrue();
  }

  @Test
  void failsWithoutThePinnedBase() {
    assertThat(
            IntStream.range(0, TRIES)
                .anyMatch(seed -> fails(new Simulation(seed).withoutPinnedBase())))
        .isTrue();
  }

  private static boolean fails(Simulation simulation) {
    return catchThrowable(simulation::run) instanceof AssertionError;
  }

  private static final class Simulation {
    private static final int STEPS = 150;

    private final World world = new World();
    private final Random random;
    private final Chaos chaos;
    private final Map<String, Integer> source = new TreeMap<>(Map.of("a", 5, "b", 5, "c", 0));
    private final List<SimulatedJob> jobs = new ArrayList<>();
    private final Map<SimulatedJob, List<SimulatedJob.Savepoint>> savepoints = new HashMap<>();
    private final Set<SimulatedJob> busy = new HashSet<>();
    private final boolean hasFiles;
    private UnaryOperator<Pending> tamper = UnaryOperator.identity();

    Simulation(int seed) {
      random = new Random(new SplittableRandom(seed).nextLong());
      // Such a commit would undo a replacement, which is refused: CommitterTest has that case.
      world.checksFirstSnapshots = true;
      hasFiles = seed % 4 == 3;
      chaos = new Chaos(random, this::step);
      for (int lanes = 1; lanes <= 2; lanes++) {
        jobs.add(new SimulatedJob(world, random, source, lanes));
      }
    }

    /** Makes every bundle claim to start where the ledger is. */
    Simulation withoutRule() {
      tamper =
          pending -> {
            LedgerView view = world.view();
            List<Bundle> forged = new ArrayList<>();
            for (Bundle b : pending.bundles()) {
              Map<String, Range> ranges = new HashMap<>(b.ranges());
              ranges.replaceAll((stream, range) -> new Range(view.of(stream), range.end()));
              forged.add(
                  new Bundle(
                      b.id(),
                      b.anchor(),
                      b.writtenAt(),
                      ranges,
                      b.staged(),
                      0,
                      b.records(),
                      b.rejects(),
                      null,
                      Map.of(),
                      null,
                      null));
            }
            return new Pending(forged, ReadersProgress.NONE, false);
          };
      return this;
    }

    Simulation withoutPinnedBase() {
      world.retriesBlindly = true;
      return this;
    }

    void run() {
      world.faults = chaos;
      for (int i = 1; i <= STEPS; i++) {
        step();
        assertThat(world.rows()).doesNotHaveDuplicates();
        if (i % 50 == 0) {
          assertTablesMatchLedger();
        }
      }
      world.faults = Faults.NONE;
      // Whatever state it is in, one job alone has to catch up without a restart.
      SimulatedJob survivor = jobs.get(random.nextInt(jobs.size()));
      for (int i = 0; i < 400 && !isCaughtUp(); i++) {
        act(survivor, SimulatedJob::runInterval);
        chaos.landOneLate();
      }
      assertThat(isCaughtUp()).as("caught up").isTrue();
      assertTablesMatchLedger();
    }

    private boolean isCaughtUp() {
      LedgerView view = world.view();
      return source.entrySet().stream().allMatch(s -> offset(view, s.getKey()) == s.getValue());
    }

    private void assertTablesMatchLedger() {
      world.calmly(() -> world.committer().commit(World.pending()));
      LedgerView view = world.view();
      assertThat(world.records().stream().sorted().toList())
          .isEqualTo(
              source.keySet().stream()
                  .flatMap(s -> World.upTo(s, offset(view, s)).stream())
                  .sorted()
                  .toList());
    }

    private static long offset(LedgerView view, String stream) {
      return view.of(stream).isStart() ? 0 : view.of(stream).part(0);
    }

    private void step() {
      SimulatedJob job = jobs.get(random.nextInt(jobs.size()));
      int choice = random.nextInt(100);
      if (choice < 15) {
        produce();
      } else if (choice < 22) {
        disturbTable();
      } else if (choice < 26) {
        chaos.landOneLate();
      } else if (choice < 30) {
        act(
            job,
            each ->
                savepoints.computeIfAbsent(each, any -> new ArrayList<>()).add(each.savepoint()));
      } else if (choice < 33) {
        act(job, this::restart);
      } else {
        act(job, this::work);
      }
    }

    private void work(SimulatedJob job) throws IOException {
      world.pass(Duration.ofMillis(random.nextInt(1500)));
      job.read();
      job.sequence(random.nextInt(5));
      if (random.nextInt(5) > 0) {
        job.commit(tamper);
      }
    }

    private void produce() {
      List.of("a", "b", "c")
          .forEach(stream -> source.merge(stream, random.nextInt(12), Integer::sum));
      for (int i = 0; hasFiles && i < 15; i++) {
        source.put(StreamKind.FILE.stream("f" + source.size()), 1);
      }
    }

    private void restart(SimulatedJob job) {
      List<SimulatedJob.Savepoint> taken = savepoints.getOrDefault(job, List.of());
      job.restart(
          taken.isEmpty() || random.nextBoolean() ? null : taken.get(random.nextInt(taken.size())));
    }

    private void disturbTable() {
      Table table = world.table(World.TABLE);
      List<Snapshot> own = new ArrayList<>();
      SnapshotUtil.currentAncestors(table).forEach(own::add);
      own.removeIf(snapshot -> !Committed.isBy("job", snapshot));
      switch (random.nextInt(8)) {
        case 0 -> world.asOtherEngine(catalog -> OtherEngine.replace(catalog, World.TABLE));
        case 1 -> world.asOtherEngine(catalog -> OtherEngine.dropAndCreate(catalog, World.TABLE));
        case 2, 3 -> {
          // A replaced table that starts with foreign rows is refused.
          if (table.currentSnapshot() != null) {
            table.newAppend().appendFile(world.dataFile(table, List.of())).commit();
          }
        }
        case 4 -> {
          // A rollback whose evidence has expired too cannot be seen, which is a stated limit.
          if (!world.view().history().rewound()) {
            OtherEngine.expireAllButNewest(table);
          }
        }
        default -> {
          if (!own.isEmpty()) {
            table
                .manageSnapshots()
                .rollbackTo(own.get(random.nextInt(Math.min(4, own.size()))).snapshotId())
                .commit();
          }
        }
      }
    }

    /** A job does one thing at a time, but its twin may act in the middle of it. */
    private void act(SimulatedJob job, IOConsumer<SimulatedJob> action) {
      if (busy.add(job)) {
        try {
          action.accept(job);
        } catch (Faults.Crash crash) {
          restart(job);
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        } finally {
          busy.remove(job);
        }
      }
    }
  }
}
