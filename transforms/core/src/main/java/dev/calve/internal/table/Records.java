package dev.calve.internal.table;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericDeleteFilter;
import org.apache.iceberg.data.IdentityPartitionConverters;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.expressions.Evaluator;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.formats.ReadBuilder;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.util.PartitionUtil;
import org.jspecify.annotations.Nullable;

/** Rows as objects, for Calve's own small tables and for commands that show or count rows. */
public final class Records {
  private Records() {}

  /** A table's live rows. Each has these columns, and may have others. */
  public static CloseableIterable<Record> scan(Table table, Schema columns) {
    return scan(table, columns, Expressions.alwaysTrue());
  }

  /** The live rows that match a filter on text or numbers. */
  public static CloseableIterable<Record> scan(Table table, Schema columns, Expression filter) {
    CloseableIterable<FileScanTask> tasks = table.newScan().filter(filter).planFiles();
    Evaluator matches = new Evaluator(columns.asStruct(), filter);
    CloseableIterable<Record> rows =
        CloseableIterable.concat(
            CloseableIterable.transform(
                tasks,
                task -> CloseableIterable.filter(read(table, task, columns), matches::eval)));
    return CloseableIterable.combine(
        rows,
        () -> {
          try (tasks) {
            rows.close();
          }
        });
  }

  /** The live rows of one data file. */
  public static CloseableIterable<Record> read(Table table, FileScanTask task) {
    return read(table, task, table.schema());
  }

  private static CloseableIterable<Record> read(Table table, FileScanTask task, Schema columns) {
    // Equality deletes may be by a column that has been dropped since.
    List<Integer> ids =
        task.deletes().stream()
            .filter(file -> file.content() == FileContent.EQUALITY_DELETES)
            .flatMap(file -> file.equalityFieldIds().stream())
            .distinct()
            .toList();
    GenericDeleteFilter deletes =
        new GenericDeleteFilter(table.io(), task, columns(table, ids), columns);
    return deletes.filter(readAll(table, task, deletes.requiredSchema()));
  }

  /** The rows of a file that any engine wrote, deleted or not. */
  public static CloseableIterable<Record> readAll(Table table, FileScanTask task, Schema schema) {
    return read(
        table,
        task.file(),
        schema,
        task.file().format() == FileFormat.PARQUET
            ? PartitionUtil.constantsMap(task)
            : PartitionUtil.constantsMap(task, IdentityPartitionConverters::convertConstant));
  }

  /** The columns with these ids, also if they have been dropped since. */
  public static Schema columns(Table table, List<Integer> ids) {
    List<Schema> newestFirst =
        new ArrayList<>(new TreeMap<>(table.schemas()).descendingMap().values());
    newestFirst.add(0, table.schema());
    Schema columns = new Schema();
    for (Schema schema : newestFirst) {
      Schema found = columns;
      Set<Integer> missing =
          ids.stream().filter(id -> found.findField(id) == null).collect(Collectors.toSet());
      columns =
          missing.isEmpty() ? columns : TypeUtil.join(columns, TypeUtil.select(schema, missing));
    }
    return columns;
  }

  /** The rows of a file that Calve wrote, deleted or not. */
  public static CloseableIterable<Record> read(Table table, DataFile file, Schema schema) {
    return read(table, file, schema, Map.of());
  }

  private static CloseableIterable<Record> read(
      Table table, DataFile file, Schema schema, Map<Integer, ?> constants) {
    InputFile stored = table.io().newInputFile(file);
    if (file.format() == FileFormat.PARQUET) {
      return new ParquetRecords(
          () -> new DataFileReader(table, stored, constants, schema, null), schema.asStruct());
    }
    String mapping = table.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
    NameMapping names = mapping == null ? null : NameMappingParser.fromJson(mapping);
    ReadBuilder<Record, Object> reader =
        FormatModelRegistry.readBuilder(file.format(), Record.class, stored);
    return (names == null ? reader : reader.withNameMapping(names))
        .project(schema)
        .idToConstant(constants)
        .build();
  }

  /** The update that takes these rows out by copying their files, if the table has any of them. */
  public static Optional<OverwriteFiles> remove(Table table, Predicate<Record> unwanted) {
    OverwriteFiles overwrite = table.newOverwrite();
    boolean changed = false;
    try (CloseableIterable<FileScanTask> tasks = table.newScan().planFiles()) {
      for (FileScanTask task : tasks) {
        if (holds(table, task, unwanted)) {
          changed = true;
          overwrite.deleteFile(task.file());
          if (holds(table, task, unwanted.negate())) {
            try (CloseableIterable<Record> kept =
                CloseableIterable.filter(read(table, task), unwanted.negate())) {
              overwrite.addFile(write(table, task.spec(), task.partition(), kept));
            }
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return changed ? Optional.of(overwrite) : Optional.empty();
  }

  private static boolean holds(Table table, FileScanTask task, Predicate<Record> wanted)
      throws IOException {
    try (CloseableIterable<Record> rows = CloseableIterable.filter(read(table, task), wanted)) {
      return rows.iterator().hasNext();
    }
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

    OutputFile file =
        table
            .io()
            .newOutputFile(
                table.locationProvider().newDataLocation(UUID.randomUUID() + ".parquet"));
    return ParquetBuilders.quickly(() -> Parquet.writeData(file))
        .forTable(table)
        .withSpec(spec)
        .withPartition(spec.isPartitioned() ? partition : null)
        .createWriterFunc(GenericParquetWriter::create)
        .build();
  }
}
