package dev.calve.internal.catalog;

import java.io.IOException;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericDeleteFilter;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.parquet.Parquet;
import org.jspecify.annotations.Nullable;

/** Row-by-row access to Calve's own small tables. Users' rows never pass through here. */
public final class Records {
  private Records() {}

  /** The live rows of one data file. */
  public static CloseableIterable<Record> read(Table table, FileScanTask task) {
    GenericDeleteFilter deletes =
        new GenericDeleteFilter(table.io(), task, table.schema(), table.schema());
    return deletes.filter(read(table, task.file(), deletes.requiredSchema()));
  }

  /** The rows of a data file, deleted or not. */
  public static CloseableIterable<Record> read(Table table, DataFile file, Schema schema) {
    return Parquet.read(table.io().newInputFile(file))
        .project(schema)
        .createReaderFunc(type -> GenericParquetReaders.buildReader(schema, type))
        .build();
  }

  public static DataFile write(
      Table table, PartitionSpec spec, @Nullable StructLike partition, Iterable<Record> rows)
      throws IOException {
    DataWriter<Record> writer = open(table, spec, partition);
    try (writer) {
      writer.write(rows);
    }
    return writer.toDataFile();
  }

  public static DataWriter<Record> open(
      Table table, PartitionSpec spec, @Nullable StructLike partition) throws IOException {
    String location = table.locationProvider().newDataLocation(UUID.randomUUID() + ".parquet");
    return Parquet.writeData(table.io().newOutputFile(location))
        .forTable(table)
        .withSpec(spec)
        .withPartition(spec.isPartitioned() ? partition : null)
        .createWriterFunc(GenericParquetWriter::create)
        .build();
  }
}
