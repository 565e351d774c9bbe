package dev.calve.internal.commit;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.commit.upsert.IncomingFiles;
import dev.calve.internal.config.Parallel;
import dev.calve.internal.ledger.LastReplay;
import dev.calve.internal.ledger.Ledger;
import dev.calve.internal.ledger.OwedFiles;
import dev.calve.internal.ledger.Receipt;
import dev.calve.internal.ledger.Staged;
import dev.calve.internal.ledger.TableLoss;
import dev.calve.internal.table.CommitPriority;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.TableHandle;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.jspecify.annotations.Nullable;

/** Adds {@link OwedFiles} to their tables. */
public record Payments(
    Function<String, TableHandle> tables, Updates updates, CommitSettings settings) {
  /** A table that is already loaded, and all that it is owed, already read. */
  record Prepared(PinnedTable table, List<IncomingFiles> incoming) {}

  /** Pays what a replay has left owing, and returns the rejects table when nothing is owed. */
  public PinnedTable finishReplay(TableHandle rejects) {
    PinnedTable table = rejects.load();
    Optional<LastReplay> replay = LastReplay.unfinished(table);
    if (replay.isEmpty()) {
      return table;
    }
    Map<String, String> summary = Committed.summary(settings);
    payUsersTables(
        replay.get().files(), null, Receipt.REPLAYED_PREFIX + rejects.name(), summary, made -> {});
    // From a fresh base, as a running job may have added rejects meanwhile.
    PinnedTable later = rejects.load();
    if (LastReplay.unfinished(later).equals(replay)) {
      AppendFiles nothing = later.table().newAppend();
      summary.forEach(nothing::set);
      later.commit(nothing, made -> replay.get().paid().toProperty());
    }
    return finishReplay(rejects);
  }

  /**
   * Makes one snapshot in each table that lacks its files, and reports it.
   *
   * @param judged the commit that has just promised the files, if it was this process's. The tables
   *     that it loaded serve for the first try, which loses like any other if they are out of date.
   */
  void payUsersTables(
      OwedFiles files,
      @Nullable Selection judged,
      String receiptKey,
      Map<String, String> summary,
      Consumer<Committed> made) {
    Map<TableHandle, List<Staged>> byTable = new LinkedHashMap<>();
    files.owed().stream()
        .collect(Collectors.groupingBy(Staged::table, TreeMap::new, Collectors.toList()))
        .forEach((name, lists) -> byTable.put(tables.apply(name), lists));
    Queue<Committed> paid = new ConcurrentLinkedQueue<>();
    StagedFiles.Spent spent = new StagedFiles.Spent();
    try {
      Parallel.forEach(
          byTable.keySet(),
          Parallel.IO_THREADS,
          handle -> {
            List<Staged> lists = requireNonNull(byTable.get(handle));
            AtomicReference<@Nullable Prepared> once =
                new AtomicReference<>(
                    judged == null ? null : judged.prepared(handle.name(), lists).orElse(null));
            CommitPriority.outrun(
                    handle,
                    () ->
                        payUsersTable(
                            files, receiptKey, summary, handle, lists, once.getAndSet(null), spent))
                .ifPresent(paid::add);
          });
    } finally {
      paid.forEach(made);
      spent.delete();
    }
  }

  /**
   * Reads the lists that a table lacks. Empty if another process has just paid, and removed them.
   *
   * @param onGone hears of a list whose files were deleted before anybody added them
   */
  static Optional<List<IncomingFiles>> read(
      OwedFiles files,
      List<Staged> lists,
      TableHandle handle,
      PinnedTable table,
      String receiptKey,
      Consumer<Staged> onGone) {
    Map<Staged, List<DataFile>> listed = new ConcurrentHashMap<>();
    Parallel.forEach(
        lists,
        Parallel.IO_THREADS,
        staged ->
            StagedFiles.read(table.table(), staged, StagedFiles.Check.EACH_FILE)
                .ifPresent(found -> listed.put(staged, found)));
    List<IncomingFiles> incoming = new ArrayList<>();
    for (Staged staged : lists) {
      List<DataFile> found = listed.get(staged);
      if (found != null) {
        incoming.add(new IncomingFiles(staged, found));
      } else if (files.isPaidTo(handle.load(), receiptKey)) {
        return Optional.empty();
      } else {
        onGone.accept(staged);
      }
    }
    return Optional.of(incoming);
  }

  private Optional<Committed> payUsersTable(
      OwedFiles files,
      String receiptKey,
      Map<String, String> summary,
      TableHandle handle,
      List<Staged> lists,
      @Nullable Prepared prepared,
      StagedFiles.Spent spent) {
    PinnedTable table = prepared != null ? prepared.table() : handle.find().orElse(null);
    List<Staged> own =
        lists.stream()
            .filter(staged -> table != null && staged.uuid().equals(table.uuid()))
            .toList();
    if (table == null || own.isEmpty()) {
      reportLoss(handle, TableLoss.DROPPED_IN_FLIGHT, "Restore it.");
      return Optional.empty();
    }
    if (files.isPaidTo(table, receiptKey)) {
      return Optional.empty();
    }
    if (files.valid() != null && files.valid().isUndoneIn(table)) {
      reportLoss(
          handle,
          "it was rolled back while rows of a replay were on their way there",
          "Undo that, and finish the replay first.");
      return Optional.empty();
    }
    Receipt.OfRows.checkHistory(table, receiptKey, settings.onTableLoss());
    Optional<List<IncomingFiles>> incoming =
        prepared != null
            ? Optional.of(prepared.incoming())
            : read(
                files,
                own,
                handle,
                table,
                receiptKey,
                gone ->
                    reportLoss(
                        handle,
                        "files that were on their way there have been deleted",
                        "Restore " + gone.manifest().location() + " and the files that it lists."));
    if (incoming.isEmpty()) {
      return Optional.empty();
    }
    SnapshotUpdate<?> update = updates.of(table, incoming.get());
    summary.forEach(update::set);
    Snapshot snapshot =
        table.commit(
            update,
            made ->
                Map.of(
                    receiptKey,
                    new Receipt.OfRows(
                            files.debtor(), files.sequence(), Ledger.SnapshotMark.of(made))
                        .toJson()));
    spent.add(table.table(), own);
    try {
      handle.loadAfter(table);
    } catch (RuntimeException onlyForOtherSteps) {
      // The load only saves other steps a request. They can load the table themselves.
    }
    return Optional.of(Committed.of(table.name(), snapshot));
  }

  private void reportLoss(TableHandle table, String what, String remedy) {
    TableLoss.report(settings.onTableLoss(), table.name(), what, remedy);
  }
}
