package dev.calve.internal.maintain;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.calve.internal.config.Causes;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.Stores;
import java.io.EOFException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;

/**
 * Finds the snapshots of a table's other registrations, under another name or in another catalog.
 * They share its older files, so what has expired here may be live there. Such a registration shows
 * once it has committed: by a manifest list that is not this table's, and a metadata file whose
 * newest snapshot has that list. Other engines delete the list of a commit that failed.
 */
final class OtherRegistrations {
  /** How much older than its manifest list a commit's metadata file may be dated. */
  private static final long SKEW_MILLIS = Duration.ofMinutes(10).toMillis();

  private record UnknownMetadata(String location, long writtenAt) {}

  /** Caches each metadata file's newest manifest list. Some catalogs never delete such files. */
  private final Map<UnknownMetadata, Optional<String>> newestLists = new HashMap<>();

  /**
   * Adds to {@code kept} all the files that other registrations refer to.
   *
   * @param isKnown tells the manifest lists and metadata files that this table has, or just had
   */
  synchronized void spare(
      PinnedTable pinned, Predicate<String> isKnown, Reachable kept, Runnable pace) {
    Table table = pinned.table();
    if (!(table.io() instanceof SupportsPrefixOperations)) {
      return;
    }
    String current = requireNonNull(pinned.metadata().metadataFileLocation());
    Set<String> foreignLists = new HashSet<>();
    long since = Long.MAX_VALUE;
    Set<UnknownMetadata> unknowns = new HashSet<>();
    for (FileInfo file : Orphans.list(table, current.substring(0, current.lastIndexOf('/') + 1))) {
      pace.run();
      String name = Reachable.nameOf(file.location());
      if (Orphans.isMetadata(name) && !isKnown.test(name)) {
        unknowns.add(new UnknownMetadata(file.location(), file.createdAtMillis()));
      } else if (name.startsWith("snap-") && !pinned.mark().isOn(name) && !isKnown.test(name)) {
        foreignLists.add(name);
        since = Math.min(since, file.createdAtMillis() - SKEW_MILLIS);
      }
    }
    newestLists.keySet().retainAll(unknowns);
    for (UnknownMetadata unknown : unknowns) {
      pace.run();
      if (unknown.writtenAt >= since
          && newestLists
              .computeIfAbsent(
                  unknown,
                  any -> read(table, unknown.location).flatMap(OtherRegistrations::newestList))
              .filter(foreignLists::contains)
              .isPresent()) {
        read(table, unknown.location)
            .ifPresent(
                metadata -> metadata.snapshots().forEach(each -> kept.addWhatIsLeft(table, each)));
      }
    }
  }

  /**
   * Whether a metadata file added a snapshot that Calve made under this registration. One that only
   * inherited it may be another registration's.
   */
  static boolean isOwn(PinnedTable pinned, String location) {
    TableMetadata metadata = read(pinned.table(), location).orElse(null);
    if (metadata == null || newestList(metadata).filter(pinned.mark()::isOn).isEmpty()) {
      return false;
    }
    long madeAt = newest(metadata).orElseThrow().timestampMillis();
    return metadata.previousFiles().stream()
        .allMatch(earlier -> earlier.timestampMillis() < madeAt);
  }

  private static Optional<Snapshot> newest(TableMetadata metadata) {
    return metadata.snapshots().stream().max(Comparator.comparingLong(Snapshot::sequenceNumber));
  }

  private static Optional<String> newestList(TableMetadata metadata) {
    return newest(metadata).map(Snapshot::manifestListLocation).map(Reachable::nameOf);
  }

  /** Nothing if the file is gone, or was left unfinished by a crash. */
  static Optional<TableMetadata> read(Table table, String location) {
    try {
      return Optional.of(TableMetadataParser.read(table.io(), location));
    } catch (RuntimeException e) {
      if (Causes.of(e).anyMatch(OtherRegistrations::isDamage) || !Stores.exists(table, location)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private static boolean isDamage(Throwable error) {
    return error instanceof JsonProcessingException || error instanceof EOFException;
  }
}
