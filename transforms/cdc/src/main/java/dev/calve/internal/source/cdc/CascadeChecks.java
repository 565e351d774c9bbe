package dev.calve.internal.source.cdc;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.config.Parallel;
import dev.calve.internal.ledger.Held;
import dev.calve.internal.ledger.LedgerView;
import dev.calve.internal.ledger.LogPoint;
import dev.calve.internal.ledger.mirror.Definition;
import dev.calve.internal.ledger.mirror.Mirror;
import dev.calve.internal.ledger.mirror.TableLayout;
import dev.calve.internal.ledger.mirror.TableName;
import dev.calve.internal.source.MirrorTargets;
import dev.calve.internal.source.cdc.database.Database;
import dev.calve.internal.source.cdc.database.Log;
import dev.calve.internal.source.cdc.database.TableBusyException;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings to the mirrors what MySQL's foreign keys do with no trace in the log. Once a parent has
 * changed, the keys of the child are compared with its mirror's in the background, and the rows
 * that differ are read again. One table is compared at a time, for at most a tenth of the time.
 */
final class CascadeChecks implements AutoCloseable {
  private static final int PAUSE_PER_CHECK = 9;
  private static final int MOST_ROWS = 200_000;
  private static final DateTimeFormatter IN_UTC =
      DateTimeFormatter.ISO_LOCAL_DATE_TIME.withZone(ZoneOffset.UTC);
  private static final Logger LOG = LoggerFactory.getLogger(CascadeChecks.class);

  private final Supplier<TableChoice> connections;
  private final MirrorTargets.Factory targets;
  private final Database database;
  private final Mirrors mirrors;
  private final LogOutput output;
  private final Rereads rereads;
  private Map<TableName, Database.Cascade> cascades = Map.of();

  /** By the log's id of each parent, its name and the tables that it can change. */
  private Map<String, Map.Entry<TableName, Set<TableName>>> children = Map.of();

  /**
   * The mirrors that may be wrong, by their source's name, in the order in which they are checked.
   */
  private final Set<TableName> stale = new LinkedHashSet<>();

  private final Set<TableName> checked = new HashSet<>();
  private final Set<TableName> warned = new HashSet<>();
  private @Nullable Check check;
  private Instant nextAt = Instant.MIN;

  /** One comparison. It sees all that was done before {@code head}. */
  private static final class Check {
    final TableName table;
    final LogPoint head;
    final Instant begunAt = Instant.now();
    boolean isAsked;
    boolean isOvertaken;
    boolean isRereading;
    @Nullable Future<Optional<List<List<String>>>> keys;

    Check(TableName table, LogPoint head) {
      this.table = table;
      this.head = head;
    }
  }

  CascadeChecks(
      Supplier<TableChoice> connections,
      MirrorTargets.Factory targets,
      Database database,
      Mirrors mirrors,
      LogOutput output,
      Rereads rereads,
      List<String> before) {
    this.connections = connections;
    this.targets = targets;
    this.database = database;
    this.mirrors = mirrors;
    this.output = output;
    this.rereads = rereads;
    mirrors.all().stream()
        .map(Mirror::name)
        .filter(name -> before.contains(name.toString()))
        .forEach(stale::add);
  }

  /** Looks at the foreign keys again. */
  void list() {
    cascades = database.cascades();
    Map<String, Map.Entry<TableName, Set<TableName>>> byParent = new HashMap<>();
    cascades.forEach(
        (child, cascade) ->
            cascade
                .parents()
                .forEach(
                    parent ->
                        byParent
                            .computeIfAbsent(
                                database.logId(parent, ""),
                                any -> Map.entry(parent, new HashSet<>()))
                            .getValue()
                            .add(child)));
    children = byParent;
    mirrors.all().stream()
        .filter(
            mirror ->
                mirror.appends()
                    && cascades.containsKey(mirror.name())
                    && warned.add(mirror.name()))
        .forEach(
            mirror ->
                LOG.warn(
                    "The log of {} will lack what its foreign keys' actions do, which MySQL logs"
                        + " only from 9.6 on.",
                    mirror.name()));
  }

  boolean isParent(String logId) {
    return children.containsKey(logId);
  }

  List<String> stale() {
    return stale.stream().map(TableName::toString).toList();
  }

  /** Whether each mirror is right, or has had a check that began after this reader did. */
  boolean hasCheckedAll() {
    return check == null && checked.containsAll(stale);
  }

  boolean isChecking() {
    return check != null;
  }

  void note(Log.Row row, LogPoint at) {
    Map.Entry<TableName, Set<TableName>> parent = children.get(row.shape().table());
    if (parent != null) {
      parent.getValue().stream()
          .filter(child -> requireNonNull(cascades.get(child)).isSetOffBy(parent.getKey(), row))
          .forEach(child -> spoil(child, at));
    }
  }

  /**
   * A statement on a parent may have changed its foreign keys or its columns, so all its children
   * are checked.
   */
  void note(Log.Statement statement, LogPoint at) {
    Map<String, Map.Entry<TableName, Set<TableName>>> before = children;
    list();
    Stream.concat(before.values().stream(), children.values().stream())
        .filter(parent -> statement.touches().test(parent.getKey()))
        .forEach(parent -> parent.getValue().forEach(child -> spoil(child, at)));
  }

  /**
   * {@code isLast} says that the job is about to end, so each table gets just one check, and at
   * once.
   */
  void advance(@Nullable LedgerView ledger, boolean isLast) {
    stale.removeIf(
        name -> mirrors.find(name).filter(mirror -> mirror.outdated() == null).isEmpty());
    if (check == null && (isLast || Instant.now().isAfter(nextAt))) {
      stale.stream()
          .filter(name -> mirrors.get(name).followsLog() && !(isLast && checked.contains(name)))
          .findFirst()
          .ifPresent(this::begin);
    }
    Check open = check;
    if (open == null || open.isRereading) {
      return;
    } else if (!stale.contains(open.table)) {
      close();
    } else if (open.keys != null) {
      if (open.keys.isDone()) {
        apply(open, open.keys);
      }
    } else if (!open.isAsked && output.hasReached(open.head)) {
      open.isAsked = true;
      output.beginRound();
    } else if (open.isAsked && ledger != null && shows(ledger, open.head)) {
      TableLayout layout = requireNonNull(mirrors.get(open.table).layout());
      List<String> links =
          Optional.ofNullable(cascades.get(open.table))
              .map(Database.Cascade::links)
              .orElse(List.of());
      open.keys = Parallel.start(() -> compare(ledger, open.table, layout, links));
    }
  }

  @Override
  public void close() {
    if (check != null && check.keys != null) {
      check.keys.cancel(true);
    }
    // Rows that are being read again outlast a reconnection.
    check = check != null && check.isRereading ? check : null;
  }

  private void spoil(TableName child, LogPoint at) {
    Mirror mirror = mirrors.find(child).orElse(null);
    if (mirror != null
        && mirror.outdated() == null
        && !mirror.appends()
        && (mirror.copy() == null || !at.isBefore(mirror.copy().from()))) {
      stale.add(child);
      if (check != null && check.table.equals(child) && !at.isBefore(check.head)) {
        check.isOvertaken = true;
      }
    }
  }

  private void begin(TableName table) {
    if (requireNonNull(mirrors.get(table).layout()).target().sameKey()) {
      check = new Check(table, database.reachableHead());
      // MySQL's barrier waits until it has passed, so its result is not needed.
      database.barrier(table);
    } else {
      stale.remove(table);
      nextAt = Instant.now().plus(Duration.ofMinutes(1));
      mirrors.outdate(
          table, "a foreign key may have changed its rows, which cannot be found by their key");
    }
  }

  private static boolean shows(LedgerView ledger, LogPoint head) {
    Held held = ledger.ledger().held();
    return held != null && held.shown() != null && !held.shown().isBefore(head);
  }

  private void apply(Check open, Future<Optional<List<List<String>>>> result) {
    Optional<List<List<String>>> keys;
    try {
      open.keys = null;
      keys = Parallel.await(result);
    } catch (TableBusyException e) {
      LOG.info("{}", e.getMessage());
      return;
    }
    if (keys.isPresent() && keys.get().size() > MOST_ROWS) {
      check = null;
      stale.remove(open.table);
      mirrors.outdate(open.table, "a foreign key has changed many of its rows");
    } else if (keys.isPresent()) {
      open.isRereading = true;
      nextAt =
          Instant.now()
              .plus(Duration.between(open.begunAt, Instant.now()).multipliedBy(PAUSE_PER_CHECK));
      rereads.add(
          open.table,
          keys.get(),
          () -> {
            check = null;
            checked.add(open.table);
            stale.remove(open.table);
            if (open.isOvertaken) {
              stale.add(open.table);
            }
            output.beginRound();
          });
    }
  }

  /** On a thread of its own. Empty if the mirror has yet to get what the ledger owes it. */
  private Optional<List<List<String>>> compare(
      LedgerView ledger, TableName table, TableLayout layout, List<String> links)
      throws IOException {
    Definition definition = layout.definition();
    TableLayout keysAndLinks = layout.withDefinition(definition.only(links));
    // A row that is only missing was rejected, unless an action has changed its key.
    boolean setsKey = !Collections.disjoint(links, definition.key());
    TableChoice choice = connections.get();
    try (Database unused = choice.database();
        MirrorTargets tables = targets.open();
        MirrorTargets.Comparison comparison =
            tables.compare(ledger, keysAndLinks, List.of()).orElse(null)) {
      if (comparison == null) {
        return Optional.empty();
      }
      SourceScan.into(comparison, choice, table, keysAndLinks);
      List<List<String>> keys = new ArrayList<>();
      comparison.finish(
          difference -> {
            if (keys.size() <= MOST_ROWS
                && difference.kind() != MirrorTargets.Difference.Kind.UNFIT
                && (setsKey || difference.kind() != MirrorTargets.Difference.Kind.MISSING)) {
              keys.add(
                  difference.key().values().stream()
                      .map(value -> text(requireNonNull(value)))
                      .toList());
            }
          });
      return Optional.of(keys);
    }
  }

  /** A mirror's value as MySQL would take it. */
  private static String text(Object value) {
    if (value instanceof byte[] bytes) {
      return HexFormat.of().formatHex(bytes);
    } else if (value instanceof Instant || value instanceof LocalDateTime) {
      return IN_UTC.format((TemporalAccessor) value).replace('T', ' ');
    } else if (value instanceof LocalTime time) {
      return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
    }
    return value instanceof BigDecimal number ? number.toPlainString() : value.toString();
  }
}
