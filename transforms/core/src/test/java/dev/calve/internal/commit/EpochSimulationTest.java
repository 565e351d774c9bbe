package dev.calve.internal.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.calve.internal.config.RefusedException;
import dev.calve.internal.faults.Chaos;
import dev.calve.internal.faults.Faults;
import dev.calve.internal.ledger.Bundle;
import dev.calve.internal.ledger.Pending;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.ledger.Range;
import dev.calve.internal.ledger.StreamKind;
import dev.calve.internal.sequence.Backlog;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Input with no positions: once while the runner's state survives, and refused when it is old. */
class EpochSimulationTest {
  /**
   * What a checkpoint holds: the source's offset, the sequencer's state, and the committer's input.
   */
  private record Checkpoint(int offset, Backlog backlog, List<Pending> buffered) {}

  private final World world = new World();
  private Checkpoint durable = new Checkpoint(0, null, List.of());
  private int offset;
  private Backlog backlog;

  @ParameterizedTest
  @MethodSource("dev.calve.internal.commit.LedgerSimulationTest#seeds")
  void eachRowArrivesOnceThroughCrashesAndReplays(int seed) {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    Chaos chaos = new Chaos(random, () -> {});
    world.faults = chaos;
    for (int step = 0; step < 40; step++) {
      write(1 + random.nextInt(5));
      if (random.nextInt(4) == 0) {
        restore(durable);
      } else {
        checkpoint();
      }
      try {
        List<Pending> buffered = durable.buffered();
        if (!buffered.isEmpty()) {
          world
              .committer()
              .commit(buffered.get(Math.max(0, buffered.size() - 1 - random.nextInt(3))));
        }
      } catch (Faults.Crash crash) {
        restore(durable);
      }
      chaos.landOneLate();
    }
    world.faults = Faults.NONE;
    commitAll();

    assertThat(world.rows()).containsExactlyInAnyOrderElementsOf(World.upTo("row", offset));
  }

  @Test
  void oldSavepointIsRefusedEvenIfItsNumbersCatchUp() {
    write(2);
    commitAll();
    Checkpoint old = durable;
    write(2);
    commitAll();

    restore(old);
    // With the catalog away, the sequencer issues the same number again, and the next.
    backlog = backlog.add(bundle(3)).add(bundle(1));
    world.committer().commit(backlog.pending(false));

    assertThat(world.rows()).containsExactlyInAnyOrderElementsOf(World.upTo("row", 4));
    assertThatThrownBy(() -> write(1))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("old savepoint");
  }

  @Test
  void rollbackIsRefused() {
    write(1);
    commitAll();
    long first = world.table(World.TABLE).currentSnapshot().snapshotId();
    write(1);
    commitAll();
    write(1);

    world.table(World.TABLE).manageSnapshots().rollbackTo(first).commit();

    assertThatThrownBy(() -> write(1))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("lost rows");
  }

  @Test
  void bundleThatWaitedTooLongIsRefused() {
    write(1);
    world.pass(World.MAX_AGE.plusSeconds(1));

    assertThatThrownBy(this::commitAll)
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("--maxPendingAge");
    assertThat(world.rows()).isEmpty();
  }

  @Test
  void finishedEpochsLeaveTheLedgerAndAnIdleOneStays() {
    write(1);
    commitAll();
    for (String epoch : List.of("epoch:old", "epoch:recent", "epoch:new")) {
      world.pass(World.MAX_AGE.plusHours(1));
      world
          .committer()
          .commit(
              World.pending(
                  bundle(1).withRange(epoch, new Range(Position.START, StreamKind.WHOLE_INPUT))));
    }

    assertThat(world.view().ledger().streams())
        .containsOnlyKeys(backlog.epoch(), "epoch:recent", "epoch:new");
  }

  private Bundle bundle(int rows) {
    offset += rows;
    return world.bundle(
        Map.of(), World.upTo("row", offset).subList(offset - rows, offset), List.of());
  }

  private void write(int rows) {
    backlog =
        (backlog == null ? Backlog.fresh() : backlog)
            .add(bundle(rows))
            .settle(World.TABLE, world.view(), World.MAX_AGE, world.instant());
  }

  private void checkpoint() {
    List<Pending> buffered = new ArrayList<>(durable.buffered());
    buffered.add(backlog.pending(false));
    durable = new Checkpoint(offset, backlog, buffered);
  }

  private void restore(Checkpoint checkpoint) {
    offset = checkpoint.offset();
    backlog = checkpoint.backlog();
  }

  private void commitAll() {
    checkpoint();
    world.committer().commit(backlog.pending(true));
  }
}
