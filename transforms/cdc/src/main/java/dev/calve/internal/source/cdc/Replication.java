package dev.calve.internal.source.cdc;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.calve.internal.config.Problems;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.ledger.Bookmark;
import dev.calve.internal.ledger.Held;
import dev.calve.internal.ledger.LedgerView;
import dev.calve.internal.ledger.LogPoint;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.ledger.mirror.Mirror;
import dev.calve.internal.source.Cursor;
import dev.calve.internal.source.MirrorTargets;
import dev.calve.internal.source.cdc.database.Database;
import dev.calve.internal.source.cdc.database.Log;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The log's one reader. Between transactions it makes all decisions: which tables are mirrored,
 * with which schema, and when each is copied. They go out in its own stream, so they commit in
 * their place among the changes, and a reader that goes back to the ledger makes them afresh.
 */
final class Replication implements AutoCloseable {
  /** How often it looks at what it is waiting for. */
  private static final long DECISION_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  /**
   * The most events of one step, so that a stretch of other tables' changes does not hold up a
   * copy.
   */
  private static final int MOST_EVENTS = 50_000;

  private static final Logger LOG = LoggerFactory.getLogger(Replication.class);

  private final Database database;
  private final MirrorTargets targets;
  private final CdcConnector.@Nullable End end;
  private final long periodNanos;
  private final LogOutput output;
  private final Mirrors mirrors;
  private final TableWatcher watcher;
  private final CopyPlanner copies;
  private final RowReads reads;
  private final Rereads rereads;
  private final Requests requests;
  private final CascadeChecks cascades;
  private final LogFollower follower;

  private @Nullable Log log;
  private @Nullable LedgerView ledger;

  /** The last ledger, until it has been acted on. */
  private @Nullable LedgerView news;

  private Bookmark committed = Bookmark.of(Position.START);
  private Map<String, String> cleanedGenerations = Map.of();

  /** The ledger's points are this server's from this round on. */
  private long firstRound;

  private boolean hasCheckedTargets;
  private boolean hasListed;
  private long listedAt;
  private long decidedAt;

  /** The log's head at an earlier listing, and that listing's time, until the reader reaches it. */
  private Map.@Nullable Entry<LogPoint, Long> chased;

  private Bookmark.Notes notes;

  Replication(
      CdcConnector connector,
      TableChoice choice,
      MirrorTargets targets,
      CopySnapshots snapshots,
      Bookmark from) {
    this.database = choice.database();
    this.targets = targets;
    this.end = connector.end();
    this.periodNanos = connector.period().toNanos();
    this.notes = requireNonNullElse(from.notes(), new Bookmark.Notes(0, null, List.of(), null));
    this.output = new LogOutput(database.stream(), from);
    this.mirrors = new Mirrors(database, targets.documents(), output, from.state());
    this.watcher = new TableWatcher(choice, targets, mirrors, output);
    this.copies = new CopyPlanner(database, mirrors, watcher, output, snapshots);
    this.reads = new RowReads(choice);
    this.rereads = new Rereads(choice, mirrors, watcher, output, reads);
    this.requests = new Requests(choice, targets, mirrors, rereads);
    this.cascades =
        new CascadeChecks(
            connector::choice,
            requireNonNull(connector.targets()),
            database,
            mirrors,
            output,
            rereads,
            notes.cascading());
    this.follower = new LogFollower(choice, mirrors, watcher, copies, cascades, reads, output);
  }

  /**
   * Does a little work. After a failure and {@link #close}, it goes on from where it had got to.
   */
  void step() {
    if (hasEnded()) {
      return;
    }
    Log open = log != null ? log : connect();
    copies.restartLostSnapshots();
    for (int events = 0; events < MOST_EVENTS; events++) {
      boolean isBetween = follower.isBetweenTransactions();
      if (isBetween && System.nanoTime() - decidedAt >= DECISION_NANOS) {
        decide(open);
        decidedAt = System.nanoTime();
      }
      if (output.isDue(isBetween, notes)) {
        cut();
        return;
      }
      Log.Event event = open.next();
      if (event == null) {
        return;
      }
      follower.take(event, open);
    }
  }

  List<Cursor.Polled> take() {
    return output.take();
  }

  /** Whether it waits for a commit, or has just asked for one. */
  boolean awaitsLedger() {
    return committed.round() != output.round() || cascades.isChecking();
  }

  void follow(LedgerView view) {
    ledger = view;
    news = view;
    committed = Bookmark.of(view.of(database.stream()));
    Held held = requireNonNullElse(view.ledger().held(), Held.NONE);
    if (held.shown() != null && committed.round() >= firstRound) {
      if (log != null) {
        log.acknowledge(held.shown());
      } else if (hasEnded()) {
        database.release(held.shown());
      }
    }
    if (hasEnded() && committed.round() == output.round()) {
      requests.forgetServed(view);
      removeOlderRejects();
      mirrors.all().stream()
          .flatMap(mirror -> Stream.ofNullable(mirror.problem()))
          .findFirst()
          .ifPresent(
              problem -> {
                throw new RefusedException(problem);
              });
    }
  }

  /** Closes the connections. */
  @Override
  public void close() {
    if (log != null) {
      log.close();
      log = null;
    }
    cascades.close();
    reads.close();
  }

  private boolean hasEnded() {
    return end != null && end.id().equals(notes.endOf());
  }

  private Log connect() {
    if (mirrors.all().isEmpty() && firstRound == 0) {
      begin();
    } else {
      resume(database.resume(mirrors.server(), output.point()));
    }
    if (!hasCheckedTargets) {
      watcher.checkTargets();
      hasCheckedTargets = true;
    }
    follower.restart();
    // Also within a transaction: its changes must not be applied to a table that was rewritten
    // since.
    list();
    log = database.log(output.point(), follower::wants);
    decidedAt = System.nanoTime() - DECISION_NANOS;
    return log;
  }

  private void begin() {
    Problems problems = new Problems();
    String claim = Preflight.claimOf(database.stream());
    database.checkFirstStart(() -> targets.documents().has(claim), problems);
    problems.throwIfAny();
    targets.documents().put(claim);
    Database.Resumed start = database.begin();
    output.reach(start.point());
    mirrors.moveTo(start.server());
    firstRound = output.round();
    notes = new Bookmark.Notes(System.currentTimeMillis(), null, List.of(), null);
  }

  /**
   * On another server the points of the old one mean nothing, and its copies may have newer rows.
   */
  private void resume(Database.Resumed resumed) {
    if (resumed.server().equals(mirrors.server())) {
      return;
    }
    boolean isElsewhere = !resumed.point().equals(output.point());
    boolean isUnsure = resumed.hasDiverged() || (isElsewhere && output.index() > 0);
    if (isUnsure) {
      LOG.warn(
          "{} has taken over from a server that was ahead of it. All tables are copied again.",
          database.url());
    }
    for (Mirror mirror : mirrors.all()) {
      if (isUnsure || mirror.copy() != null || mirror.earlier() != null) {
        mirrors.outdate(mirror.name(), "another server has taken over");
      }
      Mirror now = mirrors.get(mirror.name()).leavingAt(null);
      mirrors.put(now.layout() == null ? now : now.withLayout(now.layout(), null));
    }
    if (isElsewhere) {
      output.reach(resumed.point());
    }
    mirrors.moveTo(resumed.server());
    firstRound = output.round();
    chased = null;
  }

  private void list() {
    long now = System.currentTimeMillis();
    LogPoint head = database.reachableHead();
    chased = chased != null ? chased : Map.entry(head, now);
    hasListed = follower.isBetweenTransactions();
    watcher.list(hasListed);
    cascades.list();
    notes =
        new Bookmark.Notes(
            notes.asOf(), database.slotBytes().orElse(null), notes.cascading(), null);
    listedAt = System.nanoTime();
  }

  private void decide(Log open) {
    if (!hasListed || System.nanoTime() - listedAt > periodNanos) {
      list();
    }
    watcher.expire();
    LedgerView view = news;
    if (view != null) {
      actOn(view);
      news = null;
    }
    if (ledger != null) {
      copies.advance(open, ledger);
    }
    rereads.advance(open);
    boolean isPastEnd = end != null && output.hasReached(end.point());
    if (end == null || isPastEnd) {
      cascades.advance(ledger, isPastEnd);
    }
    long asOf = Math.max(notes.asOf(), follower.asOf());
    if (chased != null && output.hasReached(chased.getKey())) {
      asOf = Math.max(asOf, chased.getValue());
      chased = null;
    }
    // Only the commit of a copy shows whether its files were all there.
    boolean ends =
        isPastEnd
            && ledger != null
            && mirrors.isStoredAs(committed.state())
            && rereads.isIdle()
            && cascades.hasCheckedAll()
            && mirrors.all().stream().allMatch(Replication::isAtRest);
    notes =
        new Bookmark.Notes(
            asOf, notes.slotBytes(), cascades.stale(), ends ? requireNonNull(end).id() : null);
    if (ends) {
      output.beginRound();
    }
  }

  private static boolean isAtRest(Mirror mirror) {
    return mirror.leavesAt() == null
        && (mirror.problem() != null || (mirror.followsLog() && mirror.earlier() == null));
  }

  private void actOn(LedgerView view) {
    boolean isCurrent = mirrors.isStoredAs(committed.state());
    if (isCurrent) {
      requests.forgetServed(view);
      Set<String> lost = requireNonNullElse(view.ledger().held(), Held.NONE).lost();
      mirrors.all().stream()
          .filter(
              mirror -> mirror.layout() != null && lost.contains(mirror.layout().target().table()))
          .forEach(mirror -> mirrors.outdate(mirror.name(), "files for it are gone"));
      removeOlderRejects();
    }
    requests.serveNew(view);
  }

  private void removeOlderRejects() {
    Map<String, String> generations = new HashMap<>();
    mirrors.all().stream()
        .filter(Mirror::followsLog)
        .map(mirror -> requireNonNull(mirror.layout()))
        .forEach(layout -> generations.put(layout.target().table(), layout.generation()));
    if (!cleanedGenerations.entrySet().containsAll(generations.entrySet())) {
      targets.removeOlderRejects(generations);
      cleanedGenerations = generations;
    }
  }

  private void cut() {
    notes = new Bookmark.Notes(notes.asOf(), notes.slotBytes(), cascades.stale(), notes.endOf());
    output.cut(mirrors.save(), notes);
    if (hasEnded()) {
      close();
    }
  }
}
