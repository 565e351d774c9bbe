package dev.calve.internal.ledger.mirror;

import static java.util.Objects.requireNonNullElse;

import dev.calve.internal.config.StoredJson;
import java.util.List;

/**
 * Which tables are mirrored, at one place in the log. Version 1 has only their names and
 * identities.
 *
 * @param server the server that the log's points belong to
 * @param served the ids of the {@link Request}s that have been dealt with
 */
public record MirrorState(String server, List<Mirror> tables, List<String> served) {
  public static final MirrorState EMPTY = new MirrorState("", List.of(), List.of());

  private static final int VERSION = 2;

  public MirrorState {
    served = requireNonNullElse(served, List.of());
  }

  public static MirrorState load(SourceDocuments documents, String id) {
    return id.isEmpty() ? EMPTY : documents.read(id, VERSION, MirrorState.class);
  }

  /** Returns its id. */
  public String save(SourceDocuments documents) {
    return documents.put(StoredJson.write(VERSION, this));
  }
}
