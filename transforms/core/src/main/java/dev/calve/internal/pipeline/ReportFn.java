package dev.calve.internal.pipeline;

import dev.calve.internal.commit.CommitFn;
import dev.calve.internal.metrics.BeamMetrics;
import java.util.List;
import org.apache.beam.sdk.transforms.DoFn;

/** Reports the committer's metrics, and passes its rounds on without them. */
final class ReportFn extends DoFn<CommitFn.Round, CommitFn.Round> {
  private static final long serialVersionUID = 1L;

  @ProcessElement
  public void process(@Element CommitFn.Round round, OutputReceiver<CommitFn.Round> out) {
    BeamMetrics.report(round.samples());
    out.output(new CommitFn.Round(round.tables(), round.changed(), round.last(), List.of()));
  }
}
