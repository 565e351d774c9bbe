package dev.calve.internal.table;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.GenericManifestFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;

/** A list of data files that are written but not yet committed, kept as an Iceberg manifest. */
public record Manifest(String location, long length, int specId, int files, long rows) {
  /** Begins the name of each file that only waits for a commit. */
  public static final String STAGED_PREFIX = "calve-staged-";

  private static final org.apache.avro.Schema POINTER =
      AvroSchemaUtil.convert(
          new Schema(
              ManifestFile.PATH,
              ManifestFile.LENGTH,
              ManifestFile.SPEC_ID,
              ManifestFile.SNAPSHOT_ID),
          "manifest_file");

  /** Opens a new list of files that belong to the table's current partition spec. */
  public static ManifestWriter<DataFile> writer(PinnedTable table) {
    return ManifestFiles.write(
        2, table.table().spec(), table.table().io().newOutputFile(newLocation(table, ".avro")), 0L);
  }

  /** A place for a file that only waits for a commit. */
  public static String newLocation(PinnedTable table, String suffix) {
    return table.metadataFileLocation(STAGED_PREFIX + UUID.randomUUID() + suffix);
  }

  /** Closes the list. */
  public static Manifest finish(ManifestWriter<DataFile> writer) throws IOException {
    writer.close();
    ManifestFile file = writer.toManifestFile();
    return new Manifest(
        file.path(),
        file.length(),
        file.partitionSpecId(),
        file.addedFilesCount(),
        file.addedRowsCount());
  }

  /** The files, or nothing if the list itself is gone. */
  public Optional<List<DataFile>> read(Table table) {
    return read(table, FileCache.bypass(table.io()));
  }

  /** The same, but a list that this process wrote is taken to be still there. */
  public Optional<List<DataFile>> readTrusting(Table table) {
    Optional<List<DataFile>> files = read(table, table.io());
    // Only once: after a first try to commit its files, it may have been deleted.
    FileCache.forget(table.io(), location);
    return files;
  }

  private Optional<List<DataFile>> read(Table table, FileIO io) {
    List<DataFile> listed = new ArrayList<>();
    try (ManifestReader<DataFile> reader =
        ManifestFiles.read(pointer(location, length, specId), io, table.specs())) {
      reader.forEach(listed::add);
      return Optional.of(listed);
    } catch (IOException | RuntimeException e) {
      return Stores.gone(table, location, e);
    }
  }

  /** The data files' locations in a staged list, given only that list's own location and length. */
  public static List<String> locations(Table table, String location, long length) {
    List<String> listed = new ArrayList<>();
    try (CloseableIterable<String> paths =
        ManifestFiles.readPaths(
            pointer(location, length, 0), table.io(), Map.of(0, PartitionSpec.unpartitioned()))) {
      paths.forEach(listed::add);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return listed;
  }

  private static ManifestFile pointer(String location, long length, int specId) {
    GenericManifestFile pointer = new GenericManifestFile(POINTER);
    pointer.put(0, location);
    pointer.put(1, length);
    pointer.put(2, specId);
    pointer.put(3, 0L);
    return pointer;
  }
}
