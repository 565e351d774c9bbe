package dev.calve.internal.sequence;

import dev.calve.internal.ledger.Bundle;
import dev.calve.internal.ledger.Pending;
import dev.calve.internal.ledger.SourceProgress;
import dev.calve.internal.table.Destination;
import org.apache.beam.sdk.schemas.logicaltypes.Timestamp;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.state.Timer;
import org.apache.beam.sdk.state.TimerSpec;
import org.apache.beam.sdk.state.TimerSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.TimestampedValue;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The sequencer for runners that end a bundle at each checkpoint. Emitting just before the barrier
 * matters: Flink's buffer for stable input can release an element that arrived at any other time
 * before a checkpoint covers it.
 */
final class SequenceAtBundleEnd extends SequenceFn {
  private static final long serialVersionUID = 1L;

  @StateId(BACKLOG)
  @SuppressWarnings("unused")
  private final StateSpec<ValueState<Backlog>> backlog = backlogSpec();

  @TimerId(END)
  @SuppressWarnings("unused")
  private final TimerSpec end = TimerSpecs.timer(TimeDomain.EVENT_TIME);

  // State cannot be read when a bundle ends. There is one key, so a copy will do.
  private transient @Nullable TimestampedValue<Pending> unsent;
  private transient long unsentBytes;
  private transient boolean isStateChecked;

  SequenceAtBundleEnd(Destination destination, SequenceSettings settings) {
    super(destination, settings);
  }

  @ProcessElement
  public void process(
      @Element KV<Integer, Bundle> element,
      @Timestamp Instant timestamp,
      @StateId(BACKLOG) ValueState<Backlog> state,
      @TimerId(END) Timer endTimer,
      OutputReceiver<Pending> out) {
    begin(state, endTimer);
    state.write(read(state).add(element.getValue()));
    if (!isStateChecked
        && element.getValue().ranges().isEmpty()
        && element.getValue().progress() == null) {
      // Stale state must be refused before a checkpoint lets the source forget these records.
      mustSettle(state);
      isStateChecked = true;
    } else if (unsent == null) {
      trySettle(state);
    }
    boolean completesLoad = finishLoad(state);
    Pending pending = read(state).pending(false);
    unsent = TimestampedValue.of(pending, timestamp);
    unsentBytes += element.getValue().inputBytes();
    SourceProgress report = element.getValue().progress();
    boolean isAsked = report != null && report.pause() == SourceProgress.Pause.FULL;
    if (completesLoad || isAsked || unsentBytes >= settings.commitBytes()) {
      out.output(pending);
      sent();
    }
  }

  @FinishBundle
  public void finishBundle(FinishBundleContext context) {
    if (unsent != null) {
      context.output(unsent.getValue(), unsent.getTimestamp(), GlobalWindow.INSTANCE);
    }
    sent();
  }

  @OnTimer(END)
  public void onEnd(@StateId(BACKLOG) ValueState<Backlog> state, OutputReceiver<Pending> out) {
    out.output(last(state));
    sent();
  }

  private void sent() {
    unsent = null;
    unsentBytes = 0;
  }
}
