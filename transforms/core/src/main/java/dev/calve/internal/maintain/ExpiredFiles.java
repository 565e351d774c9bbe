package dev.calve.internal.maintain;

import dev.calve.internal.ledger.LedgerCopy;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.Stores;
import dev.calve.internal.table.TableHandle;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;

/**
 * Expired snapshots whose files are yet to be deleted. The files stay for a while, for queries that
 * may be reading them. If the process ends first, the files are left as orphans. Thread-safe.
 */
final class ExpiredFiles {
  private static final int BATCH = 1_000;

  /** The snapshots are kept as JSON, since a snapshot object caches its whole list of manifests. */
  private record Waiting(String uuid, List<String> json, Instant due) {
    Iterable<Snapshot> snapshots() {
      return () -> json.stream().map(SnapshotParser::fromJson).iterator();
    }
  }

  final OtherRegistrations others = new OtherRegistrations();
  private final List<Waiting> waiting = new ArrayList<>();

  /** Harmless if the expiry then fails to commit, as the table still refers to the files. */
  synchronized void add(PinnedTable table, Expiry expiry) {
    waiting.add(
        new Waiting(
            table.uuid(),
            expiry.snapshots().stream()
                .map(snapshot -> SnapshotParser.toJson(snapshot, false))
                .toList(),
            expiry.lastUsed().plus(Expiry.GRACE)));
  }

  synchronized Duration overdue(Instant now) {
    return Duration.between(
        waiting.stream().map(Waiting::due).min(Comparator.naturalOrder()).orElse(now), now);
  }

  /** Deletes the files that only the due snapshots refer to, and returns their number. */
  long deleteDue(TableHandle handle, MaintenanceSettings settings, Instant now, Runnable pace) {
    List<Waiting> due;
    synchronized (this) {
      due = waiting.stream().filter(each -> !each.due.isAfter(now)).toList();
      waiting.removeIf(each -> !each.due.isAfter(now));
    }
    // Loaded after the list was taken, so that it has all that was committed before the expiries.
    PinnedTable pinned = handle.load();
    Table table = pinned.table();
    Reachable kept = new Reachable(pace).add(pinned);
    spare(table, kept);
    if (settings.mayShareFolders()) {
      Set<String> expired = new HashSet<>();
      for (Waiting each : due) {
        for (Snapshot snapshot : each.snapshots()) {
          expired.add(Reachable.nameOf(String.valueOf(snapshot.manifestListLocation())));
        }
      }
      others.spare(pinned, name -> kept.has(name) || expired.contains(name), kept, pace);
    }
    Set<String> files = new LinkedHashSet<>();
    Consumer<String> consider =
        location -> {
          if (!kept.has(location)) {
            files.add(location);
          }
        };
    Consumer<Snapshot> considerAll =
        snapshot -> {
          LedgerCopy.files(snapshot).forEach(consider);
          Reachable.unlessGone(
              table,
              snapshot.manifestListLocation(),
              () -> {
                for (ManifestFile manifest : snapshot.allManifests(table.io())) {
                  if (!kept.has(manifest.path()) && !files.contains(manifest.path())) {
                    Reachable.unlessGone(
                        table,
                        manifest.path(),
                        () -> Reachable.forEachFile(table, manifest, consider));
                    consider.accept(manifest.path());
                    pace.run();
                  }
                }
                Optional.ofNullable(snapshot.manifestListLocation()).ifPresent(consider);
              });
        };
    for (Waiting each : due) {
      if (each.uuid.equals(pinned.uuid())) {
        kept.fetching(table, each.snapshots(), considerAll);
      }
    }
    // Files that were imported from elsewhere may be someone else's too.
    List<String> folders =
        Stream.of(
                table.location(),
                table.properties().get(TableProperties.WRITE_DATA_LOCATION),
                table.properties().get(TableProperties.WRITE_METADATA_LOCATION))
            .filter(Objects::nonNull)
            .map(Stores::asFolder)
            .toList();
    files.removeIf(location -> folders.stream().noneMatch(location::startsWith));
    return deleteUnreachable(handle, pinned.uuid(), settings, kept, files);
  }

  /** Adds to {@code kept} the files of the expired snapshots that still wait. */
  void spare(Table table, Reachable kept) {
    List<Waiting> all;
    synchronized (this) {
      all = List.copyOf(waiting);
    }
    all.forEach(
        each ->
            kept.fetching(
                table, each.snapshots(), snapshot -> kept.addWhatIsLeft(table, snapshot)));
  }

  /**
   * The one place that deletes a table's files. It loads the table once more, and spares every file
   * that the table refers to by now.
   */
  static long deleteUnreachable(
      TableHandle handle,
      String uuid,
      MaintenanceSettings settings,
      Reachable known,
      Collection<String> candidates) {
    if (candidates.isEmpty()) {
      return 0;
    }
    PinnedTable now = handle.load();
    if (!now.uuid().equals(uuid) || !settings.deletes(now.table())) {
      return 0;
    }
    known.add(now);
    List<String> files = candidates.stream().filter(location -> !known.has(location)).toList();
    FileIO io = now.table().io();
    for (int from = 0; from < files.size(); from += BATCH) {
      Stores.delete(io, files.subList(from, Math.min(files.size(), from + BATCH)));
    }
    return files.size();
  }
}
