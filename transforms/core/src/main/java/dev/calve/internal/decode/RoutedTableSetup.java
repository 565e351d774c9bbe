package dev.calve.internal.decode;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.Causes;
import dev.calve.internal.config.Limits;
import dev.calve.internal.config.Parallel;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.config.Retry;
import dev.calve.internal.ledger.History;
import dev.calve.internal.ledger.Origin;
import dev.calve.internal.ledger.Receipt;
import dev.calve.internal.ledger.RoutedTables;
import dev.calve.internal.ledger.StreamKind;
import dev.calve.internal.ledger.TableLoss;
import dev.calve.internal.ledger.rejects.RejectsTable;
import dev.calve.internal.schema.Draft;
import dev.calve.internal.schema.RulesByTable;
import dev.calve.internal.schema.TableRules;
import dev.calve.internal.table.Destination;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.TableHandle;
import dev.calve.option.OnDataLoss;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.ForbiddenException;

/**
 * Readies tables for a pipeline that has several, and lists them in its anchor. Not thread-safe.
 */
public record RoutedTableSetup(
    Supplier<Catalog> catalog,
    Destination destination,
    RulesByTable rules,
    OnDataLoss onTableLoss,
    Duration patience) {
  /** Creates one table, or brings it in line with its rules. */
  public interface Preparation {
    PinnedTable run(TableRules rules, TableHandle handle);

    /** Also gives the table the columns that {@code input} describes. */
    static Preparation withColumns(Consumer<Draft> input) {
      return (rules, handle) ->
          planned(() -> rules.plan(handle.name(), alone(input)), input).run(rules, handle);
    }

    /** The same, for a table that has been planned. */
    static Preparation planned(Supplier<TableRules.Planned> plan, Consumer<Draft> input) {
      return (rules, handle) -> rules.prepare(handle, plan, alone(input));
    }

    /** Tables are prepared together, but their records are read with one codec. */
    private static Consumer<Draft> alone(Consumer<Draft> input) {
      return draft -> {
        synchronized (Preparation.class) {
          input.accept(draft);
        }
      };
    }
  }

  private static final String RELOAD_ADVICE =
      "Restore it, or load it again with a job of its own --pipelineId.";

  static String tooMany() {
    return String.format(
        Locale.ROOT,
        "Cannot route to more than %,d tables. Route by a field with fewer values, or share the"
            + " input among several jobs.",
        Limits.TABLES);
  }

  /** Prepares and lists these tables. Returns the reason for each that cannot be written. */
  public Map<String, String> setUp(Map<String, Preparation> tables) {
    Map<String, String> refused = new ConcurrentHashMap<>();
    Map<String, String> ready = new ConcurrentSkipListMap<>();
    RoutedTables before = retry(destination.anchor(), this::listed);
    Set<String> left = new LinkedHashSet<>(tables.keySet());
    // In rounds, since a table that is refused leaves its place to another.
    while (!left.isEmpty()) {
      Set<String> admitted = new LinkedHashSet<>(ready.keySet());
      for (String name : left) {
        if (hasRoom(before, admitted, name)) {
          admitted.add(name);
        }
      }
      admitted.retainAll(left);
      if (!left.removeAll(admitted)) {
        break;
      }
      Parallel.forEach(
          admitted,
          Parallel.IO_THREADS,
          name -> {
            Preparation preparation = requireNonNull(tables.get(name));
            try {
              ready.put(name, retry(name, () -> prepareOrRefuse(name, preparation, before)).uuid());
            } catch (BadOptionException e) {
              refused.put(name, String.valueOf(e.getMessage()));
            }
          });
    }
    left.forEach(name -> refused.put(name, tooMany()));
    // The list is retried on its own. It conflicts with each commit of the job, which must not
    // restart the slow work above.
    refused.putAll(retry(destination.anchor(), () -> list(ready)));
    return refused;
  }

  /**
   * The name comes from data, so a name that the catalog refuses must not stop the other tables.
   */
  private PinnedTable prepareOrRefuse(String name, Preparation preparation, RoutedTables before) {
    try {
      return prepare(name, preparation, before);
    } catch (ForbiddenException | BadRequestException | AlreadyExistsException e) {
      if (before.uuids().containsKey(name)) {
        throw e;
      }
      throw new BadOptionException("Cannot route to " + name + ": " + Causes.describe(e), e);
    }
  }

  private PinnedTable prepare(String name, Preparation preparation, RoutedTables before) {
    TableHandle handle = new TableHandle(catalog, name);
    PinnedTable table = handle.find().orElse(null);
    String known = before.uuids().get(name);
    if (known != null && (table == null || !known.equals(table.uuid()))) {
      // Another worker may just have accepted the loss, and listed the new table.
      if (table == null || !table.uuid().equals(listed().uuids().get(name))) {
        TableLoss.report(
            onTableLoss,
            name,
            "it was dropped, with the rows that this pipeline wrote to it",
            RELOAD_ADVICE);
      }
    } else if (known == null && table != null) {
      checkUnlisted(table);
    } else if (table != null) {
      Receipt.OfRows.checkHistory(table, Receipt.OfRows.key(destination), onTableLoss);
    }
    return preparation.run(rules.of(name), handle);
  }

  private void checkUnlisted(PinnedTable table) {
    if (RejectsTable.isOne(table)) {
      throw new BadOptionException("Cannot route to " + table.name() + ": it is a rejects table.");
    }
    // The list is read after the table, so it cannot be older than the receipt.
    if (Receipt.read(table, Receipt.OfRows.key(destination)).isPresent()
        && !listed().uuids().containsValue(table.uuid())) {
      throw new RefusedException(
          ("Cannot write to %s: it has rows of this pipeline, but %s does not hold their positions."
                  + " Give --rejectsTable the table that does, restoring it if it was dropped, or"
                  + " choose a new --pipelineId and give it only the input that is not loaded yet.")
              .formatted(table.name(), destination.anchor()));
    }
  }

  private Map<String, String> list(Map<String, String> ready) {
    PinnedTable anchor = anchor();
    RoutedTables now = RoutedTables.read(anchor, destination.pipelineId());
    if (destination instanceof Destination.Listed
        && !now.uuids().keySet().containsAll(ready.keySet())
        && hasBegun(anchor)) {
      // Another launch has taken this read for its own tables, and these would miss its first
      // records.
      throw RoutedTables.changed(destination.table());
    }
    Map<String, String> taken = new HashMap<>();
    Map<String, String> refused = new HashMap<>();
    ready.forEach(
        (name, uuid) -> {
          if (hasRoom(now, taken.keySet(), name)) {
            taken.put(name, uuid);
          } else {
            refused.put(name, tooMany());
          }
        });
    now.add(anchor, destination.pipelineId(), taken);
    return refused;
  }

  /** Whether the pipeline has positions in a source that can be read again. */
  private boolean hasBegun(PinnedTable anchor) {
    String id = destination.pipelineId();
    return !Origin.read(anchor, id).orElse(Origin.BEGINNING).equals(Origin.BEGINNING)
        || History.read(anchor, id).ledger().archived().rows() > 0
        || History.read(anchor, id).ledger().streams().keySet().stream()
            .anyMatch(stream -> StreamKind.of(stream) != StreamKind.EPOCH);
  }

  private static boolean hasRoom(RoutedTables listed, Set<String> coming, String name) {
    Set<String> known = listed.uuids().keySet();
    return known.contains(name)
        || known.size() + coming.stream().filter(each -> !known.contains(each)).count()
            < Limits.TABLES;
  }

  private RoutedTables listed() {
    return RoutedTables.read(anchor(), destination.pipelineId());
  }

  private PinnedTable anchor() {
    return RejectsTable.open(new TableHandle(catalog, destination.anchor()));
  }

  private <T> T retry(String table, Supplier<T> work) {
    return Retry.run("prepare " + table, patience, work);
  }
}
