package dev.calve.internal.maintain;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.table.PinnedTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RewriteManifests;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.DeleteFileSet;
import org.apache.iceberg.util.PropertyUtil;

/**
 * Merges small manifests of data files, and clears manifests for a {@link Purge}. Iceberg merges
 * those of delete files as it commits.
 */
final class ManifestUpdates {
  private ManifestUpdates() {}

  /** The locations of the manifests to merge: none unless there are too many small ones. */
  static Set<String> choose(Table table) {
    List<ManifestFile> small = small(table);
    return small.size() < TableHealth.MOST_SMALL_MANIFESTS
        ? Set.of()
        : Tiers.choose(small, ManifestFile::length, Long.MAX_VALUE).stream()
            .map(ManifestFile::path)
            .collect(Collectors.toSet());
  }

  static List<ManifestFile> small(Table table) {
    if (table.currentSnapshot() == null) {
      return List.of();
    }
    long target =
        PropertyUtil.propertyAsLong(
            table.properties(),
            TableProperties.MANIFEST_TARGET_SIZE_BYTES,
            TableProperties.MANIFEST_TARGET_SIZE_BYTES_DEFAULT);
    return table.currentSnapshot().dataManifests(table.io()).stream()
        .filter(manifest -> manifest.length() < target / 2)
        .toList();
  }

  /** Removes the delete files that apply to none of the {@code live} files, which are all. */
  static Optional<SnapshotUpdate<?>> withoutUnusedDeletes(Table table, List<FileScanTask> live) {
    Set<DeleteFile> unused = DeleteFileSet.create();
    table
        .currentSnapshot()
        .deleteManifests(table.io())
        .forEach(manifest -> forEachDelete(table, manifest, unused::add));
    live.forEach(task -> task.deletes().forEach(unused::remove));
    RewriteFiles update =
        table.newRewrite().validateFromSnapshot(table.currentSnapshot().snapshotId());
    unused.forEach(update::deleteFile);
    return unused.isEmpty() ? Optional.empty() : Optional.of(update);
  }

  /** Drops the entries of removed files, which still have those files' bounds and partitions. */
  static SnapshotUpdate<?> withoutRemovedFiles(PinnedTable pinned) {
    Table table = pinned.table();
    RewriteManifests update =
        table.rewriteManifests().clusterBy(file -> 0).rewriteIf(ManifestFile::hasDeletedFiles);
    // Iceberg rewrites only the manifests of data files by itself.
    for (ManifestFile manifest : table.currentSnapshot().deleteManifests(table.io())) {
      if (manifest.hasDeletedFiles()) {
        update.deleteManifest(manifest);
        if (manifest.hasAddedFiles() || manifest.hasExistingFiles()) {
          update.addManifest(copyOfDeletes(pinned, manifest));
        }
      }
    }
    return update;
  }

  private static ManifestFile copyOfDeletes(PinnedTable pinned, ManifestFile manifest) {
    Table table = pinned.table();
    ManifestWriter<DeleteFile> copy =
        ManifestFiles.writeDeleteManifest(
            pinned.metadata().formatVersion(),
            requireNonNull(table.specs().get(manifest.partitionSpecId())),
            table.io().newOutputFile(pinned.metadataFileLocation(UUID.randomUUID() + "-m0.avro")),
            null);
    try (copy) {
      forEachDelete(
          table,
          manifest,
          file ->
              copy.existing(
                  file,
                  manifest.snapshotId(),
                  file.dataSequenceNumber(),
                  file.fileSequenceNumber()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return copy.toManifestFile();
  }

  private static void forEachDelete(
      Table table, ManifestFile manifest, Consumer<DeleteFile> action) {
    try (ManifestReader<DeleteFile> files =
        ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
      files.forEach(action);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Optional<SnapshotUpdate<?>> update(Table table) {
    Set<String> chosen = choose(table);
    return chosen.isEmpty()
        ? Optional.empty()
        : Optional.of(
            table
                .rewriteManifests()
                .clusterBy(file -> 0)
                .rewriteIf(manifest -> chosen.contains(manifest.path())));
  }
}
