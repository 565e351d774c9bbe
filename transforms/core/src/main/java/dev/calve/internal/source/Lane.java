package dev.calve.internal.source;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.calve.internal.batch.Span;
import dev.calve.internal.config.Retry;
import dev.calve.internal.ledger.Ledger;
import dev.calve.internal.ledger.LedgerReader;
import dev.calve.internal.ledger.LedgerView;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.ledger.Range;
import dev.calve.internal.ledger.SourceProgress;
import dev.calve.internal.ledger.SourceProgress.Pause;
import dev.calve.internal.metrics.LocalMetrics;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntPredicate;
import java.util.function.LongSupplier;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One reader's share of the streams: finds them, reads them, and keeps in step with the ledger. */
public final class Lane {
  private static final Logger LOG = LoggerFactory.getLogger(Lane.class);
  private static final Duration LEAST_COMMIT_TIMEOUT = Duration.ofSeconds(3);
  private static final long LEAST_PERIOD_MILLIS = 500;
  private static final long MOST_PERIOD_MILLIS = 30_000;

  private static final long REPORT_MILLIS = 1_000;
  private static final long IDLE_REPORT_MILLIS = 5_000;
  private static final long LEAST_SLICE_MILLIS = 1_000;
  private static final long LEAST_LOOK_MILLIS = 100;
  private static final long MOST_LOOK_MILLIS = 2_000;
  private static final long REPEAT_PAUSE_MILLIS = 5_000;
  private static final int TIMEOUTS_TO_END = 32;

  /** Reader number {@code lane} of {@code lanes}. */
  public record Share(int lane, int lanes) implements Serializable {}

  private final Share share;
  private final boolean bounded;
  private final FollowedLedger followed;
  private final Cursor cursor;
  private final LedgerReader ledger;
  private final LongSupplier millis;
  private final long periodMillis;
  private final Duration commitTimeout;
  private final PositionTracker tracker;
  private final InFlight inFlight;
  private final Queue<Cursor.Polled> polled = new ArrayDeque<>();

  private Set<String> listed = Set.of();
  private @Nullable String anchor;
  private long run = ThreadLocalRandom.current().nextLong();
  private long index;
  private Map<String, Position> previous = Map.of();
  private boolean started;
  private long checkedAt;
  private long heartbeatAt;
  private long reportedAt;
  private Ledger.@Nullable SnapshotMark base;
  private long lastCommit;
  private long sinceCommitMillis;
  private Cursor.Extent extent = new Cursor.Extent(0, Map.of());

  /** Set while the reader probes whether this is lost. */
  private @Nullable StalledRun stalled;

  /** Since when the reader has waited for the ledger. */
  private @Nullable Long pausedAt;

  /** When the sequencer was told so. Null if it has yet to hear the latest. */
  private @Nullable Long pauseToldAt;

  /** Whether a bounded source has no more records. The reader ends when the table has them all. */
  private boolean isRead;

  private boolean ended;

  /** Whether it has emitted a chunk on whose commit some reader waits, and has yet to say so. */
  private boolean asksForCommit;

  /** {@code millis} is a clock that never goes back. */
  public Lane(
      Share share,
      boolean bounded,
      FollowedLedger followed,
      Cursor cursor,
      LedgerReader ledger,
      LongSupplier millis) {
    this.share = share;
    this.bounded = bounded;
    this.followed = followed;
    this.cursor = cursor;
    this.ledger = ledger;
    this.millis = millis;
    this.checkedAt = millis.getAsLong();
    Duration interval = followed.commitInterval();
    this.periodMillis =
        Math.max(LEAST_PERIOD_MILLIS, Math.min(MOST_PERIOD_MILLIS, interval.toMillis()));
    this.commitTimeout = Collections.max(List.of(interval.multipliedBy(3), LEAST_COMMIT_TIMEOUT));
    this.tracker = new PositionTracker(commitTimeout, followed.heartbeatInterval());
    this.inFlight =
        new InFlight(followed.mostBytes(), Math.max(LEAST_SLICE_MILLIS, interval.toMillis()));
    this.reportedAt = checkedAt - MOST_PERIOD_MILLIS;
  }

  public void restore(Mark mark) {
    run = mark.run();
    index = mark.index();
    anchor = mark.anchor();
    previous = mark.previous();
    tracker.restore(mark.progress());
    stalled = mark.stalled();
    if (mark.inFlight() != null) {
      inFlight.set(mark.inFlight());
    }
  }

  public Mark mark() {
    // A runner may replace its readers more often than they look at the ledger.
    long since = sinceCheck();
    return new Mark(
        run, index, anchor, previous, tracker.stateAfter(since), inFlight.after(since), stalled);
  }

  public boolean hasEnded() {
    return ended;
  }

  /** The next chunk, or null if there is none now. */
  public @Nullable Chunk next() throws IOException {
    if (!ended && Drain.isRequested()) {
      ended = true;
      if (bounded && !isRead) {
        Drain.noteCutShort();
      }
    }
    if (!ended && (polled.isEmpty() || isFull())) {
      if (asksForCommit) {
        asksForCommit = false;
        return report(Pause.FULL);
      }
      if (started && !isRead && isReportDue()) {
        Chunk progress = reportProgress();
        if (progress != null) {
          return progress;
        }
      }
      if (!started || sinceCheck() >= lookMillis() || (!isFull() && cursor.wantsListing())) {
        checkLedger();
      }
      if (isFull()) {
        return pause(Pause.FULL);
      }
      if (polled.isEmpty() && !isRead) {
        polled.addAll(cursor.poll());
        isRead = bounded && polled.isEmpty() && cursor.isAtEnd();
      }
      if (polled.isEmpty() && isRead) {
        return ended ? null : pause(Pause.END);
      }
      pausedAt = null;
      pauseToldAt = null;
    }
    Cursor.Polled next = polled.poll();
    return next == null ? null : emit(next);
  }

  private Chunk emit(Cursor.Polled next) {
    Range range = new Range(tracker.position(next.stream()), next.end());
    boolean hasRecords = next.records().size() > 0;
    asksForCommit |= next.isAwaited();
    tracker.advance(next.stream(), next.end(), hasRecords);
    if (hasRecords) {
      inFlight.add(next.stream(), next.end(), next.records().bytes());
    }
    Span span = new Span(next.stream(), range, share.lane(), run, index++, previous, null);
    if (followed.inOrder() && !range.start().equals(range.end())) {
      previous = Map.of(next.stream(), next.end());
    }
    return new Chunk(next.stream(), next.records(), span);
  }

  private boolean isFull() {
    return !isRead && (stalled == null ? inFlight.isFull() : !inFlight.isEmpty());
  }

  /** Waits for the ledger, and now and then gives a chunk that says so. */
  private @Nullable Chunk pause(Pause why) {
    pausedAt = requireNonNullElse(pausedAt, millis.getAsLong());
    if (pauseToldAt != null && millis.getAsLong() - pauseToldAt < REPEAT_PAUSE_MILLIS) {
      return null;
    }
    pauseToldAt = millis.getAsLong();
    if (why == Pause.END) {
      extent = cursor.extent().orElse(extent);
    }
    return report(why);
  }

  /** A chunk that tells the committer what the source holds, or null if the cursor has no news. */
  private @Nullable Chunk reportProgress() {
    reportedAt = millis.getAsLong();
    Cursor.Extent news = cursor.extent().orElse(null);
    if (news == null) {
      return null;
    }
    extent = news;
    // Without offsets, a report claims that all which was polled has been emitted before it.
    return polled.isEmpty() || !news.offsets().isEmpty() ? report(null) : null;
  }

  private Chunk report(@Nullable Pause pause) {
    boolean awaits = pause == Pause.END || extent.offsets().isEmpty();
    SourceProgress progress =
        new SourceProgress(
            share.lane(),
            share.lanes(),
            System.currentTimeMillis(),
            extent.asOf(),
            bounded,
            extent.offsets(),
            awaits ? tracker.unsettled() : Map.of(),
            awaits ? base : null,
            pause);
    LocalMetrics.of(followed.destination())
        .ifPresent(metrics -> metrics.saw(followed.destination().pipelineId(), progress));
    Span span = Span.of(progress, run, index++);
    return new Chunk(span.stream(), RawRecords.none(), span);
  }

  /** A runner may make many more readers than there are streams, and all report to one key. */
  private boolean isReportDue() {
    return millis.getAsLong() - reportedAt
        >= (listed.isEmpty() ? IDLE_REPORT_MILLIS : Math.min(periodMillis, REPORT_MILLIS));
  }

  /** A reader that waits looks so often that it adds little to the wait. */
  private long lookMillis() {
    if (pausedAt == null && !cursor.awaitsLedger()) {
      return periodMillis;
    }
    long waited = pausedAt == null ? sinceCommitMillis : millis.getAsLong() - pausedAt;
    long part = Math.max(LEAST_LOOK_MILLIS, waited / 50);
    return Math.min(part, Math.min(periodMillis, MOST_LOOK_MILLIS));
  }

  /**
   * The time since the ledger was last read, but at most one period: a reader that was held up for
   * longer was most likely waiting for its writer.
   */
  private long sinceCheck() {
    return Math.min(periodMillis, millis.getAsLong() - checkedAt);
  }

  private void checkLedger() throws IOException {
    long elapsed = sinceCheck();
    LedgerView view =
        started
            ? ledger.tryRead(Duration.ofMillis(lookMillis() / 2)).orElse(null)
            : Retry.run("read " + followed.destination().anchor(), Retry.OUTAGE, ledger::read);
    checkedAt = millis.getAsLong();
    inFlight.set(inFlight.after(elapsed));
    if (view == null) {
      return;
    }
    LocalMetrics.of(followed.destination())
        .ifPresent(metrics -> metrics.saw(followed.destination().pipelineId(), view));
    Snapshot current = view.anchor().table().currentSnapshot();
    base = current == null ? null : Ledger.SnapshotMark.of(current);
    sinceCommitMillis = view.ledger().commit() == lastCommit ? sinceCommitMillis + elapsed : 0;
    lastCommit = view.ledger().commit();
    int waiting = tracker.unsettled().size();
    boolean resumes = stalled != null && stalled.isCommitting(view, tracker);
    if (resumes) {
      resume(requireNonNull(stalled));
    }
    if (!started || !bounded || resumes || cursor.wantsListing() || cursor.awaitsLedger()) {
      list(view);
    }
    boolean recreated = anchor != null && !anchor.equals(view.anchor().uuid());
    anchor = view.anchor().uuid();
    boolean wasInFlight = !inFlight.isEmpty();
    inFlight.settle(view);
    PositionTracker.Finding finding = tracker.compare(view, elapsed, inFlight.ageMillis());
    if (finding == PositionTracker.Finding.LOST || recreated) {
      stalled = null;
      goBack(view);
    } else if (finding == PositionTracker.Finding.STALLED) {
      if (stalled == null) {
        stalled = new StalledRun(tracker.inFlight(), previous, inFlight.after(0));
      }
      goBack(view);
    } else if (wasInFlight && inFlight.isEmpty()) {
      // If this was a probe, it has committed, and so what it probed for is lost.
      stalled = null;
    }
    // A paused reader holds chunks. Those of a stream that was released would come again.
    polled.removeIf(held -> !listed.contains(held.stream()) || !cursor.isReading(held.stream()));
    for (String stream : listed) {
      boolean isNew = !tracker.tracks(stream);
      if (isNew) {
        tracker.start(stream, view.of(stream));
      }
      if (isNew || resumes || !cursor.isReading(stream)) {
        cursor.seek(stream, tracker.position(stream));
      }
    }
    cursor.follow(view);
    Set<String> unsettled = tracker.unsettled().keySet();
    tracker.streams().stream()
        .filter(stream -> !listed.contains(stream) && !unsettled.contains(stream))
        .forEach(tracker::forget);
    if ((!started || checkedAt - heartbeatAt >= followed.heartbeatInterval().toMillis())
        && polled.isEmpty()
        && !isFull()) {
      // An empty chunk makes the committer look again at progress that waits for a heartbeat. After
      // a restore it also shows a gap that nothing else would, if the input has no more records.
      heartbeatAt = checkedAt;
      unsettled.forEach(
          s -> polled.add(new Cursor.Polled(s, RawRecords.none(), tracker.position(s))));
    }
    started = true;
    if (isRead && waiting > 0 && unsettled.isEmpty()) {
      // The sequencer looks whether the load is whole only when it hears from a reader.
      pauseToldAt = null;
    }
    // A savepoint of 0.1.0 lacks the readers that had ended, so such a job's end is never marked.
    ended =
        isRead
            && unsettled.isEmpty()
            && (followed.loadEnd().isMarked(view.anchor())
                || sinceCommitMillis > commitTimeout.multipliedBy(TIMEOUTS_TO_END).toMillis());
  }

  private void list(LedgerView view) throws IOException {
    boolean inOrder = followed.inOrder();
    IntPredicate isOwn =
        spread -> Math.floorMod(inOrder ? 0 : spread, share.lanes()) == share.lane();
    ReaderView seen =
        new ReaderView(
            view.ledger().streams(), view.archived(), tracker.unsettled(), isOwn, inOrder);
    Set<String> own = new LinkedHashSet<>();
    for (Cursor.Listed stream : cursor.list(seen)) {
      if (isOwn.test(stream.spread())) {
        own.add(stream.name());
      }
    }
    listed = own;
  }

  private void goBack(LedgerView to) {
    LOG.info("Reader {} goes to the positions in {}.", share.lane(), to.anchor().name());
    for (String stream : tracker.streams()) {
      if (!listed.contains(stream) && to.of(stream).isBefore(tracker.position(stream))) {
        LOG.warn("{} went away before all that was read of it could be committed.", stream);
      }
    }
    startRun();
  }

  private void resume(StalledRun late) {
    LOG.info("Reader {} goes on from where it was: its records were only late.", share.lane());
    startRun();
    tracker.resume(late.streams());
    previous = late.previous();
    inFlight.set(late.inFlight());
    stalled = null;
  }

  private void startRun() {
    tracker.streams().forEach(tracker::forget);
    inFlight.set(List.of());
    polled.clear();
    isRead = false;
    pauseToldAt = null;
    run = ThreadLocalRandom.current().nextLong();
    index = 0;
    previous = Map.of();
  }
}
