package dev.calve.internal.ledger;

import dev.calve.internal.config.StoredJson;
import dev.calve.internal.table.PinnedTable;
import java.util.Map;
import java.util.Optional;

/**
 * Where a pipeline began, if not at the beginning. It is resolved once and committed before
 * anything is read. It is kept apart from the ledger, so that a rollback cannot undo it: for a
 * source, {@link Position#START} means this place.
 */
public record Origin(Map<String, Position> streams) {
  public static final Origin BEGINNING = new Origin(Map.of());

  /** In a source table's position: the place before its first snapshot. */
  public static final long NO_SNAPSHOT = -1;

  /** Version 1 had only the time of {@code --startFrom} for Kinesis, and none for each shard. */
  private static final int VERSION = 2;

  /** The committed origin, or nothing if the pipeline has yet to start in this table. */
  public static Optional<Origin> read(PinnedTable table, String pipelineId) {
    String json = table.metadata().properties().get(key(pipelineId));
    if (json != null) {
      return Optional.of(parse(json));
    }
    boolean started = History.read(table, pipelineId).lastCommit() > 0;
    return started ? Optional.of(BEGINNING) : Optional.empty();
  }

  public static Origin parse(String json) {
    return StoredJson.read("the pipeline's start positions", VERSION, Origin.class, json);
  }

  public static String key(String pipelineId) {
    return "calve.origin." + pipelineId;
  }

  public String toJson() {
    return StoredJson.write(VERSION, this);
  }

  public Position of(String stream) {
    return streams.getOrDefault(stream, Position.START);
  }

  /** Whether the pipeline began after rows of a source table, which it has therefore never read. */
  public boolean skippedRows() {
    return streams.entrySet().stream()
        .anyMatch(
            began ->
                StreamKind.of(began.getKey()) == StreamKind.TABLE
                    && began.getValue().part(0) == 0
                    && Long.parseLong(began.getValue().proof()) != NO_SNAPSHOT);
  }
}
