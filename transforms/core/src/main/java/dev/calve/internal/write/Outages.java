package dev.calve.internal.write;

import dev.calve.internal.config.FailureKind;
import dev.calve.internal.config.Retry;
import dev.calve.internal.table.CurrentTable;
import dev.calve.internal.table.Destination;
import dev.calve.internal.table.Manifest;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.Stores;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Delays a writer's failure until the store accepts files again. The open files are lost, so the
 * job has to restart, but restarting during an outage would soon use up its allowed restarts.
 */
record Outages(Destination destination, CurrentTable anchor) {
  /** A store that has never taken a file is more likely set up wrongly than down. */
  private static final Set<Destination> WORKED = ConcurrentHashMap.newKeySet();

  void noteSuccess() {
    WORKED.add(destination);
  }

  /** Returns at once if the store works. */
  void waitOut(Exception failure) {
    if (!WORKED.contains(destination) || FailureKind.explanation(failure).isPresent()) {
      return;
    }
    try {
      Retry.run("write files of " + destination.anchor(), Retry.OUTAGE, this::probe).run();
    } catch (RuntimeException e) {
      failure.addSuppressed(e);
    }
  }

  /** Writes a small file, and returns an action that deletes it. */
  private Runnable probe() {
    PinnedTable table = anchor.recent();

    // Named so that orphan removal deletes it if it is left behind.
    String location = Manifest.newLocation(table, ".changes");
    Stores.write(table.table(), location, new byte[1]);
    return () -> table.table().io().deleteFile(location);
  }
}
