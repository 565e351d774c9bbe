package dev.calve.internal.source.cdc;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.format.Change.Operation;
import dev.calve.internal.format.mirror.Cells;
import dev.calve.internal.format.mirror.ChangeKey;
import dev.calve.internal.ledger.CopyPart;
import dev.calve.internal.ledger.LogPoint;
import dev.calve.internal.ledger.mirror.Definition;
import dev.calve.internal.ledger.mirror.Mirror;
import dev.calve.internal.ledger.mirror.NumberSize;
import dev.calve.internal.ledger.mirror.TableCopy;
import dev.calve.internal.ledger.mirror.TableLayout;
import dev.calve.internal.ledger.mirror.TableName;
import dev.calve.internal.source.cdc.database.Failures;
import dev.calve.internal.source.cdc.database.Log;
import dev.calve.internal.source.cdc.database.TableBusyException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns the log's events into records for the mirrors, or for the copies that will replace them.
 */
final class LogFollower {
  private static final Duration LONGEST_UNSEEN = Duration.ofSeconds(10);

  private final TableChoice choice;
  private final Mirrors mirrors;
  private final TableWatcher watcher;
  private final CopyPlanner copies;
  private final CascadeChecks cascades;
  private final RowReads reads;
  private final LogOutput output;
  private final LoggedRows rows = new LoggedRows();
  private final Map<TableName, Reading> readings = new HashMap<>();
  private Log.@Nullable Begin transaction;

  /** How many changes of this transaction an earlier reader has done. */
  private long toSkip;

  private long asOf;

  /**
   * How a table's changes are read, for as long as its shape and its state stay the same.
   *
   * @param columns null if the shape is of no known definition
   */
  private record Reading(
      Log.Shape shape, Mirror mirror, RowFormat format, Log.@Nullable Located columns) {}

  LogFollower(
      TableChoice choice,
      Mirrors mirrors,
      TableWatcher watcher,
      CopyPlanner copies,
      CascadeChecks cascades,
      RowReads reads,
      LogOutput output) {
    this.choice = choice;
    this.mirrors = mirrors;
    this.watcher = watcher;
    this.copies = copies;
    this.cascades = cascades;
    this.reads = reads;
    this.output = output;
  }

  /** For a log that has just been opened at the output's point. */
  void restart() {
    transaction = null;
    toSkip = output.index();
  }

  boolean isBetweenTransactions() {
    return transaction == null && output.index() == 0;
  }

  boolean wants(String logId) {
    return !mirrors.inLog(logId).isEmpty() || cascades.isParent(logId);
  }

  /** When the last whole transaction was committed, in epoch milliseconds. */
  long asOf() {
    return asOf;
  }

  void take(Log.Event event, Log log) {
    if (event instanceof Log.Row row) {
      cascades.note(row, current().at());
      count(row.shape().table(), name -> change(name, row, log));
    } else if (event instanceof Log.Begin begin) {
      transaction = begin;
    } else if (event instanceof Log.Commit commit) {
      asOf = current().time().toEpochMilli();
      transaction = null;
      toSkip = 0;
      output.reach(commit.end());
    } else if (event instanceof Log.Idle idle) {
      if (isBetweenTransactions() && !idle.point().isBefore(output.point())) {
        output.reach(idle.point());
      }
    } else if (event instanceof Log.Truncate truncate) {
      count(truncate.table(), this::truncate);
    } else if (event instanceof Log.Statement statement) {
      cascades.note(statement, current().at());
      mirrors.all().stream()
          .filter(mirror -> statement.touches().test(mirror.name()))
          .forEach(this::doubt);
    }
  }

  private Log.Begin current() {
    return requireNonNull(transaction);
  }

  private void count(String logId, Consumer<TableName> apply) {
    List<TableName> tables = mirrors.inLog(logId);
    if (!tables.isEmpty() && toSkip > 0) {
      toSkip--;
    } else if (!tables.isEmpty()) {
      tables.forEach(apply);
      output.countChange();
    }
  }

  /** Whether a mirror, or the copy for it, gets this transaction's changes. */
  private boolean takes(Mirror mirror) {
    TableCopy copy = mirror.copy();
    return mirror.layout() != null
        && mirror.problem() == null
        && (mirror.appends()
            || (copy != null ? copies.comesAfter(current(), copy) : mirror.outdated() == null));
  }

  @SuppressWarnings("ReferenceEquality") // Both are replaced when they change.
  private void change(TableName name, Log.Row row, Log log) {
    Mirror mirror = mirrors.get(name);
    Reading reading = readings.get(name);
    if (takes(mirror)
        && (reading == null || reading.shape != row.shape())
        && hasColumnNumbers(mirror)) {
      // PostgreSQL describes a table anew after each change to it, also one that keeps its columns.
      watcher.look(name);
      mirror = mirrors.get(name);
    }
    if (!takes(mirror)) {
      return;
    }
    if (reading == null || reading.shape != row.shape() || reading.mirror != mirror) {
      reading = readingOf(row.shape(), mirror);
      readings.put(name, reading);
    }
    if (reading.columns == null) {
      skipUnknown(mirror, reading.format, row);
      return;
    }
    rows.read(row, reading.columns);
    Map<Integer, NumberSize> wider =
        rows.after == null ? null : reading.format.outgrownBy(rows.after);
    if (wider != null && !mirror.needing(wider).equals(mirror)) {
      watcher.widen(name, wider);
      change(name, row, log);
    } else if (mirror.copy() != null
        && !mirror.appends()
        && rows.before != null
        && rows.hasUnchanged()) {
      addMovedRow(mirror, reading.format, log);
    } else {
      output.add(reading.format, row.operation(), note(mirror), rows.before, rows.after);
    }
  }

  /** True for PostgreSQL, whose columns keep their numbers for life. */
  private static boolean hasColumnNumbers(Mirror mirror) {
    return requireNonNull(mirror.layout()).definition().lastNumber() > 0;
  }

  private Reading readingOf(Log.Shape shape, Mirror mirror) {
    TableLayout layout = requireNonNull(mirror.layout());
    TableLayout earlier = mirror.earlier() == null ? null : mirror.earlier().layout();
    if (!mirror.appends()) {
      return new Reading(
          shape,
          mirror,
          formatOf(mirror, layout),
          shape
              .locate(layout.definition(), earlier == null ? null : earlier.definition())
              .orElse(null));
    }
    if (mirror.earlier() != null && mirror.earlier().isPassed()) {
      return new Reading(shape, mirror, formatOf(mirror, layout), null);
    }
    // A log of changes keeps all columns that it has had, so each change can have its own.
    Optional<Log.Located> old =
        Optional.ofNullable(earlier).flatMap(was -> shape.locate(was.definition(), null));
    if (earlier != null
        && old.isPresent()
        && !earlier.definition().columns().equals(layout.definition().columns())) {
      return new Reading(shape, mirror, formatOf(mirror, earlier), old.get());
    }
    return new Reading(
        shape,
        mirror,
        formatOf(mirror, layout),
        shape
            .locate(layout.definition(), null)
            .or(() -> shape.locateByName(layout.definition()))
            .orElse(null));
  }

  private RowFormat formatOf(Mirror mirror, TableLayout layout) {
    TableCopy copy = mirror.appends() ? null : mirror.copy();
    return new RowFormat(
        mirror.name(),
        layout,
        choice.columns(),
        false,
        copy == null ? null : new CopyPart(CopyPart.Kind.CHANGES, copy.id()));
  }

  /** A new copy has what such a change did. A log of changes gets a reject in its place. */
  private void skipUnknown(Mirror mirror, RowFormat format, Log.Row row) {
    mirrors.outdate(mirror.name(), "the log has changes from between two migrations");
    if (mirror.appends()) {
      output.add(format, row.operation(), note(mirror), null, null);
      output.rejectLast(
          "Cannot log a change that was made between two migrations: MySQL's log does not name its"
              + " columns. The table's next snapshot has what it did.");
    }
  }

  /**
   * An update of the key has kept a large value, which a copy that is read at several moments may
   * have under neither key. So it is read from the database. A row that is gone needs none.
   */
  private void addMovedRow(Mirror mirror, RowFormat format, Log log) {
    Definition definition = format.layout.definition();
    Instant deadline = Instant.now().plus(LONGEST_UNSEEN);
    while (!log.isSettled()) {
      if (Instant.now().isAfter(deadline)) {
        throw Failures.transientFailure(
            "Cannot read " + mirror.name() + ": a transaction has long been committing.");
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
    }
    try {
      List<Cells> now =
          reads.read(
              mirror.name(),
              definition,
              List.of(RowReads.keyOf(requireNonNull(rows.after), definition)));
      now.forEach(row -> rows.fillFrom(row, true));
      output.add(
          format,
          now.isEmpty() ? Operation.DELETE : Operation.UPDATE,
          null,
          rows.before,
          now.isEmpty() ? null : rows.after);
      copies.postpone(requireNonNull(mirror.copy()));
    } catch (TableBusyException e) {
      mirrors.outdate(mirror.name(), "it was locked or changed during its copy");
    }
  }

  private void truncate(TableName name) {
    Mirror mirror = mirrors.get(name);
    if (takes(mirror) && hasColumnNumbers(mirror)) {
      watcher.look(name);
      mirror = mirrors.get(name);
    }
    if (takes(mirror)) {
      output.add(
          formatOf(mirror, requireNonNull(mirror.layout())),
          Operation.TRUNCATE,
          note(mirror),
          null,
          null);
    } else if (mirror.layout() != null
        && mirror.layout().target().mode() == TableLayout.Mode.MERGE) {
      mirrors.put(mirror.withTruncate());
    }
  }

  private void doubt(Mirror mirror) {
    if (mirror.copy() == null || !current().at().isBefore(mirror.copy().from())) {
      mirrors.outdate(mirror.name(), "a statement has changed it");
      if (mirror.appends()) {
        watcher.look(mirror.name());
        Mirror now = mirrors.get(mirror.name());
        TableLayout layout = requireNonNull(now.layout());
        LogPoint head = choice.database().head();
        mirrors.put(
            now.withLayout(
                layout,
                isTouchedAgain(mirror.name(), head)
                    ? new Mirror.Earlier(layout, head, true)
                    : null));
      }
    }
  }

  /** Reads ahead for a later statement, before which the rows have columns that are not known. */
  private boolean isTouchedAgain(TableName table, LogPoint head) {
    try (Log ahead = choice.database().log(current().at(), any -> false)) {
      boolean isLater = false;
      for (LogPoint at = current().at(); at.isBefore(head); ) {
        Log.Event event = ahead.next();
        if (event instanceof Log.Commit commit) {
          at = commit.end();
          isLater = true;
        } else if (event instanceof Log.Idle idle) {
          at = idle.point();
        } else if (isLater
            && event instanceof Log.Statement statement
            && statement.touches().test(table)) {
          return true;
        }
      }
      return false;
    }
  }

  private ChangeKey.@Nullable Note note(Mirror mirror) {
    if (!mirror.appends()) {
      return null;
    }
    Map<String, Object> position = new HashMap<>(current().position().get());
    position.put("row", output.index());
    return ChangeNotes.of(choice.database().url(), mirror.name(), current().time(), position);
  }
}
