package dev.calve.internal.ledger.mirror;

import static java.util.stream.Collectors.toSet;

import dev.calve.internal.config.StoredJson;
import dev.calve.internal.table.CommitPriority;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.TableHandle;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.util.PropertyUtil;

/**
 * Asks a mirror's job to read from its database again. It is one of the {@link SourceDocuments},
 * and a property of the anchor names it until the job has served it. Tables go by their Iceberg
 * names.
 *
 * @param madeAt in epoch milliseconds, which also tells equal requests apart
 * @param tables those to copy again
 * @param rows the keys of the rows to read again, by table
 */
public record Request(long madeAt, List<String> tables, Map<String, List<List<String>>> rows) {
  private static final int VERSION = 1;

  /** Followed by the request's document id. The property's value is the pipeline's id. */
  private static final String PREFIX = "calve.request.";

  public static List<String> pending(PinnedTable anchor, String pipelineId) {
    return PropertyUtil.propertiesWithPrefix(anchor.metadata().properties(), PREFIX)
        .entrySet()
        .stream()
        .filter(property -> property.getValue().equals(pipelineId))
        .map(Map.Entry::getKey)
        .sorted()
        .toList();
  }

  public static Request load(SourceDocuments documents, String id) {
    return documents.read(id, VERSION, Request.class);
  }

  public static void forget(PinnedTable anchor, Collection<String> ids) {
    anchor.commit(
        next -> next.removeProperties(ids.stream().map(id -> PREFIX + id).collect(toSet())));
  }

  public void file(SourceDocuments documents, TableHandle anchor, String pipelineId) {
    String key = PREFIX + documents.put(StoredJson.write(VERSION, this));
    CommitPriority.insist(
        "leave a request in " + anchor.name(),
        anchor,
        table -> {
          table.commit(next -> next.setProperties(Map.of(key, pipelineId)));
          return key;
        });
  }
}
