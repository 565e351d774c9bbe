package dev.calve.internal.maintain;

import dev.calve.internal.ledger.History;
import dev.calve.internal.ledger.LastReplay;
import dev.calve.internal.table.Branch;
import dev.calve.internal.table.PinnedTable;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A reason why none of a table's snapshots may expire: a rollback that its job has yet to notice,
 * and could not notice without the history.
 *
 * @param branch null for main
 * @param key the property that names a snapshot which the rollback undid, as its branch shows it
 * @param isOfReplay whether the rollback undid a replay's removal of rejects, not a job's commit
 */
public record ExpiryHold(@Nullable Branch branch, String key, boolean isOfReplay) {
  /** The holds on main and on every branch. The table must not be a branch's view. */
  public static List<ExpiryHold> on(PinnedTable whole) {
    return Stream.concat(
            of(null, whole),
            Branch.in(whole.metadata()).stream()
                .flatMap(branch -> of(branch, whole.readOnlyView(branch))))
        .toList();
  }

  /** The name under which the table stores the key. */
  public String property() {
    return branch == null ? key : branch.stored(key);
  }

  /** The reason and the remedy, worded to follow "as" in a message. */
  String why() {
    return "a job has yet to notice its rollback. Run that job, or remove the property "
        + property()
        + ".";
  }

  private static Stream<ExpiryHold> of(@Nullable Branch branch, PinnedTable view) {
    return Stream.concat(
        History.unnoticedRollback(view).map(key -> new ExpiryHold(branch, key, false)).stream(),
        LastReplay.undoneRemoval(view).map(key -> new ExpiryHold(branch, key, true)).stream());
  }
}
