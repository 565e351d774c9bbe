package dev.calve.internal.write;

import dev.calve.internal.batch.StructColumn;
import dev.calve.internal.catalog.ParquetBuilders;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.Causes;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.PropertyUtil;

/** Opens Parquet files for one table and schema, by the table's own write properties. */
public final class ParquetFiles {
  /** Most file systems allow 255 bytes in a name, and S3 1,024 in a whole key. */
  private static final int LONGEST_FOLDER = 200;

  private static final int LONGEST_PATH = 500;

  private final Table table;
  private final PartitionSpec spec;
  private final Map<String, String> properties;
  private final Schema schema;
  private final LocationProvider locations;
  private final MetricsConfig metrics;
  private final long memory;
  private final long rowGroupBytes;

  /** A row group is built in memory, so {@code memory} may make it smaller than the table asks. */
  ParquetFiles(Table table, Schema schema, long memory) {
    this(table, table.spec(), table.properties(), schema, memory);
  }

  private ParquetFiles(
      Table table, PartitionSpec spec, Map<String, String> properties, Schema schema, long memory) {
    this.table = table;
    this.spec = spec;
    this.properties = properties;
    this.schema = schema;
    this.memory = memory;
    this.locations = table.locationProvider();
    this.metrics = MetricsConfig.forTable(table);
    this.rowGroupBytes =
        Math.min(
            memory,
            PropertyUtil.propertyAsLong(
                table.properties(),
                TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES,
                TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES_DEFAULT));
  }

  /** For a file that cannot be closed early, so Parquet must watch its row group's size closely. */
  static ParquetFiles forCopies(Table table, PartitionSpec spec, Schema schema, long memory) {
    Map<String, String> properties = new HashMap<>(table.properties());
    properties.put(TableProperties.PARQUET_ROW_GROUP_CHECK_MIN_RECORD_COUNT, "1");
    properties.put(TableProperties.PARQUET_ROW_GROUP_CHECK_MAX_RECORD_COUNT, "16");
    return new ParquetFiles(table, spec, properties, schema, memory);
  }

  /** Refuses write properties that would fail the job at its first file. */
  public static void check(String table, Map<String, String> properties) {
    Schema schema = new Schema(NestedField.optional(1, "probe", Types.LongType.get()));
    RowRef row = new RowRef();
    row.rows = StructColumn.of(schema.columns());
    row.rows.field(0).addNull();
    row.rows.endRow();
    try (FileAppender<RowRef> probe =
        Parquet.write(new InMemoryOutputFile())
            .schema(schema)
            .setAll(properties)
            .createWriterFunc(ParquetRows::new)
            .build()) {
      PropertyUtil.propertyAsLong(properties, TableProperties.WRITE_TARGET_FILE_SIZE_BYTES, 0);
      probe.add(row);
    } catch (IOException | RuntimeException e) {
      throw new BadOptionException(
          "Cannot write Parquet with the write.* properties of "
              + table
              + ": "
              + Causes.describe(e),
          e);
    }
  }

  long memory() {
    return memory;
  }

  long rowGroupBytes() {
    return rowGroupBytes;
  }

  String newLocation(StructLike partition) {
    // Never the name of an earlier attempt, whose commit may yet land.
    String name = UUID.randomUUID() + ".parquet";

    return spec.isPartitioned() && fits(spec.partitionToPath(partition))
        ? locations.newDataLocation(spec, partition, name)
        : locations.newDataLocation(name);
  }

  DataWriter<RowRef> open(String location, StructLike partition) throws IOException {
    EncryptedOutputFile file = table.encryption().encrypt(table.io().newOutputFile(location));
    return ParquetBuilders.quickly(() -> Parquet.writeData(file))
        .schema(schema)
        .setAll(properties)
        .set(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, String.valueOf(rowGroupBytes))
        .metricsConfig(metrics)
        .withSpec(spec)
        .withPartition(partition)
        .withSortOrder(table.sortOrder())
        .createWriterFunc(type -> new ParquetRows(schema, type))
        // Saves asking the store whether the name is taken.
        .overwrite()
        .build();
  }

  // Folders are only a convenience for people: readers take partition values from the manifests.
  private static boolean fits(String path) {
    return path.length() <= LONGEST_PATH
        && Arrays.stream(path.split("/")).allMatch(part -> part.length() <= LONGEST_FOLDER);
  }
}
