package dev.calve.internal.source.cdc;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.calve.internal.ledger.CopyPart;
import dev.calve.internal.ledger.LogPoint;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.ledger.Positions;
import dev.calve.internal.ledger.mirror.Mirror;
import dev.calve.internal.ledger.mirror.RangePosition;
import dev.calve.internal.ledger.mirror.TableCopy;
import dev.calve.internal.ledger.mirror.TableCopy.Order;
import dev.calve.internal.ledger.mirror.TableLayout;
import dev.calve.internal.ledger.mirror.TableName;
import dev.calve.internal.source.cdc.database.Database;
import dev.calve.internal.source.cdc.database.FoundTable;
import dev.calve.internal.source.cdc.database.Log;
import dev.calve.internal.source.cdc.database.TableBusyException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.SchemaParser;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes each copy through its steps, between two transactions of the log.
 *
 * <ol>
 *   <li>It is planned at the log's head. From there the table's changes are held back for it.
 *   <li>It is opened once queries see all that came before. Readers then find its ranges in the
 *       ledger.
 *   <li>When the ledger has them all, the log must pass the head once more, and so each range's
 *       moment.
 *   <li>Then it takes the mirror's place, with its schema and the changes, in one commit.
 * </ol>
 */
final class CopyPlanner {
  /** Each copy that is under way adds to the ledger. */
  private static final int MOST_AT_ONCE = 32;

  /** A try can hold up a table's writers for a moment. */
  private static final Duration PAUSE_IF_BUSY = Duration.ofSeconds(5);

  private static final Logger LOG = LoggerFactory.getLogger(CopyPlanner.class);

  private final Database database;
  private final Mirrors mirrors;
  private final TableWatcher watcher;
  private final LogOutput output;
  private final CopySnapshots snapshots;

  // Both are by the copy's id, and are made again after a restart.
  private final Map<String, BooleanSupplier> barriers = new HashMap<>();
  private final Map<String, LogPoint> ends = new HashMap<>();

  private final Map<TableName, Instant> busyUntil = new HashMap<>();

  CopyPlanner(
      Database database,
      Mirrors mirrors,
      TableWatcher watcher,
      LogOutput output,
      CopySnapshots snapshots) {
    this.database = database;
    this.mirrors = mirrors;
    this.watcher = watcher;
    this.output = output;
    this.snapshots = snapshots;
  }

  void advance(Log log, Positions ledger) {
    for (Mirror mirror : copying()) {
      if (requireNonNull(mirror.copy()).open()) {
        finishIfRead(mirror, mirror.copy(), ledger);
      }
    }
    mirrors.all().stream()
        .filter(
            mirror ->
                mirror.outdated() != null
                    && mirror.problem() == null
                    && mirror.leavesAt() == null
                    && mirror.earlier() == null)
        .map(Mirror::name)
        .filter(this::isFree)
        .limit(MOST_AT_ONCE - copying().size())
        .toList()
        .forEach(name -> unlessBusy(List.of(name), () -> plan(name)));
    open(log);
    Set<String> ids =
        copying().stream().map(mirror -> requireNonNull(mirror.copy()).id()).collect(toSet());
    barriers.keySet().retainAll(ids);
    ends.keySet().retainAll(ids);
    snapshots.keepOnly(ids);
  }

  /** Call it before the log is read on, which needs each snapshot's moment. */
  void restartLostSnapshots() {
    for (Mirror mirror : copying()) {
      TableCopy copy = requireNonNull(mirror.copy());
      if (copy.order() == Order.SNAPSHOT
          && copy.open()
          && snapshots.momentOf(copy.id()).isEmpty()) {
        mirrors.outdate(mirror.name(), "its copy was interrupted, and it cannot be read in ranges");
      }
    }
  }

  /** Whether a transaction's changes are to be applied over a copy. */
  boolean comesAfter(Log.Begin transaction, TableCopy copy) {
    return !transaction.at().isBefore(copy.from())
        && (copy.order() != Order.SNAPSHOT
            || snapshots
                .momentOf(copy.id())
                .filter(moment -> !moment.has().test(transaction.id()))
                .isPresent());
  }

  /** Notes that a copy has got a row as it is now, so that the log must get here too. */
  void postpone(TableCopy copy) {
    ends.remove(copy.id());
  }

  private void plan(TableName name) {
    if (watcher.look(name).isEmpty()) {
      return;
    }
    database.publish(name);
    FoundTable table = watcher.look(name).orElse(null);
    Mirror before = mirrors.get(name);
    String random = "%012x".formatted(ThreadLocalRandom.current().nextLong(1L << 48));
    TableLayout layout =
        table == null || before.earlier() != null
            ? null
            : watcher.layOut(table, random).orElse(null);
    if (table == null || layout == null) {
      return;
    }
    // The head comes after the definition, and before the table's size.
    LogPoint from = database.reachableHead();
    Database.Ranges ranges = database.split(table, ordersFor(layout));
    String id = ranges.order() == Order.SNAPSHOT ? CopyReaders.OF_LOG_READER + random : random;
    TableCopy copy =
        new TableCopy(
            id,
            from,
            ranges.order(),
            ranges.splits(),
            ranges.rows(),
            false,
            System.currentTimeMillis());
    LOG.info("Copying {}, as {}.", name, before.outdated());
    boolean appends = layout.target().mode() == TableLayout.Mode.APPEND;
    // A log of changes keeps all its rejects.
    Mirror next =
        before
            .withIdentity(table.identity(), layout.numbers())
            .withLayout(appends ? layout.withGeneration("") : layout, null)
            .copying(copy);
    mirrors.put(hasOtherKey(before.layout(), layout) ? next.withTruncate() : next);
    mirrors.begin(layout, id);
    if (appends) {
      output.mark(layout, new CopyPart(CopyPart.Kind.SCHEMA, "", layout.target().schema()));
    }
  }

  /**
   * The orders in which a table may be copied. By page a row can be read twice, which a log of
   * changes would show. By key, a masked key's real values would be stored in the ledger.
   */
  private static Set<Order> ordersFor(TableLayout layout) {
    Set<Order> orders = EnumSet.noneOf(Order.class);
    if (layout.target().keyed() && layout.target().mode() != TableLayout.Mode.APPEND) {
      orders.add(Order.PAGE);
    }
    if (layout.target().keyed()
        && layout.definition().keyColumns().stream()
            .allMatch(column -> column.masking().isEmpty())) {
      orders.add(Order.KEY);
    }
    return orders;
  }

  private static boolean hasOtherKey(@Nullable TableLayout before, TableLayout now) {
    Function<TableLayout, Set<Integer>> key =
        layout -> SchemaParser.fromJson(layout.target().schema()).identifierFieldIds();
    return before != null
        && !key.apply(before).isEmpty()
        && !key.apply(before).equals(key.apply(now));
  }

  private void open(Log log) {
    Map<String, TableName> together = new LinkedHashMap<>();
    for (Mirror mirror : copying()) {
      TableCopy copy = requireNonNull(mirror.copy());
      if (copy.open()
          || !barriers
              .computeIfAbsent(copy.id(), any -> database.barrier(mirror.name()))
              .getAsBoolean()) {
        continue;
      }
      if (copy.order() != Order.SNAPSHOT) {
        mirrors.put(mirror.copying(copy.opened(copy.from())));
      } else if (isFree(mirror.name())) {
        together.put(copy.id(), mirror.name());
      }
    }
    if (!together.isEmpty() && snapshots.isFree() && log.isSettled()) {
      unlessBusy(
          together.values(),
          () -> {
            LogPoint from = snapshots.take(database, together).from();
            together.values().stream()
                .map(mirrors::get)
                .forEach(
                    mirror ->
                        mirrors.put(mirror.copying(requireNonNull(mirror.copy()).opened(from))));
          });
    }
  }

  private void finishIfRead(Mirror mirror, TableCopy copy, Positions ledger) {
    List<Position> ranges = copy.streams().stream().map(ledger::of).toList();
    ranges.stream()
        .flatMap(range -> Stream.ofNullable(RangePosition.of(range).wider()))
        .forEach(sizes -> watcher.widen(mirror.name(), sizes));
    if (!ranges.stream().allMatch(Position::isEnd)
        || !output.hasReached(ends.computeIfAbsent(copy.id(), any -> database.reachableHead()))) {
      return;
    }
    watcher.look(mirror.name());
    Mirror now = mirrors.get(mirror.name());
    if (copy.equals(now.copy())) {
      TableLayout layout = requireNonNull(now.layout());
      CopyPart.Kind end =
          switch (layout.target().mode()) {
            case REPLACE -> CopyPart.Kind.REPLACE;
            case MERGE -> now.truncated() ? CopyPart.Kind.REPLACE : CopyPart.Kind.MERGE;
            case APPEND -> CopyPart.Kind.APPEND;
          };
      output.mark(layout, new CopyPart(end, copy.id(), layout.target().schema()));
      mirrors.put(now.copied());
      LOG.info("{} is copied.", mirror.name());
    }
  }

  private List<Mirror> copying() {
    return mirrors.all().stream().filter(mirror -> mirror.copy() != null).toList();
  }

  private boolean isFree(TableName table) {
    return !Instant.now().isBefore(busyUntil.getOrDefault(table, Instant.MIN));
  }

  private void unlessBusy(Collection<TableName> tables, Runnable step) {
    try {
      step.run();
    } catch (TableBusyException e) {
      if (!busyUntil.keySet().containsAll(tables)) {
        LOG.warn("{} Calve keeps trying.", e.getMessage());
      }
      tables.forEach(table -> busyUntil.put(table, Instant.now().plus(PAUSE_IF_BUSY)));
    }
  }
}
