package dev.calve.internal.replay;

import dev.calve.internal.catalog.PinnedTable;
import dev.calve.internal.catalog.TableHandle;
import dev.calve.internal.commit.CommitSettings;
import dev.calve.internal.commit.Committed;
import dev.calve.internal.commit.Debt;
import dev.calve.internal.config.StoredJson;
import dev.calve.internal.ledger.Receipt;
import dev.calve.internal.ledger.Staged;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.catalog.Catalog;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves rows out of a rejects table exactly once. One commit there both removes them and names the
 * files that their tables are owed, so whoever comes next can finish what a killed replay began.
 */
public final class ReplayDebts {
  private static final Logger LOG = LoggerFactory.getLogger(ReplayDebts.class);
  private static final String KEY = "calve.replay";
  private static final int VERSION = 1;

  private final Supplier<Catalog> catalog;
  private final TableHandle rejects;
  private final Debt.Payer payer;

  public ReplayDebts(Supplier<Catalog> catalog, String rejectsTable, CommitSettings settings) {
    this.catalog = catalog;
    this.rejects = new TableHandle(catalog, rejectsTable);
    this.payer =
        new Debt.Payer(
            Receipt.replayKey(rejectsTable),
            Committed.summary(settings),
            settings.onTableLoss(),
            "They came from an earlier replay: roll "
                + rejectsTable
                + " back to before it, to have them again.");
  }

  /** Whether a replay has removed rejects whose tables may not have them yet. */
  public static boolean isUnfinished(PinnedTable rejectsTable) {
    return debt(rejectsTable).isPresent();
  }

  public static void warnIfUndone(PinnedTable table, String rejectsTable) {
    if (Receipt.read(table, Receipt.replayKey(rejectsTable))
        .filter(last -> last.isUndoneIn(table))
        .isPresent()) {
      LOG.warn(
          "{} was rolled back past a replay. The rows that it added are in neither that table nor"
              + " {}, unless their records are read again.",
          table.name(),
          rejectsTable);
    }
  }

  /** Pays what is owed, and returns the rejects table at a moment when nothing is. */
  public PinnedTable settle() {
    PinnedTable table = rejects.load();
    Optional<Debt> debt = debt(table);
    if (debt.isEmpty()) {
      return table;
    }
    debt.get().pay(payer, name -> new TableHandle(catalog, name), made -> {});
    // From a fresh base, as a running job may have added rejects meanwhile.
    PinnedTable later = rejects.load();
    if (debt(later).equals(debt)) {
      commit(later, later.table().newAppend(), List.of());
    }
    return settle();
  }

  /** Commits the removal on exactly this base, which must owe nothing. */
  void commit(PinnedTable base, SnapshotUpdate<?> removal, List<Staged> owed) {
    payer.summary().forEach(removal::set);
    base.commit(
        removal,
        made ->
            Map.of(
                KEY,
                StoredJson.write(VERSION, new Debt(base.uuid(), made.sequenceNumber(), owed))));
  }

  /** Refuses a table that would refuse its payment, while its rejects are still in place. */
  void check(List<Staged> owed) {
    owed.stream()
        .map(Staged::table)
        .distinct()
        .forEach(name -> new TableHandle(catalog, name).find().ifPresent(payer::checkHistory));
  }

  private static Optional<Debt> debt(PinnedTable table) {
    return Optional.ofNullable(table.metadata().properties().get(KEY))
        .map(json -> StoredJson.read("the replay in " + table.name(), VERSION, Debt.class, json))
        .filter(debt -> !debt.owed().isEmpty());
  }
}
