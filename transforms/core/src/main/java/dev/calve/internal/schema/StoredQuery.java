package dev.calve.internal.schema;

import dev.calve.internal.config.StoredJson;
import dev.calve.internal.table.Destination;
import dev.calve.internal.table.PinnedTable;
import java.util.Optional;

/**
 * The types that a pipeline's query has read its input as. They are kept in the anchor, so that a
 * restart does not infer others from other records.
 *
 * @param columns an Iceberg schema in JSON
 * @param deletes whether the source was expected to delete rows
 */
public record StoredQuery(String columns, boolean deletes) {
  private static final int VERSION = 1;

  /** A listed table keeps its types whichever read it is in. */
  public static String key(Destination to, String target) {
    return "calve.query."
        + (to instanceof Destination.Listed list ? list.listId() + "/" + target : to.pipelineId());
  }

  public static Optional<StoredQuery> read(PinnedTable anchor, Destination to, String target) {
    return Optional.ofNullable(anchor.metadata().properties().get(key(to, target)))
        .map(
            json ->
                StoredJson.read(
                    "the input types in " + anchor.name(), VERSION, StoredQuery.class, json));
  }

  public String toJson() {
    return StoredJson.write(VERSION, this);
  }
}
