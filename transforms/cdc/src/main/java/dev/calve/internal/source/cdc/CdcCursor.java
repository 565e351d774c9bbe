package dev.calve.internal.source.cdc;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.config.GaveUpException;
import dev.calve.internal.config.Retry;
import dev.calve.internal.ledger.Bookmark;
import dev.calve.internal.ledger.LedgerView;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.ledger.mirror.MirrorState;
import dev.calve.internal.source.Cursor;
import dev.calve.internal.source.MirrorTargets;
import dev.calve.internal.source.ReaderView;
import dev.calve.internal.source.cdc.database.Failures;
import dev.calve.internal.source.cdc.database.TableBusyException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One reader of a database: of its share of the copies, and perhaps of the log. It waits out
 * outages.
 */
final class CdcCursor implements Cursor {
  private static final Logger LOG = LoggerFactory.getLogger(CdcCursor.class);
  private static final Duration PAUSE = Duration.ofSeconds(1);
  private static final Duration WARNING_PERIOD = Duration.ofMinutes(1);

  private final CdcConnector connector;
  private final TableChoice choice;
  private final String stream;
  private final MirrorTargets targets;
  private final CopySnapshots snapshots = new CopySnapshots();
  private final CopyReaders copies;
  private @Nullable Replication replication;

  // These two are as the ledger has them.
  private Bookmark committed = Bookmark.of(Position.START);
  private MirrorState state = MirrorState.EMPTY;

  private @Nullable Instant failingSince;
  private Instant retryAt = Instant.EPOCH;
  private Instant warnAt = Instant.EPOCH;

  CdcCursor(CdcConnector connector) {
    this.connector = connector;
    this.choice = connector.choice();
    this.stream = choice.database().stream();
    this.targets = requireNonNull(connector.targets()).open();
    this.copies = new CopyReaders(choice, snapshots);
  }

  @Override
  public List<Listed> list(Map<String, Position> positions) {
    return List.of(new Listed(stream, 0));
  }

  @Override
  public List<Listed> list(ReaderView view) {
    Bookmark now = Bookmark.of(view.committed().getOrDefault(stream, Position.START));
    state =
        now.state().equals(committed.state())
            ? state
            : MirrorState.load(targets.documents(), now.state());
    committed = now;
    return Stream.concat(list(view.committed()).stream(), copies.list(state, view).stream())
        .toList();
  }

  @Override
  public boolean awaitsLedger() {
    return connector.isBounded()
        || state.tables().isEmpty()
        || state.tables().stream()
            .anyMatch(mirror -> mirror.problem() == null && !mirror.followsLog())
        || (replication != null && replication.awaitsLedger());
  }

  @Override
  public void seek(String name, Position from) {
    if (!name.equals(stream)) {
      copies.seek(name, from);
      return;
    }
    disconnect();
    snapshots.close();
    replication = new Replication(connector, choice, targets, snapshots, Bookmark.of(from));
  }

  @Override
  public boolean isReading(String name) {
    return name.equals(stream) ? replication != null : copies.isReading(name);
  }

  @Override
  public void follow(LedgerView ledger) {
    if (replication != null) {
      Replication reader = replication;
      waitingOut(() -> reader.follow(ledger));
    }
  }

  @Override
  public List<Polled> poll() {
    List<Polled> polled = new ArrayList<>();
    if (!Instant.now().isBefore(retryAt)) {
      if (replication != null) {
        waitingOut(replication::step);
        polled.addAll(replication.take());
      }
      waitingOut(() -> polled.addAll(copies.poll()));
    }
    return polled;
  }

  @Override
  public boolean isAtEnd() {
    CdcConnector.End end = connector.end();
    return end != null && committed.notes() != null && end.id().equals(committed.notes().endOf());
  }

  @Override
  public long backlogBytes() {
    return org.apache.beam.sdk.io.UnboundedSource.UnboundedReader.BACKLOG_UNKNOWN;
  }

  @Override
  public void close() {
    try (targets) {
      disconnect();
    }
  }

  private void disconnect() {
    if (replication != null) {
      replication.close();
    }
    copies.close();
    choice.database().close();
  }

  private void waitingOut(Runnable step) {
    try {
      step.run();
    } catch (TableBusyException e) {
      awaitRecovery(Failures.transientFailure(String.valueOf(e.getMessage())));
    } catch (GaveUpException e) {
      awaitRecovery(e);
    }
  }

  /** An outage is over once there has been no failure for longer than any one attempt takes. */
  private void awaitRecovery(GaveUpException error) {
    disconnect();
    Instant now = Instant.now();
    if (failingSince == null || now.isAfter(retryAt.plus(WARNING_PERIOD.multipliedBy(5)))) {
      failingSince = now;
    }
    if (!Failures.isTransient(error) || now.isAfter(failingSince.plus(Retry.OUTAGE))) {
      throw error;
    }
    // A server takes a moment to notice that the reader before this one has gone.
    if (now.isAfter(warnAt) && now.isAfter(failingSince.plus(PAUSE.multipliedBy(3)))) {
      LOG.warn("{} Calve keeps trying.", error.getMessage());
      warnAt = now.plus(WARNING_PERIOD);
    }
    retryAt = now.plus(PAUSE);
  }
}
