package dev.calve;

import dev.calve.internal.pipeline.Stages;
import java.util.Map;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PInput;
import org.apache.beam.sdk.values.POutput;
import org.apache.beam.sdk.values.PValue;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TupleTag;

/** What a write gives back. */
public final class WriteResult implements POutput {
  private static final TupleTag<Row> REJECTS = new TupleTag<>("rejects");
  private static final TupleTag<Row> COMMITS = new TupleTag<>("commits");

  private final Stages.Outputs outputs;

  WriteResult(Stages.Outputs outputs) {
    this.outputs = outputs;
  }

  /**
   * The rejected records as they are found: {@code source}, {@code position}, {@code reason},
   * {@code message}, {@code payload}, {@code time}, {@code key} and {@code target}. A record that
   * is read again appears here again; the rejects table has it once.
   */
  public PCollection<Row> rejects() {
    return outputs.rejects();
  }

  /**
   * One row for each snapshot, once it is visible: {@code table}, {@code snapshotId}, {@code time},
   * and the counts {@code rows}, {@code files} and {@code rejects}. A crash just after a commit can
   * lose its row.
   */
  public PCollection<Row> commits() {
    return outputs.commits();
  }

  @Override
  public Pipeline getPipeline() {
    return commits().getPipeline();
  }

  @Override
  public Map<TupleTag<?>, PValue> expand() {
    return Map.of(REJECTS, rejects(), COMMITS, commits());
  }

  @Override
  public void finishSpecifyingOutput(String name, PInput input, PTransform<?, ?> transform) {}
}
