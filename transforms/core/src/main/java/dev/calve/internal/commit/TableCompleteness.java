package dev.calve.internal.commit;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.config.RefusedException;
import dev.calve.internal.ledger.Completeness;
import dev.calve.internal.ledger.History;
import dev.calve.internal.ledger.LastRead;
import dev.calve.internal.ledger.Ledger;
import dev.calve.internal.ledger.RoutedTables;
import dev.calve.internal.table.PinnedTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Works out the one {@code calve.complete-until} that a table shows for all its pipelines. */
final class TableCompleteness {
  private TableCompleteness() {}

  /**
   * The least over the pipelines that have an event time, but no less than the table has shown
   * before. That is read from the ledgers, which follow a rollback as the property does not.
   *
   * @param own this pipeline's completeness after the commit
   * @return null if it is not known
   */
  static @Nullable Long after(PinnedTable anchor, String pipelineId, @Nullable Completeness own) {
    Map<String, String> properties = anchor.metadata().properties();
    if (own == null && !properties.containsKey(Completeness.KEY)) {
      return null;
    }
    List<Completeness> all = new ArrayList<>();
    Optional.ofNullable(own).ifPresent(all::add);
    Ledger.pipelines(properties).stream()
        .filter(id -> !id.equals(pipelineId) && !RoutedTables.areGone(anchor, id))
        .forEach(id -> of(anchor, id).ifPresent(all::add));

    Long shown = null;
    for (Completeness each : all) {
      shown = LastRead.later(shown, each.table());
    }
    return all.isEmpty() || all.stream().anyMatch(each -> each.until() == null)
        ? shown
        : LastRead.later(
            shown,
            all.stream().mapToLong(each -> requireNonNull(each.until())).min().orElseThrow());
  }

  private static Optional<Completeness> of(PinnedTable anchor, String pipelineId) {
    try {
      History history = History.read(anchor, pipelineId);
      // The commits that told of its event time may be the ones that were undone.
      return Optional.ofNullable(history.ledger().completeness())
          .or(() -> history.rewound() ? Optional.of(Completeness.UNKNOWN) : Optional.empty());
    } catch (RefusedException itsOwnJobReportsIt) {
      return Optional.of(Completeness.UNKNOWN);
    }
  }
}
