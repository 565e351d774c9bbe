package dev.calve.internal.source;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import dev.calve.internal.ledger.Position;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.io.UnboundedSource;
import org.jspecify.annotations.Nullable;

/**
 * A reader's part of the runner's checkpoint. It only avoids rereading records that are emitted and
 * not yet committed: a stream that it does not name is read from the ledger.
 *
 * @param anchor the UUID of the table that the reader last saw
 * @param previous where its last chunk ended, if order between streams matters
 * @param inFlight null in marks of 0.1.0
 */
@JsonIgnoreProperties("offsetLimit") // A getter that Beam's interface brings.
public record Mark(
    long run,
    long index,
    @Nullable String anchor,
    Map<String, Position> previous,
    PositionTracker.State progress,
    @Nullable List<InFlight.Slice> inFlight,
    @Nullable StalledRun stalled)
    implements UnboundedSource.CheckpointMark {

  @Override
  public void finalizeCheckpoint() {}
}
