package dev.calve.internal.sequence;

import static java.util.Objects.requireNonNullElse;

import dev.calve.internal.config.StoredJson;
import dev.calve.internal.ledger.Bundle;
import dev.calve.internal.ledger.LedgerView;
import dev.calve.internal.ledger.Pending;
import dev.calve.internal.ledger.SourceProgress;
import dev.calve.internal.sequence.SequenceOnTimer.Pace;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.beam.sdk.state.BagState;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.values.KV;
import org.jspecify.annotations.Nullable;

/**
 * Decides when to hand bundles on, where nothing holds the sequencer back while a commit runs. It
 * hands on no more until the ledger shows that the last were taken, so one commit takes all that is
 * ready. Bundles that would make the backlog too large wait in a queue, and have no numbers yet.
 *
 * <p>An instance serves one call of the step.
 */
public final class Pacer {
  /** The committer may have dropped what it was handed, so it gets more after this long. */
  private static final int PATIENCE_INTERVALS = 4;

  private static final int MOST_DOUBLINGS = 6;
  private static final int REPEATS_TO_GIVE_UP = 3;
  private static final long LEAST_LOOK_MILLIS = 100;
  private static final long MOST_LOOK_MILLIS = 30_000;

  /**
   * The step's state.
   *
   * @param queue by order of arrival. It is a bag, as Dataflow's Runner v2 has no other state that
   *     may be large, so what has left it stays there until all has.
   */
  public record State(
      ValueState<Backlog> backlog, ValueState<Pace> pace, BagState<KV<Long, Bundle>> queue) {}

  /** Reads the ledger, or nothing during an outage. */
  public interface Ledgers {
    /** Unless it must be {@code fresh}, what another step has lately read will do. */
    Optional<LedgerView> read(boolean fresh);
  }

  /** What the step does next. With no {@code wakeIn}, its timer stays as it is. */
  public record Step(@Nullable Pending pending, @Nullable Duration wakeIn) {}

  private final String table;
  private final SequenceSettings settings;
  private final long mostBytes;
  private final Ledgers ledger;
  private final State state;
  private final long now;

  private long sentAt;
  private long unsentBytes;
  private boolean armed;
  private boolean waits;
  private @Nullable String awaited;
  private int repeats;
  private long heldBytes;
  private long queued;
  private long admitted;

  /**
   * @param mostBytes the backlog takes no more bundles once theirs are this large, as stored
   */
  public Pacer(
      String table,
      SequenceSettings settings,
      long mostBytes,
      Ledgers ledger,
      State state,
      long now) {
    this.table = table;
    this.settings = settings;
    this.mostBytes = mostBytes;
    this.ledger = ledger;
    this.state = state;
    this.now = now;
    Pace pace = requireNonNullElse(state.pace().read(), Pace.FIRST);
    sentAt = pace.sentAt();
    unsentBytes = pace.unsentBytes();
    armed = pace.armed();
    waits = pace.waits();
    awaited = pace.awaited();
    repeats = pace.repeats();
    heldBytes = pace.heldBytes();
    queued = pace.queued();
    admitted = pace.admitted();
  }

  public Step add(Bundle bundle) {
    SourceProgress report = bundle.progress();
    if (report != null && bundle.ranges().isEmpty()) {
      state.backlog().write(backlog().add(bundle));
    } else if (hasQueue() || heldBytes >= mostBytes) {
      state.queue().add(KV.of(queued++, bundle));
    } else {
      hold(bundle);
    }
    unsentBytes += bundle.inputBytes();
    boolean isDue = unsentBytes >= settings.commitBytes();
    boolean isAsked = report != null && report.pause() == SourceProgress.Pause.FULL;
    boolean looks = isDue || isAsked || backlog().progress().haveEnded();
    return save(looks && !waits ? look(isDue, isAsked) : arm());
  }

  /** For when the timer fires. */
  public Step wake() {
    return save(look(true, false));
  }

  public boolean hasQueue() {
    return admitted < queued;
  }

  /** {@code isAsked} says that a reader waits for a commit. */
  private Step look(boolean isDue, boolean isAsked) {
    LedgerView view = ledger.read(waits || backlog().progress().haveEnded()).orElse(null);
    if (view != null) {
      settle(view);
      isDue |= backlog().finishLoad(settings.loadEnd(), view);
    }
    List<Bundle> ready = view == null ? backlog().bundles() : backlog().chain(view).bundles();
    if (!isDue && !(isAsked && !ready.isEmpty())) {
      return arm();
    }
    boolean isBusy = view == null || ready.stream().anyMatch(each -> each.id().equals(awaited));
    long patience = settings.commitInterval().toMillis() * (PATIENCE_INTERVALS << repeats);
    if (isBusy && now - sentAt < patience) {
      return lookAgain(null);
    }
    repeats = isBusy ? Math.min(repeats + 1, MOST_DOUBLINGS) : 0;
    // Positions that move without records may wait for a heartbeat.
    awaited =
        ready.stream()
            .filter(each -> each.records() > 0)
            .map(Bundle::id)
            .reduce((earlier, later) -> later)
            .orElse(null);
    sentAt = now;
    unsentBytes = 0;
    armed = false;
    waits = false;
    Pending pending = backlog().pending(false);
    if (hasQueue() && view != null && repeats >= REPEATS_TO_GIVE_UP) {
      // If their files are gone, these would keep out the bundles that replace them.
      state.backlog().write(backlog().without(ready.stream().filter(Bundle::replayable).toList()));
    }
    return hasQueue() ? lookAgain(pending) : new Step(pending, null);
  }

  private Step arm() {
    if (armed) {
      return new Step(null, null);
    }
    armed = true;
    // The short wait lets bundles that were cut at the same time share a snapshot.
    long interval = settings.commitInterval().toMillis();
    long wait = Math.max(interval / 10, sentAt + interval - now);
    if (sentAt == 0 && settings.loadEnd() != null) {
      // A load that ends within an interval is one snapshot, and its reject rate is judged whole.
      wait = interval;
    }
    return new Step(null, Duration.ofMillis(Math.min(wait, interval)));
  }

  private Step lookAgain(@Nullable Pending pending) {
    armed = true;
    waits = true;
    long wait = Math.max(LEAST_LOOK_MILLIS, Math.min(MOST_LOOK_MILLIS, (now - sentAt) / 8));
    return new Step(pending, Duration.ofMillis(wait));
  }

  private void settle(LedgerView view) {
    Backlog before = backlog();
    Backlog left = before.settle(table, view, settings.maxPendingAge(), Instant.ofEpochMilli(now));
    if (hasQueue()) {
      // What would let these commit may be in the queue behind them. Their readers go back.
      List<Bundle> stuck = left.stuck(view);
      left = weigh(stuck) > mostBytes / 2 ? left.without(stuck) : left;
    }
    if (!left.equals(before)) {
      state.backlog().write(left);
    }
    heldBytes = weigh(left.bundles());
    if (hasQueue() && heldBytes < mostBytes) {
      admit();
    }
  }

  /** A bag promises no order, though runners keep it, so little is ever held in {@code early}. */
  private void admit() {
    Map<Long, Bundle> early = new HashMap<>();
    Iterator<KV<Long, Bundle>> queue = state.queue().read().iterator();
    while (hasQueue() && heldBytes < mostBytes) {
      Bundle next = early.remove(admitted);
      if (next != null) {
        hold(next);
        admitted++;
      } else {
        KV<Long, Bundle> entry = queue.next();
        if (entry.getKey() >= admitted) {
          early.put(entry.getKey(), entry.getValue());
        }
      }
    }
    if (!hasQueue()) {
      state.queue().clear();
    }
  }

  private void hold(Bundle bundle) {
    state.backlog().write(backlog().add(bundle));
    heldBytes += weigh(List.of(bundle));
  }

  private Backlog backlog() {
    return SequenceFn.read(state.backlog());
  }

  private static long weigh(List<Bundle> bundles) {
    return bundles.stream().mapToLong(bundle -> StoredJson.writeState(bundle).length()).sum();
  }

  private Step save(Step step) {
    state
        .pace()
        .write(
            new Pace(
                sentAt, unsentBytes, armed, waits, awaited, repeats, heldBytes, queued, admitted));
    return step;
  }
}
