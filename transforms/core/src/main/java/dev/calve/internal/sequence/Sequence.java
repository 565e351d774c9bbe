package dev.calve.internal.sequence;

import dev.calve.internal.config.StoredJsonCoder;
import dev.calve.internal.ledger.Bundle;
import dev.calve.internal.ledger.Pending;
import dev.calve.internal.table.Destination;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;

/** Brings all bundles to one place, and emits what is pending once per commit interval. */
public final class Sequence extends PTransform<PCollection<Bundle>, PCollection<Pending>> {
  private static final long serialVersionUID = 1L;

  private final Destination destination;
  private final SequenceSettings settings;
  private final boolean bundlesEndAtCheckpoints;

  public Sequence(
      Destination destination, SequenceSettings settings, boolean bundlesEndAtCheckpoints) {
    this.destination = destination;
    this.settings = settings;
    this.bundlesEndAtCheckpoints = bundlesEndAtCheckpoints;
  }

  @Override
  public PCollection<Pending> expand(PCollection<Bundle> bundles) {
    PCollection<KV<Integer, Bundle>> keyed = bundles.apply("OneKey", WithKeys.of(0));
    PCollection<Pending> pending;
    if (bundles.isBounded() == PCollection.IsBounded.BOUNDED) {
      // Only a source with positions has a load end.
      pending =
          keyed
              .apply("Group", GroupByKey.create())
              .apply(
                  "Gather",
                  ParDo.of(
                      settings.loadEnd() == null
                          ? new GatherFn()
                          : new GatherRangesFn(destination)));
    } else {
      SequenceFn sequencer =
          bundlesEndAtCheckpoints
              ? new SequenceAtBundleEnd(destination, settings)
              : new SequenceOnTimer(destination, settings);
      pending = keyed.apply("Backlog", ParDo.of(sequencer));
    }
    return pending.setCoder(new StoredJsonCoder<>(Pending.class));
  }
}
