package dev.calve.internal.command.replay;

import dev.calve.internal.config.Retry;
import dev.calve.internal.ledger.Ledger;
import dev.calve.internal.ledger.LedgerReader;
import dev.calve.internal.ledger.LedgerView;
import dev.calve.internal.ledger.rejects.RejectsTable;
import dev.calve.internal.table.Destination;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.TableHandle;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.jspecify.annotations.Nullable;

/** Tells which rows of a rejects table a replay is for. */
final class ReplayFilter {
  private final Supplier<Catalog> catalog;
  private final Destination destination;
  private final PinnedTable rejects;
  private final String column;
  private final String value;
  private final Map<String, LedgerView> ledgers = new HashMap<>();

  ReplayFilter(Supplier<Catalog> catalog, Destination destination, PinnedTable rejects) {
    this.catalog = catalog;
    this.destination = destination;
    this.rejects = rejects;
    // A routed reject's target is whichever table its record named.
    boolean isRouted = destination instanceof Destination.Routed;
    this.column = isRouted ? "pipeline" : "target";
    this.value = isRouted ? destination.pipelineId() : destination.table();
  }

  /** Rules out whole files. */
  Expression expression() {
    return Expressions.equal(column, value);
  }

  /** A reject whose commit was rolled back is left alone, as its job reads the record again. */
  boolean includes(Record row) {
    if (!value.equals(row.getField(column))) {
      return false;
    }
    String pipeline = String.valueOf(row.getField("pipeline"));
    if (destination instanceof Destination.Listed list) {
      return list.readOf(pipeline).isPresent();
    }
    boolean wasRouted = rejects.metadata().properties().containsKey(Ledger.key(pipeline));
    return wasRouted
        || !RejectsTable.isUndone(row, of(pipeline), ledgers.computeIfAbsent(pipeline, this::read));
  }

  /** Whether the table has been rolled back or re-created since its rows were judged. */
  boolean isOutdated() {
    return ledgers.entrySet().stream()
        .anyMatch(
            before -> {
              LedgerView now = read(before.getKey());
              return !now.anchor().uuid().equals(before.getValue().anchor().uuid())
                  || (now.history().rewound()
                      && now.ledger().commit() != before.getValue().ledger().commit());
            });
  }

  /** The table's snapshot, if rolling it back would make its job read records again. */
  Ledger.@Nullable SnapshotMark head() {
    Snapshot current =
        destination instanceof Destination.Many
            ? null
            : new TableHandle(catalog, destination.table()).load().metadata().currentSnapshot();
    return current == null ? null : Ledger.SnapshotMark.of(current);
  }

  private LedgerView read(String pipeline) {
    return Retry.run(
        "read " + destination.anchor(),
        Retry.OUTAGE,
        new LedgerReader(catalog, of(pipeline))::read);
  }

  private Destination of(String pipeline) {
    return Destination.of(
        destination.catalog(), destination.table(), destination.rejectsTable(), pipeline);
  }
}
