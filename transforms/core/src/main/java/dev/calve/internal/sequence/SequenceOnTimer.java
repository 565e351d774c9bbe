package dev.calve.internal.sequence;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_DEFAULT;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.calve.internal.config.StoredJsonCoder;
import dev.calve.internal.ledger.Bundle;
import dev.calve.internal.ledger.Pending;
import dev.calve.internal.table.Destination;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.state.BagState;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.state.Timer;
import org.apache.beam.sdk.state.TimerSpec;
import org.apache.beam.sdk.state.TimerSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.values.KV;
import org.jspecify.annotations.Nullable;

/** The sequencer for runners whose bundles say nothing about time. Idle, it has no timer set. */
public final class SequenceOnTimer extends SequenceFn {
  private static final long serialVersionUID = 1L;
  private static final String PACE = "pace";
  private static final String FLUSH = "flush";
  private static final String QUEUE = "queue";

  /** Of the backlog, which is one value in the state and one element. Dataflow refuses 80 MB. */
  private static final long MOST_BYTES = 8 << 20;

  private static final long END_PAUSE_MILLIS = 200;

  /**
   * When bundles were last handed on, and what has come since.
   *
   * @param armed whether the timer is set
   * @param waits whether bundles are due, and wait only for the committer
   * @param awaited the id of the last bundle that the committer was handed and could take
   * @param repeats how often in a row it was handed more before it had taken that
   * @param heldBytes the size of the backlog's bundles, as stored
   * @param queued how many bundles have ever joined the queue
   * @param admitted how many of those have left it
   */
  public record Pace(
      long sentAt,
      long unsentBytes,
      boolean armed,
      @JsonInclude(NON_DEFAULT) boolean waits,
      @Nullable String awaited,
      @JsonInclude(NON_DEFAULT) int repeats,
      @JsonInclude(NON_DEFAULT) long heldBytes,
      @JsonInclude(NON_DEFAULT) long queued,
      @JsonInclude(NON_DEFAULT) long admitted) {
    static final Pace FIRST = new Pace(0, 0, false, false, null, 0, 0, 0, 0);
  }

  @StateId(BACKLOG)
  @SuppressWarnings("unused")
  private final StateSpec<ValueState<Backlog>> backlog = backlogSpec();

  @StateId(PACE)
  @SuppressWarnings("unused")
  private final StateSpec<ValueState<Pace>> pace =
      StateSpecs.value(new StoredJsonCoder<>(Pace.class));

  @StateId(QUEUE)
  @SuppressWarnings("unused")
  private final StateSpec<BagState<KV<Long, Bundle>>> queue =
      StateSpecs.bag(KvCoder.of(VarLongCoder.of(), new StoredJsonCoder<>(Bundle.class)));

  @TimerId(FLUSH)
  @SuppressWarnings("unused")
  private final TimerSpec flush = TimerSpecs.timer(TimeDomain.PROCESSING_TIME);

  @TimerId(END)
  @SuppressWarnings("unused")
  private final TimerSpec end = TimerSpecs.timer(TimeDomain.EVENT_TIME);

  private transient boolean hasEndedInBundle;

  SequenceOnTimer(Destination destination, SequenceSettings settings) {
    super(destination, settings);
  }

  @StartBundle
  public void startBundle() {
    hasEndedInBundle = false;
  }

  @ProcessElement
  public void process(
      @Element KV<Integer, Bundle> element,
      @StateId(BACKLOG) ValueState<Backlog> state,
      @StateId(PACE) ValueState<Pace> paceState,
      @StateId(QUEUE) BagState<KV<Long, Bundle>> queueState,
      @TimerId(FLUSH) Timer flushTimer,
      @TimerId(END) Timer endTimer,
      OutputReceiver<Pending> out) {
    begin(state, endTimer);
    Pacer pacer = pacer(new Pacer.State(state, paceState, queueState), flushTimer);
    take(pacer.add(element.getValue()), flushTimer, out);
  }

  @OnTimer(FLUSH)
  public void onFlush(
      @StateId(BACKLOG) ValueState<Backlog> state,
      @StateId(PACE) ValueState<Pace> paceState,
      @StateId(QUEUE) BagState<KV<Long, Bundle>> queueState,
      @TimerId(FLUSH) Timer flushTimer,
      OutputReceiver<Pending> out) {
    take(pacer(new Pacer.State(state, paceState, queueState), flushTimer).wake(), flushTimer, out);
  }

  @OnTimer(END)
  public void onEnd(
      @StateId(BACKLOG) ValueState<Backlog> state,
      @StateId(PACE) ValueState<Pace> paceState,
      @StateId(QUEUE) BagState<KV<Long, Bundle>> queueState,
      @TimerId(FLUSH) Timer flushTimer,
      @TimerId(END) Timer endTimer,
      OutputReceiver<Pending> out) {
    flushTimer.clear();
    Pacer pacer = pacer(new Pacer.State(state, paceState, queueState), flushTimer);
    if (!pacer.hasQueue()) {
      out.output(last(state));
      return;
    }
    // The queue leaves a commit at a time. Only this timer keeps a drained job from ending.
    Pending pending = pacer.wake().pending();
    hasEndedInBundle = true;
    if (pending != null) {
      out.output(pending);
    } else {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(END_PAUSE_MILLIS));
    }
    endTimer.set(GlobalWindow.INSTANCE.maxTimestamp());
  }

  private Pacer pacer(Pacer.State state, Timer flushTimer) {
    long now = flushTimer.getCurrentRelativeTime().getMillis();
    // The direct runner repeats the last timer within its bundle, whose output it holds back. No
    // commit could make room, so all leaves at once.
    long mostBytes = hasEndedInBundle ? Long.MAX_VALUE : MOST_BYTES;
    return new Pacer(
        destination.table(),
        settings,
        mostBytes,
        fresh -> fresh ? ledger.tryRead() : recentView(state.backlog()),
        state,
        now);
  }

  private static void take(Pacer.Step step, Timer flushTimer, OutputReceiver<Pending> out) {
    if (step.pending() != null) {
      flushTimer.clear();
      out.output(step.pending());
    }
    if (step.wakeIn() != null) {
      flushTimer.offset(org.joda.time.Duration.millis(step.wakeIn().toMillis())).setRelative();
    }
  }
}
