package dev.calve.internal.ledger;

import static java.util.Objects.requireNonNullElse;

import dev.calve.internal.table.Branch;
import dev.calve.internal.table.PinnedTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Staged files that a commit to one table, the debtor, has promised to other tables. It is how one
 * atomic commit takes effect in several tables:
 *
 * <ol>
 *   <li>The debtor commits first, and names the files in a property: an anchor in its {@link
 *       Ledger}, and a rejects table that is replayed in its {@link LastReplay}.
 *   <li>Each other table gets its files in one snapshot, together with a {@link Receipt}. So any
 *       number of processes may pay any number of times, and each file is added once.
 *   <li>The debtor promises nothing more until all is paid.
 * </ol>
 *
 * @param debtor the UUID of the table that names the files
 * @param sequence grows with each promise of that table
 * @param valid a snapshot that the receiving table must still have, or else its job reads some of
 *     these records again
 */
public record OwedFiles(
    String debtor, long sequence, List<Staged> owed, Ledger.@Nullable SnapshotMark valid) {

  /**
   * The lists of all the files that a table's properties promise or hold back, on any branch,
   * whether or not they are paid by now.
   */
  public static List<String> promisedBy(PinnedTable table) {
    List<Staged> promised = new ArrayList<>();
    List<String> lists = new ArrayList<>();
    for (Map.Entry<String, String> property : table.metadata().properties().entrySet()) {
      String key = Branch.unprefixed(property.getKey());
      if (key.startsWith(Ledger.key(""))) {
        Ledger ledger = StoredLedger.read(table.name(), property.getValue());
        promised.addAll(ledger.owed());
        requireNonNullElse(ledger.held(), Held.NONE).lists(table).forEach(lists::add);
      } else if (key.equals(LastReplay.KEY)) {
        promised.addAll(LastReplay.parse(table, property.getValue()).files().owed());
      }
    }
    promised.stream().flatMap(Staged::lists).forEach(lists::add);
    return lists;
  }

  public boolean isPaidTo(PinnedTable table, String receiptKey) {
    return Receipt.read(table, receiptKey)
        .filter(last -> last.debtor().equals(debtor) && last.sequence() >= sequence)
        .isPresent();
  }
}
