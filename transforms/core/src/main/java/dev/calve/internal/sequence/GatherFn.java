package dev.calve.internal.sequence;

import dev.calve.internal.ledger.Basis;
import dev.calve.internal.ledger.Bundle;
import dev.calve.internal.ledger.LastRead;
import dev.calve.internal.ledger.Pending;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.ledger.Range;
import dev.calve.internal.ledger.ReadersProgress;
import dev.calve.internal.ledger.Staged;
import dev.calve.internal.ledger.StreamKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.values.KV;

/**
 * Makes one bundle of all of a bounded input that has no positions. Its epoch is fixed in the job
 * graph, so it commits once however much of the job the runner repeats.
 */
final class GatherFn extends DoFn<KV<Integer, Iterable<Bundle>>, Pending> {
  private static final long serialVersionUID = 1L;

  private final String epoch = Backlog.newEpoch();

  @ProcessElement
  public void process(@Element KV<Integer, Iterable<Bundle>> all, OutputReceiver<Pending> out) {
    Set<String> anchors = new HashSet<>();
    List<Staged> staged = new ArrayList<>();
    Map<String, Long> rejects = new HashMap<>();
    Map<String, LastRead> latest = new HashMap<>();
    long writtenAt = Long.MAX_VALUE;
    long bytes = 0;
    long records = 0;
    String firstReject = null;
    // In its batch mode, Flink lets a group be read only once.
    List<Bundle> bundles = new ArrayList<>();
    all.getValue().forEach(bundles::add);
    for (Bundle bundle : bundles) {
      anchors.add(bundle.anchor());
      staged.addAll(bundle.staged());
      bundle.rejects().forEach((reason, count) -> rejects.merge(reason, count, Long::sum));
      writtenAt = Math.min(writtenAt, bundle.writtenAt());
      bundle.latest().forEach((stream, read) -> latest.merge(stream, read, LastRead::merge));
      bytes += bundle.inputBytes();
      records += bundle.records();
      firstReject = firstReject != null ? firstReject : bundle.firstReject();
    }
    Map<String, Range> range = Map.of(epoch, new Range(Position.START, StreamKind.WHOLE_INPUT));
    // If the table was re-created meanwhile, the joined UUIDs match no table, and the commit
    // refuses.
    String anchor = String.join(",", anchors);
    Bundle whole =
        new Bundle(
            epoch,
            anchor,
            writtenAt,
            range,
            staged,
            bytes,
            records,
            rejects,
            firstReject,
            latest,
            null,
            Basis.of(List.of(), Basis.lookupsOf(bundles)));
    out.output(new Pending(List.of(whole), ReadersProgress.NONE, true));
  }
}
