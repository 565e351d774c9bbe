package dev.calve.internal.commit;

import dev.calve.internal.ledger.Bundle;
import dev.calve.internal.ledger.LedgerReader;
import dev.calve.internal.ledger.LoadEnd;
import dev.calve.internal.ledger.Pending;
import dev.calve.internal.ledger.Range;
import dev.calve.internal.ledger.SourceProgress;
import dev.calve.internal.sequence.Backlog;
import dev.calve.internal.source.Chunk;
import dev.calve.internal.source.FollowedLedger;
import dev.calve.internal.source.Lane;
import dev.calve.internal.source.Mark;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;

/**
 * A job made of the real reader logic, sequencer state and committer, with the runner and the
 * writer simulated, so that a test can stop and reorder them anywhere.
 */
final class SimulatedJob {
  private static final Duration INTERVAL = Duration.ofSeconds(1);

  /** What a runner would keep. */
  record Savepoint(List<Mark> marks, Backlog backlog, List<Pending> unsent) {}

  private final World world;
  private final Random random;
  private final Map<String, Integer> source;
  private final int laneCount;
  private final List<Lane> lanes = new ArrayList<>();
  private final List<Bundle> inFlight = new ArrayList<>();
  private final List<Pending> unsent = new ArrayList<>();
  private Backlog backlog;
  private Committer committer;

  /** {@code source} has the number of records in each stream. */
  SimulatedJob(World world, Random random, Map<String, Integer> source, int laneCount) {
    this.world = world;
    this.random = random;
    this.source = source;
    this.laneCount = laneCount;
    restart(null);
  }

  /** Starts again from a savepoint, or with no state. */
  void restart(Savepoint from) {
    lanes.clear();
    inFlight.clear();
    unsent.clear();
    FollowedLedger following =
        new FollowedLedger(
            World.DESTINATION,
            "",
            INTERVAL,
            World.HEARTBEAT,
            false,
            Long.MAX_VALUE,
            LoadEnd.ofNewJob());
    for (int i = 0; i < laneCount; i++) {
      LedgerReader ledger = new LedgerReader(world::catalog, World.DESTINATION);
      lanes.add(
          new Lane(
              new Lane.Share(i, laneCount),
              false,
              following,
              new CountingCursor(source, random),
              ledger,
              world::millis));
      if (from != null) {
        lanes.get(i).restore(from.marks().get(i));
      }
    }
    backlog = from == null ? Backlog.fresh() : from.backlog();
    unsent.addAll(from == null ? List.of() : from.unsent());
    committer = world.committer();
  }

  Savepoint savepoint() {
    sequence(inFlight.size());
    return new Savepoint(lanes.stream().map(Lane::mark).toList(), backlog, List.copyOf(unsent));
  }

  /**
   * Each reader reads a little, and writes it. Whether a record is rejected differs on each read.
   */
  void read() throws IOException {
    for (Lane lane : lanes) {
      List<Chunk> run = new ArrayList<>();
      for (int left = 1 + random.nextInt(source.size()); left > 0; left--) {
        Chunk chunk = lane.next();
        if (chunk != null
            && !run.isEmpty()
            && !chunk.span().follows(run.get(run.size() - 1).span())) {
          write(run);
        }
        if (chunk != null) {
          run.add(chunk);
        }
      }
      write(run);
    }
  }

  /** Hands the sequencer some of the bundles, in any order. */
  void sequence(int count) {
    Collections.shuffle(inFlight, random);
    for (int i = 0; i < count && !inFlight.isEmpty(); i++) {
      backlog = backlog.add(inFlight.remove(0));
    }
    backlog = backlog.settle(World.TABLE, world.view(), World.MAX_AGE, world.instant());
    unsent.add(backlog.pending(false));
  }

  /** Commits any one of the sequencer's outputs, which may be handed over again later. */
  void commit(UnaryOperator<Pending> tamper) {
    if (!unsent.isEmpty()) {
      int index = random.nextBoolean() ? unsent.size() - 1 : random.nextInt(unsent.size());
      committer.commit(
          tamper.apply(random.nextInt(4) == 0 ? unsent.get(index) : unsent.remove(index)));
    }
  }

  /** One interval in which nothing goes wrong. */
  void runInterval() throws IOException {
    world.pass(INTERVAL);
    read();
    sequence(inFlight.size());
    committer.commit(unsent.remove(unsent.size() - 1));
  }

  private void write(List<Chunk> chunks) {
    if (!chunks.isEmpty()) {
      inFlight.add(bundle(world, random, chunks));
    }
    chunks.clear();
  }

  /** What a writer makes of consecutive chunks. */
  static Bundle bundle(World world, Random random, List<Chunk> chunks) {
    Map<String, Range> ranges = new HashMap<>();
    List<String> rows = new ArrayList<>();
    List<String> rejects = new ArrayList<>();
    SourceProgress progress = null;
    boolean rejecting = random.nextInt(5) == 0;
    for (Chunk chunk : chunks) {
      if (chunk.span().progress() != null) {
        progress = chunk.span().progress();
        continue;
      }
      ranges.merge(chunk.source(), chunk.span().range(), (a, b) -> new Range(a.start(), b.end()));
      for (int i = 0; i < chunk.records().size(); i++) {
        (rejecting && random.nextBoolean() ? rejects : rows)
            .add(chunk.source() + "=" + chunk.records().offset(i));
      }
    }
    Bundle b = world.bundle(ranges, rows, rejects);
    return new Bundle(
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
        progress,
        null);
  }
}
