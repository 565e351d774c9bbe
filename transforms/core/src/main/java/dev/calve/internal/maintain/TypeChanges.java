package dev.calve.internal.maintain;

import dev.calve.internal.config.RefusedException;
import dev.calve.internal.datafile.rows.UnfilledFiles;
import dev.calve.internal.schema.Retyping;
import dev.calve.internal.schema.convert.TypeText;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.Replacements;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Transaction;

/**
 * Carries one table's {@linkplain Replacements changes of type} through: it has the older files
 * copied, and then puts the new columns in place. Afterwards it fills any such file that comes
 * back, as with a rollback. Queries depend on it, so it runs with {@code --maintenance=off} too.
 * Thread-safe.
 */
public final class TypeChanges {
  /** Above that of routine work, as queries miss values until it is done. */
  private static final double URGENCY = 1.5;

  private final UnfilledFiles own = new UnfilledFiles();
  private final Map<String, UnfilledFiles> byBranch = new HashMap<>();

  /**
   * How far a table is.
   *
   * @param columns those that readers still see with their old type
   * @param filesLeft how many of its files are still to be copied
   * @param branches the others that have such files, if this one has none
   */
  public record Progress(List<Change> columns, long filesLeft, List<String> branches) {}

  public record Change(String column, String from, String to) {}

  /** {@code whole} is the same table, not seen as a branch. */
  public Progress progress(PinnedTable table, Supplier<PinnedTable> whole) {
    return progress(table, own.in(table.table()).size(), whole);
  }

  private Progress progress(PinnedTable table, long left, Supplier<PinnedTable> whole) {
    Replacements replacements = Replacements.of(table.table());
    Schema schema = replacements.schema();
    List<Change> columns = new ArrayList<>();
    replacements
        .unfinished()
        .forEach(
            (id, old) ->
                columns.add(
                    new Change(
                        schema.findColumnName(id),
                        TypeText.print(old.type()),
                        TypeText.print(schema.findType(id)))));

    return new Progress(
        columns,
        left,
        left > 0 || columns.isEmpty() ? List.of() : branchesBehind(table, whole.get()));
  }

  /** The copies to make, leaving out the {@code busy} files, or else the last step if it is due. */
  List<Task> plan(MaintenanceContext context, PinnedTable table, Set<String> busy) {
    List<FileScanTask> unfilled = own.in(table.table());
    if (unfilled.isEmpty()) {
      Progress progress = progress(table, 0, () -> context.whole(table.name()).load());
      return progress.columns.isEmpty() || !progress.branches.isEmpty()
          ? List.of()
          : List.of(new Task.FinishTypeChanges(URGENCY));
    }
    if (unfilled.stream().map(PlannedFile::of).noneMatch(PlannedFile::canBeCopied)) {
      throw new RefusedException(
          "Cannot change a column's type in %s: %s is not a Parquet file that Calve can copy. Have its writer use plain Parquet, and write those rows again."
              .formatted(table.name(), unfilled.get(0).file().location()));
    }
    return Planner.copies(
        table,
        unfilled.stream()
            .map(PlannedFile::of)
            .filter(file -> file.canBeCopied() && !busy.contains(file.location()))
            .toList(),
        context.settings().fileSize(table.table()),
        URGENCY);
  }

  /**
   * Puts the new columns in place, if no branch has a file that lacks them. A schema does not roll
   * back and all branches share it. The commit has a snapshot, or a REST catalog would let it pass
   * another that adds such a file.
   *
   * @param mark gives the snapshot its summary
   */
  boolean finish(PinnedTable table, Supplier<PinnedTable> whole, Consumer<SnapshotUpdate<?>> mark) {
    Progress progress = progress(table, whole);
    if (progress.filesLeft > 0 || !progress.branches.isEmpty()) {
      return false;
    }
    if (!progress.columns.isEmpty()) {
      Transaction transaction = table.table().newTransaction();
      Retyping.finish(transaction);
      AppendFiles nothing = transaction.newFastAppend();
      mark.accept(nothing);
      nothing.commit();
      transaction.commitTransaction();
    }
    return true;
  }

  private synchronized List<String> branchesBehind(PinnedTable table, PinnedTable whole) {
    Snapshot head = table.table().currentSnapshot();
    Map<String, SnapshotRef> refs = new TreeMap<>(whole.table().refs());
    refs.values()
        .removeIf(ref -> ref.isTag() || (head != null && ref.snapshotId() == head.snapshotId()));
    byBranch.keySet().retainAll(refs.keySet());
    refs.entrySet()
        .removeIf(
            ref ->
                byBranch
                    .computeIfAbsent(ref.getKey(), any -> new UnfilledFiles())
                    .in(whole.table(), whole.table().snapshot(ref.getValue().snapshotId()))
                    .isEmpty());
    return List.copyOf(refs.keySet());
  }

  /** What to tell a user whose change of type waits for other branches. */
  public static String remedy(List<String> branches) {
    return branches.contains(SnapshotRef.MAIN_BRANCH)
        ? "Publish the branch, which finishes it."
        : "Run calve maintain --branch=%s, or drop that branch.".formatted(branches.get(0));
  }
}
