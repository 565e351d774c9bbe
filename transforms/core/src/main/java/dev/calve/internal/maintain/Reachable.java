package dev.calve.internal.maintain;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.calve.internal.ledger.LedgerCopy;
import dev.calve.internal.table.FileCache;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.Stores;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.commons.codec.digest.MurmurHash3;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.NotFoundException;
import org.jspecify.annotations.Nullable;

/**
 * The files that must not be deleted. It knows them by a hash of their names alone, since one
 * file's location has many spellings. So it can only err by sparing a file.
 */
final class Reachable {
  private static final int SNAPSHOTS_AT_ONCE = 32;
  private static final long USUAL_LIST_BYTES = 16 << 10;

  private final Set<Long> names = new HashSet<>();
  private final Set<String> read = new HashSet<>();
  private final Runnable pace;

  Reachable(Runnable pace) {
    this.pace = pace;
  }

  /** Adds all that the table refers to, in any snapshot. It fails if any of it cannot be read. */
  Reachable add(PinnedTable pinned) {
    Table table = pinned.table();
    TableMetadata metadata = pinned.metadata();
    add(requireNonNull(metadata.metadataFileLocation()));
    metadata.previousFiles().forEach(entry -> add(entry.file()));
    metadata.statisticsFiles().forEach(file -> add(file.path()));
    metadata.partitionStatisticsFiles().forEach(file -> add(file.path()));
    fetching(table, metadata.snapshots(), snapshot -> add(table, snapshot));
    return this;
  }

  /** Runs an action that reads each snapshot's manifests, and fetches those ahead in parallel. */
  void fetching(Table table, Iterable<Snapshot> snapshots, Consumer<Snapshot> action) {
    List<Snapshot> group = new ArrayList<>();
    for (Iterator<Snapshot> each = snapshots.iterator(); each.hasNext(); ) {
      group.add(each.next());
      if (group.size() == SNAPSHOTS_AT_ONCE || !each.hasNext()) {
        fetch(table, group);
        group.forEach(action);
        group.clear();
      }
    }
  }

  private void fetch(Table table, List<Snapshot> group) {
    List<Snapshot> unread =
        group.stream()
            .filter(each -> each.manifestListLocation() != null)
            .filter(each -> !read.contains(each.manifestListLocation()))
            .toList();
    Map<String, Long> lists = new HashMap<>();
    unread.forEach(each -> lists.put(each.manifestListLocation(), USUAL_LIST_BYTES));
    FileCache.fetch(table.io(), lists);
    List<ManifestFile> manifests = new ArrayList<>();
    for (Snapshot each : unread) {
      unlessGone(
          table,
          each.manifestListLocation(),
          () -> manifests.addAll(each.allManifests(table.io())));
    }
    manifests.removeIf(manifest -> read.contains(manifest.path()));
    FileCache.fetchManifests(table.io(), manifests);
  }

  /** Adds the files of an expired or foreign snapshot, whose manifests may be gone already. */
  void addWhatIsLeft(Table table, Snapshot snapshot) {
    unlessGone(table, snapshot.manifestListLocation(), () -> add(table, snapshot));
  }

  private void add(Table table, Snapshot snapshot) {
    LedgerCopy.files(snapshot).forEach(this::add);
    String list = snapshot.manifestListLocation();
    if (list != null && read.contains(list)) {
      return;
    }
    for (ManifestFile manifest : snapshot.allManifests(table.io())) {
      if (!read.contains(manifest.path())) {
        forEachFile(table, manifest, this::add);
        add(manifest.path());
        read.add(manifest.path());
        pace.run();
      }
    }
    if (list != null) {
      add(list);
      read.add(list);
    }
  }

  void add(String location) {
    names.add(hash(location));
  }

  boolean has(String location) {
    return names.contains(hash(location));
  }

  /** The locations of the data files or delete files that are live in a manifest. */
  static void forEachFile(Table table, ManifestFile manifest, Consumer<String> action) {
    try (ManifestReader<? extends ContentFile<?>> files =
        manifest.content() == ManifestContent.DATA
            ? ManifestFiles.read(manifest, table.io(), table.specs())
            : ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
      files
          .select(List.of(DataFile.FILE_PATH.name()))
          .forEach(file -> action.accept(file.location()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static String nameOf(String location) {
    return location.substring(location.lastIndexOf('/') + 1);
  }

  /** Listings and manifests may differ in what they escape, so all but plain ASCII is left out. */
  private static long hash(String location) {
    String plain = nameOf(location).replaceAll("%(25)*\\p{XDigit}{2}|[^\\w.-]", "");
    return MurmurHash3.hash128x64(plain.getBytes(UTF_8))[0];
  }

  /** Ignores a missing file: another tool may have cleaned up after an expired snapshot. */
  static void unlessGone(Table table, @Nullable String location, Runnable read) {
    try {
      read.run();
    } catch (NotFoundException gone) {
      // A file that is gone leads to no others.
    } catch (RuntimeException e) {
      // GCS and Azure report a missing file in ways of their own.
      if (location == null || Stores.exists(table, location)) {
        throw e;
      }
    }
  }
}
