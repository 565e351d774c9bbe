package dev.calve.internal.datafile;

import dev.calve.internal.column.Containers;
import dev.calve.internal.column.StructColumn;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.Causes;
import dev.calve.internal.datafile.pages.ParquetFile;
import dev.calve.internal.datafile.pages.ParquetSettings;
import dev.calve.internal.schema.convert.OldColumns;
import dev.calve.internal.table.DataFileReader;
import dev.calve.internal.table.Replacements;
import dev.calve.internal.table.Stores;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;

/** Opens Parquet files for one table and schema, by the table's own write properties. */
public final class ParquetFiles {
  /** The properties that Iceberg gives a new table. A table without them is written with gzip. */
  private static final Map<String, String> OF_NEW_TABLES =
      Map.of(
          TableProperties.PARQUET_COMPRESSION,
          TableProperties.PARQUET_COMPRESSION_DEFAULT_SINCE_1_4_0);

  /** Most file systems allow 255 bytes in a name, and S3 1,024 in a whole key. */
  private static final int LONGEST_FOLDER = 200;

  private static final int LONGEST_PATH = 500;

  /** Roughly what the encoder of a column takes, however few its rows. */
  private static final long LEAST_COLUMN_BYTES = 16 << 10;

  private final Table table;
  private final PartitionSpec spec;
  private final OldColumns old;
  private final Schema schema;

  /**
   * These columns are always counted, so that a commit sees from a manifest that a file has them.
   */
  private final Set<Integer> replacing;

  private final LocationProvider locations;
  private final MetricsConfig metrics;
  private final ParquetSettings settings;
  private final int columns;

  /** {@code memory} is the most that a row group may take. */
  ParquetFiles(Table table, PartitionSpec spec, Schema rows, long memory) {
    this.table = table;
    this.spec = spec;
    this.old = new OldColumns(table, rows);
    this.schema = old.schema();
    this.replacing = Containers.ids(Replacements.of(table).columns().stream());
    this.locations = table.locationProvider();
    this.metrics = MetricsConfig.forTable(table);
    this.settings = ParquetSettings.of(table.properties(), memory);
    this.columns = TypeUtil.getProjectedIds(schema).size();
  }

  /**
   * Refuses write properties that would fail the job at its first file.
   *
   * @param existing null if the table is yet to be created
   * @param wanted what the job will set on it
   */
  public static void check(String table, @Nullable Table existing, Map<String, String> wanted) {
    Map<String, String> properties =
        new HashMap<>(existing == null ? OF_NEW_TABLES : existing.properties());
    properties.putAll(wanted);
    Schema schema = new Schema(NestedField.optional(1, "probe", Types.LongType.get()));
    StructColumn row = StructColumn.of(schema.columns());
    row.field(0).addNull();
    row.endRow();
    try (ParquetFile probe =
        new ParquetFile(
            new InMemoryOutputFile(),
            schema,
            ParquetSettings.of(properties, Long.MAX_VALUE),
            Map.of())) {
      PropertyUtil.propertyAsLong(properties, TableProperties.WRITE_TARGET_FILE_SIZE_BYTES, 0);
      probe.add(row, 0, 1);
    } catch (IOException | RuntimeException e) {
      throw new BadOptionException(
          "Cannot write Parquet with the write.* properties of "
              + table
              + ": "
              + Causes.describe(e),
          e);
    }
  }

  String newLocation(StructLike partition) {
    // Never the name of an earlier attempt, whose commit may yet land.
    String name = UUID.randomUUID() + ".parquet";
    return spec.isPartitioned() && fits(spec.partitionToPath(partition))
        ? locations.newDataLocation(spec, partition, name)
        : locations.newDataLocation(name);
  }

  /** The schema of the files, and of the rows that they take. */
  Schema schema() {
    return schema;
  }

  /** The rows as the files take them. */
  StructColumn stored(StructColumn rows) {
    return old.addTo(rows);
  }

  ParquetFile open(String location) {
    return new ParquetFile(
        table.io().newOutputFile(location),
        schema,
        settings,
        old.isEmpty() ? Map.of() : Map.of(DataFileReader.FILLED, "true"));
  }

  /** The heap that a file takes until it is closed, beside the {@code bytes} of its rows. */
  long heapToFinish(long bytes) {
    return bytes + Stores.uploadBytes(table.location()) + columns * LEAST_COLUMN_BYTES;
  }

  /** The most that the indexes of a file's dictionaries take. */
  long dictionaryBytes(int rows) {
    return columns * Math.min(ParquetFile.COLUMN_BYTES, 64L * rows);
  }

  DataFile finish(ParquetFile file, String location, StructLike partition) throws IOException {
    file.close();
    return file.describe(DataFiles.builder(spec), metrics, replacing)
        .withPath(location)
        .withPartition(partition)
        .withSortOrder(table.sortOrder())
        .build();
  }

  // Folders are only a convenience for people: readers take partition values from the manifests.
  private static boolean fits(String path) {
    return path.length() <= LONGEST_PATH
        && Arrays.stream(path.split("/")).allMatch(part -> part.length() <= LONGEST_FOLDER);
  }
}
