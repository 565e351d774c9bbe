package dev.calve.internal.ledger;

import dev.calve.internal.config.Causes;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.Stores;
import java.io.Serializable;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An empty file that tells a bounded job's readers that the table has all their records. A reader
 * that ended before the others could not mend a later rollback, and Beam has no way back from the
 * sequencer to a source. A failure here only delays the end, as both sides try again.
 */
public record LoadEnd(String id) implements Serializable {
  private static final Logger LOG = LoggerFactory.getLogger(LoadEnd.class);

  public static LoadEnd ofNewJob() {
    return new LoadEnd(UUID.randomUUID().toString());
  }

  public boolean isMarked(PinnedTable anchor) {
    try {
      return Stores.exists(anchor.table(), location(anchor));
    } catch (RuntimeException e) {
      LOG.info("Cannot look for {}: {}", location(anchor), Causes.describe(e));
      return false;
    }
  }

  public void mark(PinnedTable anchor) {
    try {
      if (!isMarked(anchor)) {
        Stores.write(anchor.table(), location(anchor), new byte[0]);
      }
    } catch (RuntimeException e) {
      LOG.warn("Cannot write {}: {}", location(anchor), Causes.describe(e));
    }
  }

  public void remove(PinnedTable anchor) {
    try {
      if (isMarked(anchor)) {
        anchor.table().io().deleteFile(location(anchor));
      }
    } catch (RuntimeException e) {
      LOG.info("Cannot delete {}: {}", location(anchor), Causes.describe(e));
    }
  }

  private String location(PinnedTable anchor) {
    return anchor.metadataFileLocation("calve-loaded-" + id);
  }
}
