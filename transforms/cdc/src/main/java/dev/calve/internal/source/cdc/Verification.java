package dev.calve.internal.source.cdc;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.column.PlainJson;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.config.Retry;
import dev.calve.internal.format.Change.Operation;
import dev.calve.internal.ledger.Bookmark;
import dev.calve.internal.ledger.Held;
import dev.calve.internal.ledger.LedgerReader;
import dev.calve.internal.ledger.LedgerView;
import dev.calve.internal.ledger.LogPoint;
import dev.calve.internal.ledger.mirror.Mirror;
import dev.calve.internal.ledger.mirror.MirrorState;
import dev.calve.internal.ledger.mirror.TableLayout;
import dev.calve.internal.ledger.mirror.TableName;
import dev.calve.internal.source.DatabaseConnector.TableVerdict;
import dev.calve.internal.source.MirrorTargets;
import dev.calve.internal.source.MirrorTargets.Difference.Kind;
import dev.calve.internal.source.RawRecords;
import dev.calve.internal.source.cdc.database.Database;
import dev.calve.internal.source.cdc.database.FoundTable;
import dev.calve.internal.source.cdc.database.Log;
import dev.calve.internal.source.cdc.database.TableBusyException;
import dev.calve.internal.table.SharedCatalog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.io.CloseableGroup;
import org.jspecify.annotations.Nullable;

/**
 * Compares mirrors with a database that is being written to. Each mirror is taken as of one
 * snapshot, and its table is read afterwards. The log between the two says which rows may differ
 * for good reason, and those are left out. So it needs no pause of the job or of the database.
 */
final class Verification {
  /**
   * The tables of a group share one reading of the log. Each has rows in memory or on disk until
   * then.
   */
  private static final int MOST_TABLES = 4;

  private static final int MOST_SHOWN = 100;
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final TableChoice choice;
  private final Database database;
  private final MirrorTargets targets;
  private final Consumer<String> onDifference;

  /** One table's comparison. */
  private static final class Open {
    final TableName name;
    final TableLayout layout;
    final MirrorTargets.Comparison comparison;
    final RowFormat format;
    final RowChunk changes = new RowChunk();
    @Nullable String unchecked;
    boolean awaitsCascades;

    Open(TableName name, RowFormat format, MirrorTargets.Comparison comparison) {
      this.name = name;
      this.layout = format.layout;
      this.format = format;
      this.comparison = comparison;
    }
  }

  Verification(TableChoice choice, MirrorTargets targets, Consumer<String> onDifference) {
    this.choice = choice;
    this.database = choice.database();
    this.targets = targets;
    this.onDifference = onDifference;
  }

  List<TableVerdict> run() {
    try (database;
        SharedCatalog catalog = new SharedCatalog(choice.destination().catalog())) {
      LedgerReader ledger = new LedgerReader(catalog::get, choice.destination());
      List<TableName> names = choice.list().stream().map(FoundTable::name).toList();
      List<TableVerdict> verdicts = new ArrayList<>();
      for (int from = 0; from < names.size(); from += MOST_TABLES) {
        verify(names.subList(from, Math.min(names.size(), from + MOST_TABLES)), ledger, verdicts);
      }
      return verdicts;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void verify(List<TableName> names, LedgerReader reader, List<TableVerdict> verdicts)
      throws IOException {
    // The tap comes first, so that it has the log from before the ledger's place.
    try (Log.Tap tap = database.tap();
        CloseableGroup comparisons = new CloseableGroup()) {
      LedgerView ledger =
          Retry.run("read " + choice.destination().anchor(), Retry.LAUNCH, reader::read);
      Held held = ledger.ledger().held();
      Bookmark bookmark = Bookmark.of(ledger.of(database.stream()));
      if (held == null || held.shown() == null || bookmark.notes() == null) {
        throw new RefusedException(
            "Cannot verify %s: this release of Calve has not mirrored %s to it yet. Run the job first, with these flags."
                .formatted(choice.destination().table(), database.url()));
      }
      MirrorState state = MirrorState.load(targets.documents(), bookmark.state());
      if (!database.resume(state.server(), held.shown()).server().equals(state.server())) {
        throw new RefusedException(
            "Cannot verify against "
                + database.url()
                + ": the job has yet to follow it there. Run the job first.");
      }
      Map<TableName, Database.Cascade> cascades = database.cascades();
      List<Open> group = new ArrayList<>();
      for (TableName name : names) {
        Mirror mirror =
            state.tables().stream()
                .filter(each -> each.name().equals(name))
                .findFirst()
                .orElse(Mirror.ofNew(name, ""));
        String target = choice.target(name).orElse(name.toString());
        String unchecked = whyUnchecked(mirror, held);
        if (unchecked != null) {
          verdicts.add(new TableVerdict(target, 0, 0, unchecked));
          continue;
        }
        TableLayout layout = requireNonNull(mirror.layout());
        List<String> links = cascades.containsKey(name) ? cascades.get(name).links() : List.of();
        Open open =
            new Open(
                name,
                new RowFormat(name, layout, choice.columns(), false, null),
                awaitPayment(ledger, layout, links));
        open.awaitsCascades = bookmark.notes().cascading().contains(name.toString());
        comparisons.addCloseable(open.comparison);
        group.add(open);
      }
      for (Open open : group) {
        scan(open);
      }
      readLog(tap, held.shown(), group, state, cascades);
      for (Open open : group) {
        verdicts.add(judge(open, cascades.get(open.name)));
      }
    }
  }

  private static @Nullable String whyUnchecked(Mirror mirror, Held held) {
    if (mirror.appends()) {
      throw new BadOptionException(
          "Cannot verify a log of changes, which does not hold its table's rows.");
    } else if (mirror.problem() != null) {
      return "the job cannot mirror it";
    } else if (!mirror.followsLog() || mirror.earlier() != null) {
      return "the job has yet to copy it, or to follow a migration";
    }
    String table = requireNonNull(mirror.layout()).target().table();
    boolean isWaiting =
        held.lost().contains(table)
            || (held.stored().hasTransaction() && held.stored().tables().contains(table))
            || held.files().stream()
                .anyMatch(staged -> staged.table().equals(table) && staged.part() != null);
    return isWaiting ? "the job has yet to show a new copy or schema of it" : null;
  }

  private MirrorTargets.Comparison awaitPayment(
      LedgerView ledger, TableLayout layout, List<String> links) {
    for (Instant deadline = Instant.now().plus(PATIENCE);
        Instant.now().isBefore(deadline);
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(200))) {
      Optional<MirrorTargets.Comparison> comparison = targets.compare(ledger, layout, links);
      if (comparison.isPresent()) {
        return comparison.get();
      }
    }
    throw new RefusedException(
        "Cannot verify "
            + layout.target().table()
            + ": it is missing, or its job stopped in the middle of a commit. Run the job first.");
  }

  private void scan(Open open) throws IOException {
    try {
      SourceScan.into(open.comparison, choice, open.name, open.layout);
    } catch (TableBusyException e) {
      open.unchecked = "it is locked, or has changed in a way that the job has yet to follow";
    }
  }

  private void readLog(
      Log.Tap tap,
      LogPoint from,
      List<Open> group,
      MirrorState state,
      Map<TableName, Database.Cascade> cascades)
      throws IOException {
    Map<String, Open> byLogId = new HashMap<>();
    Map<String, TableName> parents = new HashMap<>();
    for (Open open : group) {
      Mirror mirror =
          state.tables().stream()
              .filter(each -> each.name().equals(open.name))
              .findFirst()
              .orElseThrow();
      byLogId.put(database.logId(open.name, mirror.identity()), open);
      Optional.ofNullable(cascades.get(open.name))
          .ifPresent(
              cascade ->
                  cascade
                      .parents()
                      .forEach(parent -> parents.put(database.logId(parent, ""), parent)));
      if (choice
          .find(open.name)
          .filter(
              now ->
                  now.identity().equals(mirror.identity())
                      && now.definition().equals(open.layout.definition()))
          .isEmpty()) {
        open.unchecked = "it has changed in a way that the job has yet to follow";
      }
    }
    LogPoint head = database.reachableHead();
    LoggedRows rows = new LoggedRows();
    try (Log log = tap.open(from, id -> byLogId.containsKey(id) || parents.containsKey(id))) {
      for (LogPoint at = from; !group.isEmpty() && at.isBefore(head); ) {
        Log.Event event = log.next();
        if (event instanceof Log.Commit commit) {
          at = commit.end();
        } else if (event instanceof Log.Idle idle) {
          at = idle.point();
        } else if (event instanceof Log.Row row) {
          TableName parent = parents.get(row.shape().table());
          group.forEach(
              open ->
                  open.awaitsCascades |=
                      parent != null
                          && cascades.containsKey(open.name)
                          && cascades.get(open.name).isSetOffBy(parent, row));
          excuse(byLogId.get(row.shape().table()), row, rows);
        } else if (event instanceof Log.Truncate truncate
            && byLogId.containsKey(truncate.table())) {
          byLogId.get(truncate.table()).unchecked =
              "it was truncated, which the job has yet to follow";
        } else if (event instanceof Log.Statement statement) {
          for (Open open : group) {
            open.unchecked =
                statement.touches().test(open.name)
                    ? "a statement has changed it, which the job has yet to follow"
                    : open.unchecked;
            open.awaitsCascades |=
                cascades.containsKey(open.name)
                    && cascades.get(open.name).parents().anyMatch(statement.touches());
          }
        }
      }
    }
  }

  private static void excuse(@Nullable Open open, Log.Row row, LoggedRows rows) throws IOException {
    Log.Located columns =
        open == null ? null : row.shape().locate(open.layout.definition(), null).orElse(null);
    if (open != null && columns == null) {
      open.unchecked = "its columns have changed, which the job has yet to follow";
    } else if (open != null && columns != null) {
      rows.read(row, columns);
      // As deletes, which need no value but the key's.
      Stream.of(rows.before, rows.after)
          .filter(Objects::nonNull)
          .forEach(each -> open.changes.add(open.format, -1, Operation.DELETE, null, each, null));
      if (open.changes.bytes() >= RawRecords.FULL_BYTES) {
        open.comparison.addChanged(open.changes.take());
      }
    }
  }

  private TableVerdict judge(Open open, Database.@Nullable Cascade cascade) throws IOException {
    String table = open.layout.target().table();
    if (open.unchecked != null) {
      return new TableVerdict(table, 0, 0, open.unchecked);
    }
    if (!open.changes.isEmpty()) {
      open.comparison.addChanged(open.changes.take());
    }
    List<String> key = open.layout.definition().key();
    boolean setsKey =
        cascade != null && (key.isEmpty() || !Collections.disjoint(cascade.links(), key));
    long[] counts = new long[2];
    long equal =
        open.comparison.finish(
            difference -> {
              boolean mayBeCascade =
                  open.awaitsCascades
                      && difference.kind() != Kind.VALUES
                      && difference.kind() != Kind.UNFIT
                      && (setsKey || difference.kind() != Kind.MISSING);
              if (++counts[mayBeCascade ? 1 : 0] <= MOST_SHOWN && !mayBeCascade) {
                onDifference.accept(describe(table, difference));
              }
            });
    return new TableVerdict(
        table,
        equal,
        counts[0],
        counts[1] == 0
            ? null
            : "the job has yet to follow what a foreign key may have done to "
                + counts[1]
                + " of its rows");
  }

  private static String describe(String table, MirrorTargets.Difference difference) {
    return "%s %s: %s"
        .formatted(
            table,
            difference.key().isEmpty() ? "(no key)" : PlainJson.write(difference.key()),
            switch (difference.kind()) {
              case MISSING -> "only in the database";
              case UNFIT -> "has a value that its column cannot hold";
              case EXTRA -> "only in the mirror";
              case LINKS, VALUES -> "has other values";
            });
  }
}
