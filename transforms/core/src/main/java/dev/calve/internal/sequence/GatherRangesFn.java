package dev.calve.internal.sequence;

import dev.calve.internal.config.GapException;
import dev.calve.internal.config.Retry;
import dev.calve.internal.ledger.Bundle;
import dev.calve.internal.ledger.LedgerReader;
import dev.calve.internal.ledger.Pending;
import dev.calve.internal.table.Destination;
import dev.calve.internal.table.SharedCatalog;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.values.KV;

/**
 * Hands on all bundles of a batch that has positions. Those of a step that the runner repeats have
 * other files, but the ledger's rule commits each range once.
 */
final class GatherRangesFn extends DoFn<KV<Integer, Iterable<Bundle>>, Pending> {
  private static final long serialVersionUID = 1L;

  private final Destination destination;

  GatherRangesFn(Destination destination) {
    this.destination = destination;
  }

  @ProcessElement
  public void process(@Element KV<Integer, Iterable<Bundle>> all, OutputReceiver<Pending> out) {
    Backlog backlog = Backlog.fresh();
    for (Bundle bundle : all.getValue()) {
      backlog = backlog.add(bundle);
    }
    // A rollback may have taken records that the readers passed over, and none is left to go back.
    try (SharedCatalog catalog = new SharedCatalog(destination.catalog())) {
      LedgerReader ledger = new LedgerReader(catalog::get, destination);
      if (backlog.lacksEndedRecords(
          Retry.run("read " + destination.anchor(), Retry.OUTAGE, ledger::read))) {
        throw new GapException(destination.table());
      }
    }
    out.output(backlog.pending(true));
  }
}
