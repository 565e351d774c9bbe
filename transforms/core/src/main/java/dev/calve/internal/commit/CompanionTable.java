package dev.calve.internal.commit;

import dev.calve.internal.config.RefusedException;
import dev.calve.internal.ledger.Archive;
import dev.calve.internal.ledger.LedgerView;
import dev.calve.internal.ledger.OwedFiles;
import dev.calve.internal.ledger.Receipt;
import dev.calve.internal.ledger.Staged;
import dev.calve.internal.ledger.TableLoss;
import dev.calve.internal.ledger.rejects.RejectsTable;
import dev.calve.internal.table.Destination;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.Records;
import dev.calve.internal.table.TableHandle;
import dev.calve.option.OnDataLoss;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;

/**
 * A table of Calve's own that follows the anchor: the rejects table or the archive. It gets the
 * files that the anchor owes it, and loses the rows of commits that the anchor has lost.
 */
record CompanionTable(TableHandle handle, PinnedTable pinned, Destination destination) {
  /**
   * Brings this table level with the anchor, in at most one commit.
   *
   * @param view the anchor, as it was both before and after this table was loaded
   */
  void follow(LedgerView view) {
    Table table = pinned.table();
    String key = Receipt.OfCompanion.key(destination);
    Receipt.OfCompanion last = (Receipt.OfCompanion) Receipt.read(pinned, key).orElse(null);
    Receipt.Applied now = Receipt.Applied.of(view);
    boolean isSameAnchor = last != null && last.debtor().equals(now.anchor());
    List<Staged> owed = owed(view);

    // The anchor has got back commits that this table saw undone.
    if (last != null
        && isSameAnchor
        && last.sequence() < now.commit()
        && now.commit() <= last.applied().lastCommit()) {
      if (last.removed()) {
        throw new RefusedException(
            ("Cannot go on writing to %s: its rollback was undone, but the rows that went with"
                    + " those commits have already been removed from %s. Roll it back again, and"
                    + " their records are read again.")
                .formatted(view.anchor().name(), pinned.name()));
      }
      // A list that is gone was paid before the rollback.
      owed = owed.stream().filter(staged -> staged.manifest().read(table).isPresent()).toList();
    }

    // An anchor that is not rewound may still have started afresh: as a new table, or with no
    // ledger.
    boolean mayHoldUndoneRows =
        last == null
            ? owed.isEmpty()
            : view.history().rewound()
                ? !last.applied().equals(now)
                : !isSameAnchor || last.sequence() > now.commit();
    OwedFiles files = new OwedFiles(now.anchor(), now.commit(), owed, null);
    if (mayHoldUndoneRows) {
      Optional<OverwriteFiles> removal = Records.remove(table, row -> isUndone(row, view));
      boolean removedBefore =
          last != null
              && last.removed()
              && isSameAnchor
              && last.applied().lastCommit() == now.lastCommit();
      Receipt receipt = new Receipt.OfCompanion(now, removal.isPresent() || removedBefore);
      // Even with no rows to remove, the snapshot stops an older payment that is still on its way.
      pinned.commit(
          removal.isPresent() ? removal.get() : table.newAppend(),
          made -> Map.of(key, receipt.toJson()));
    } else if (!owed.isEmpty() && !files.isPaidTo(pinned, key)) {
      pay(files, key, now, view.anchor().name());
    }
  }

  private void pay(OwedFiles files, String key, Receipt.Applied now, String anchor) {
    Consumer<Staged> refuse =
        gone -> {
          throw new StagedFiles.GoneException(
              ("Cannot add the files that the last commit to %s owes to %s: they have been"
                      + " deleted. Roll %1$s back by that commit, and its records are read"
                      + " again.")
                  .formatted(anchor, pinned.name()));
        };
    Payments.read(files, files.owed(), handle, pinned, key, refuse)
        .ifPresent(
            incoming -> {
              AppendFiles append = pinned.table().newAppend();
              incoming.forEach(each -> each.files().forEach(append::appendFile));
              pinned.commit(
                  append, made -> Map.of(key, new Receipt.OfCompanion(now, false).toJson()));
              new StagedFiles.Spent().add(pinned.table(), files.owed()).delete();
            });
  }

  private List<Staged> owed(LedgerView view) {
    List<Staged> owed = new ArrayList<>(view.ledger().owed());
    owed.removeIf(staged -> !staged.table().equals(pinned.name()));
    if (owed.removeIf(staged -> !staged.uuid().equals(pinned.uuid()))) {
      TableLoss.report(OnDataLoss.SKIP, pinned.name(), TableLoss.DROPPED_IN_FLIGHT, "Restore it.");
    }
    return owed;
  }

  private boolean isUndone(Record row, LedgerView view) {
    return pinned.name().equals(destination.archiveTable())
        ? Archive.isUndone(row, destination, view.ledger())
        : RejectsTable.isUndone(row, destination, view);
  }
}
