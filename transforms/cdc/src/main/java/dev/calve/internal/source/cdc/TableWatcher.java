package dev.calve.internal.source.cdc;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.ledger.CopyPart;
import dev.calve.internal.ledger.LogPoint;
import dev.calve.internal.ledger.mirror.Definition;
import dev.calve.internal.ledger.mirror.Mirror;
import dev.calve.internal.ledger.mirror.NumberSize;
import dev.calve.internal.ledger.mirror.TableLayout;
import dev.calve.internal.ledger.mirror.TableName;
import dev.calve.internal.source.MirrorTargets;
import dev.calve.internal.source.cdc.database.Database;
import dev.calve.internal.source.cdc.database.FoundTable;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Compares the database's tables with their mirrors, and follows what has changed. */
final class TableWatcher {
  private static final Logger LOG = LoggerFactory.getLogger(TableWatcher.class);

  private final TableChoice choice;
  private final Database database;
  private final MirrorTargets targets;
  private final Mirrors mirrors;
  private final LogOutput output;

  /** The tables that the options do not suit, as they were then. */
  private final Map<TableName, FoundTable> refused = new HashMap<>();

  TableWatcher(TableChoice choice, MirrorTargets targets, Mirrors mirrors, LogOutput output) {
    this.choice = choice;
    this.database = choice.database();
    this.targets = targets;
    this.mirrors = mirrors;
    this.output = output;
  }

  /** For a new reader, whose options and Iceberg tables may not be those of the last one. */
  void checkTargets() {
    for (Mirror mirror : mirrors.all()) {
      TableLayout layout = mirror.layout();
      if (layout != null && !targets.exists(layout.target())) {
        mirrors.put(mirror.withoutTable());
      } else if (layout != null
          && mirror.outdated() == null
          && choice.wants(mirror.name())
          && !suits(mirror, layout)) {
        mirrors.outdate(mirror.name(), "its Iceberg table or its options have changed");
      }
    }
  }

  /** Looks at all tables. {@code isBetween} says whether the reader is between two transactions. */
  void list(boolean isBetween) {
    Map<TableName, FoundTable> found = new LinkedHashMap<>();
    choice.list().forEach(table -> found.put(table.name(), table));
    for (Mirror mirror : mirrors.all()) {
      if (choice.wants(mirror.name())) {
        follow(mirror, found.remove(mirror.name()));
      } else if (isBetween) {
        mirrors.remove(mirror.name());
      }
    }
    if (isBetween) {
      for (FoundTable table : found.values()) {
        mirrors.put(Mirror.ofNew(table.name(), table.identity()));
        follow(mirrors.get(table.name()), table);
      }
    }
  }

  /** Looks at one table, and returns it if it can be mirrored. */
  Optional<FoundTable> look(TableName name) {
    FoundTable found = choice.find(name).orElse(null);
    // Only a listing of all tables can tell that a problem is solved.
    if (mirrors.get(name).problem() == null) {
      follow(mirrors.get(name), found);
    }
    return Optional.ofNullable(found).filter(any -> mirrors.get(name).problem() == null);
  }

  /** Between transactions, ends what lasts only up to a point that the reader has reached. */
  void expire() {
    for (Mirror mirror : mirrors.all()) {
      if (mirror.leavesAt() != null && output.hasReached(mirror.leavesAt())) {
        LOG.warn("{} is gone from the database. Its mirror stays as it is.", mirror.name());
        mirrors.remove(mirror.name());
      } else if (mirror.earlier() != null && output.hasReached(mirror.earlier().until())) {
        mirrors.put(mirror.withLayout(requireNonNull(mirror.layout()), null));
      }
    }
  }

  /**
   * The layout for a table as it is now. Empty if the options do not suit it, which is then its
   * problem.
   */
  Optional<TableLayout> layOut(FoundTable table, String generation) {
    Mirror mirror = mirrors.get(table.name());
    MirrorTargets.Wanted wanted = wanted(mirror, table.definition(), table.identity());
    try {
      return Optional.of(
          new TableLayout(
              table.definition(),
              wanted.numbers(),
              targets.plan(wanted, mirror.layout()),
              generation));
    } catch (BadOptionException e) {
      refused.put(table.name(), table.with(table.definition(), e.getMessage()));
      follow(mirror, table);
      return Optional.empty();
    }
  }

  /** Has a table copied again, with room for these numbers. */
  void widen(TableName name, Map<Integer, NumberSize> sizes) {
    mirrors.outdate(name, "a column with no fixed scale needs another decimal");
    Mirror mirror = mirrors.get(name);
    mirrors.put(mirror.needing(sizes));
    if (mirror.appends()) {
      look(name).ifPresent(table -> reshape(mirrors.get(name), table));
    }
  }

  private boolean suits(Mirror mirror, TableLayout layout) {
    try {
      return choice.target(mirror.name()).isPresent()
          && targets.suits(wanted(mirror, layout.definition(), mirror.identity()), layout);
    } catch (BadOptionException | RefusedException forAnEarlierDefinition) {
      return false;
    }
  }

  private MirrorTargets.Wanted wanted(Mirror mirror, Definition definition, String identity) {
    boolean isSameTable = isSameTable(mirror, identity);
    return new MirrorTargets.Wanted(
        choice.target(mirror.name()).orElseThrow(),
        definition,
        isSameTable ? mirror.numbers() : Map.of(),
        isSameTable && definition.lastNumber() > 0);
  }

  private boolean isSameTable(Mirror mirror, String identity) {
    return database
        .logId(mirror.name(), identity)
        .equals(database.logId(mirror.name(), mirror.identity()));
  }

  private void follow(Mirror mirror, @Nullable FoundTable seen) {
    TableName name = mirror.name();
    if (seen == null) {
      if (mirror.leavesAt() == null) {
        if (mirror.copy() != null) {
          mirrors.outdate(name, "it is gone");
        }
        mirrors.put(mirrors.get(name).leavingAt(database.reachableHead()));
      }
      return;
    }
    FoundTable table = withOwnProblem(mirror, seen);
    String problem = table.problem() == null ? null : table.refusal();
    if (problem != null && !problem.equals(mirror.problem())) {
      LOG.warn("{}", problem);
      mirrors.outdate(name, "it could not be mirrored for a while");
    }
    mirrors.put(mirrors.get(name).leavingAt(null).withProblem(problem));
    if (problem != null) {
      return;
    }
    if (mirror.outdated() == null && !mirror.identity().equals(table.identity())) {
      mirrors.outdate(name, "it was made anew, or has another key");
    } else if (mirror.layout() == null) {
      adopt(mirror, table);
    } else if (!mirror.layout().definition().equals(table.definition())
        && (mirror.outdated() == null
            || (mirror.appends() && mirror.identity().equals(table.identity())))) {
      migrate(mirrors.get(name), mirror.layout(), table);
    }
  }

  private FoundTable withOwnProblem(Mirror mirror, FoundTable table) {
    FoundTable unsuited = refused.get(table.name());
    if (unsuited != null && unsuited.definition().equals(table.definition())) {
      return table.with(table.definition(), unsuited.problem());
    }
    return mirror.layout() == null
        ? table
        : table.with(
            table.definition(),
            choice
                .columns()
                .exposure(
                    table.name(),
                    mirror.layout().definition(),
                    table.definition(),
                    isSameTable(mirror, table.identity()))
                .orElse(null));
  }

  /** Release 0.1.0 kept no definitions. Its mirror goes on if it has just the table's columns. */
  private void adopt(Mirror mirror, FoundTable table) {
    if (mirror.outdated() == null) {
      targets
          .adopt(wanted(mirror, table.definition(), table.identity()))
          .ifPresentOrElse(
              target ->
                  mirrors.put(
                      mirrors
                          .get(mirror.name())
                          .withLayout(
                              new TableLayout(table.definition(), Map.of(), target, ""), null)),
              () -> mirrors.outdate(mirror.name(), "its columns differ from those of its mirror"));
    }
  }

  private void migrate(Mirror mirror, TableLayout layout, FoundTable table) {
    Mirror.Earlier earlier = mirror.earlier();
    Optional<String> why = Migration.whyCopied(layout.definition(), table);
    if (why.isEmpty() && table.definition().columns().equals(layout.definition().columns())) {
      mirrors.put(mirror.withLayout(layout.withDefinition(table.definition()), earlier));
      return;
    }
    why =
        why.or(
                () ->
                    earlier == null
                        ? Optional.empty()
                        : Migration.whyColumnsAreCopied(earlier.layout().definition(), table))
            .or(
                () ->
                    mirror.copy() == null
                        ? Optional.empty()
                        : Optional.of("its columns changed during a copy"));
    why.ifPresent(reason -> mirrors.outdate(mirror.name(), reason));
    if (why.isEmpty() || mirror.appends()) {
      reshape(mirrors.get(mirror.name()), table);
    }
  }

  /** Changes the mirror's schema here, though the log may not have reached the change. */
  private void reshape(Mirror mirror, FoundTable table) {
    TableLayout before = requireNonNull(mirror.layout());
    TableLayout next = layOut(table, before.generation()).orElse(null);
    if (next != null && !mirror.appends() && !Migration.keepsFields(before, next)) {
      mirrors.outdate(mirror.name(), "a column needs another type");
    } else if (next != null) {
      Mirror.Earlier earlier = mirror.earlier();
      LogPoint head = database.reachableHead();
      mirrors.put(
          mirror.withLayout(
              next,
              earlier == null
                  ? new Mirror.Earlier(before, head, false)
                  : new Mirror.Earlier(earlier.layout(), head, earlier.isPassed())));
      output.mark(next, new CopyPart(CopyPart.Kind.SCHEMA, "", next.target().schema()));
    }
  }
}
