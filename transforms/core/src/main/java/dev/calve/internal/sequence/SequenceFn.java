package dev.calve.internal.sequence;

import dev.calve.internal.config.GapException;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.config.Retry;
import dev.calve.internal.config.StoredJsonCoder;
import dev.calve.internal.ledger.Bundle;
import dev.calve.internal.ledger.LedgerReader;
import dev.calve.internal.ledger.LedgerView;
import dev.calve.internal.ledger.Pending;
import dev.calve.internal.table.Destination;
import dev.calve.internal.table.SharedCatalog;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.Timer;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.values.KV;

/** What the two sequencers share. They differ only in when they emit. */
abstract class SequenceFn extends DoFn<KV<Integer, Bundle>, Pending> {
  private static final long serialVersionUID = 1L;

  static final String BACKLOG = "backlog";
  static final String END = "end";
  private static final Duration OLDEST_VIEW = Duration.ofSeconds(15);

  final SequenceSettings settings;
  final Destination destination;
  private transient SharedCatalog catalog;
  transient LedgerReader ledger;

  SequenceFn(Destination destination, SequenceSettings settings) {
    this.destination = destination;
    this.settings = settings;
  }

  static StateSpec<ValueState<Backlog>> backlogSpec() {
    return StateSpecs.value(new StoredJsonCoder<>(Backlog.class));
  }

  @Setup
  public void setUp() {
    catalog = new SharedCatalog(destination.catalog());
    ledger = new LedgerReader(catalog::get, destination);
  }

  @Teardown
  public void tearDown() {
    catalog.close();
  }

  /** Comes before each bundle is added. */
  void begin(ValueState<Backlog> state, Timer end) {
    if (settings.handover() == Handover.REQUIRE_STATE && state.read() == null) {
      throw new RefusedException(
          ("Cannot go on writing to %s without the job's last checkpoint, which may hold messages"
               + " that are acknowledged and not yet committed. Start from the latest checkpoint or"
               + " savepoint. If that is gone, start once with --onDataLoss=skip.")
              .formatted(destination.table()));
    }
    end.set(GlobalWindow.INSTANCE.maxTimestamp());
  }

  static Backlog read(ValueState<Backlog> state) {
    Backlog backlog = state.read();
    return backlog == null ? Backlog.fresh() : backlog;
  }

  /** Forgets what is committed. During an outage it forgets nothing, which is always safe. */
  void trySettle(ValueState<Backlog> state) {
    recentView(state).ifPresent(view -> settle(state, view));
  }

  /** The state may come from a worker that has seen a newer ledger than this process has. */
  Optional<LedgerView> recentView(ValueState<Backlog> state) {
    Backlog backlog = read(state);
    Duration maxAge = Collections.min(List.of(settings.commitInterval().dividedBy(2), OLDEST_VIEW));
    return ledger
        .tryRead(maxAge)
        .flatMap(
            view ->
                view.of(backlog.epoch()).isBefore(backlog.confirmed())
                    ? ledger.tryRead()
                    : Optional.of(view));
  }

  /** See {@link Backlog#finishLoad}. */
  boolean finishLoad(ValueState<Backlog> state) {
    LedgerView view = read(state).progress().haveEnded() ? ledger.tryRead().orElse(null) : null;
    if (view == null) {
      return false;
    }
    settle(state, view);
    return read(state).finishLoad(settings.loadEnd(), view);
  }

  /** Waits for the catalog if it is down. */
  void mustSettle(ValueState<Backlog> state) {
    settle(state, mustRead());
  }

  /** What to emit when the input has ended. */
  Pending last(ValueState<Backlog> state) {
    LedgerView view = mustRead();
    settle(state, view);
    if (settings.loadEnd() != null) {
      settings.loadEnd().remove(view.anchor());
      if (read(state).lacksEndedRecords(view)) {
        throw new GapException(destination.table());
      }
    }
    if (settings.handover() != Handover.NONE) {
      state.write(read(state).end(view.anchor().uuid(), Instant.now()));
    }
    return read(state).pending(settings.mustFinish());
  }

  private LedgerView mustRead() {
    return Retry.run("read " + destination.anchor(), Retry.OUTAGE, ledger::read);
  }

  private void settle(ValueState<Backlog> state, LedgerView view) {
    state.write(
        read(state).settle(destination.table(), view, settings.maxPendingAge(), Instant.now()));
  }
}
