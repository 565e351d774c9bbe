package dev.calve.internal.datafile.rows;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.calve.internal.column.Containers;
import dev.calve.internal.config.Parallel;
import dev.calve.internal.table.DataFileReader;
import dev.calve.internal.table.Replacements;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Finds the data files in which other engines would miss values of a column that {@linkplain
 * Replacements replaces another}. It remembers the footers that it had to read. Thread-safe.
 */
public final class UnfilledFiles {
  private final LiveFiles liveFiles = new LiveFiles();
  private Map<String, Boolean> byFooter = Map.of();
  private int schemaId = -1;

  /** The ids of the leaves of a replacing column, and of those that it has replaced. */
  private record Leaves(Set<Integer> now, Set<Integer> before) {}

  /** The unfilled files of the table's current snapshot. */
  public List<FileScanTask> in(Table table) {
    return in(table, table.currentSnapshot());
  }

  public synchronized List<FileScanTask> in(Table table, @Nullable Snapshot snapshot) {
    Replacements replacements = Replacements.of(table);
    List<Leaves> columns = leaves(replacements);
    if (columns.isEmpty()) {
      return List.of();
    }
    Set<Integer> ids =
        columns.stream()
            .flatMap(each -> Stream.concat(each.now.stream(), each.before.stream()))
            .collect(toSet());
    Map<String, Boolean> known = schemaId == table.schema().schemaId() ? byFooter : Map.of();
    Map<String, Boolean> read = new ConcurrentHashMap<>();
    Queue<FileScanTask> unfilled = new ConcurrentLinkedQueue<>();
    List<FileScanTask> unclear = new ArrayList<>();
    boolean isUnfinished = !replacements.unfinished().isEmpty();
    for (FileScanTask task : liveFiles.plan(table, snapshot, ids)) {
      DataFile file = task.file();
      if (file.format() != FileFormat.PARQUET) {
        // Calve cannot look into it, and must not drop an old column that it may have.
        if (isUnfinished) {
          unfilled.add(task);
        }
      } else if (columns.stream()
          .anyMatch(each -> has(file, each.before) && !has(file, each.now))) {
        unfilled.add(task);
      } else if (columns.stream()
          .anyMatch(each -> has(file, each.before) || !has(file, each.now))) {
        unclear.add(task);
      }
    }
    Consumer<FileScanTask> judge =
        task -> {
          String location = task.file().location();
          read.put(
              location,
              known.containsKey(location)
                  ? known.get(location)
                  : lacksValues(table, task.file(), replacements));
          if (read.get(location)) {
            unfilled.add(task);
          }
        };
    Map<Boolean, List<FileScanTask>> isKnown =
        unclear.stream()
            .collect(Collectors.partitioningBy(task -> known.containsKey(task.file().location())));
    requireNonNull(isKnown.get(true)).forEach(judge);
    Parallel.forEach(requireNonNull(isKnown.get(false)), Parallel.IO_THREADS, judge);
    byFooter = read;
    schemaId = table.schema().schemaId();
    return List.copyOf(unfilled);
  }

  /**
   * Those among files that Calve has written, and whose manifests therefore count each replacement.
   */
  static Predicate<DataFile> amongStaged(Table table) {
    Replacements replacements = Replacements.of(table);
    List<Leaves> columns = leaves(replacements);
    return file ->
        columns.stream().anyMatch(each -> !has(file, each.now))
            && lacksValues(table, file, replacements);
  }

  /**
   * Staged files as they can be added to the table: a copy of each that was written before a change
   * of type.
   */
  public static List<DataFile> filled(Table table, List<DataFile> staged) {
    Predicate<DataFile> isUnfilled = amongStaged(table);
    List<DataFile> files = new ArrayList<>();
    for (DataFile file : staged) {
      if (isUnfilled.test(file)) {
        FileRows rows = FileRows.staged(table, file, new Deletions());
        rows.addAll();
        Uncheck.get(() -> Copies.copy(table, List.of(rows), (origin, count) -> {}, () -> {}))
            .ifPresent(files::add);
      } else {
        files.add(file);
      }
    }
    return files;
  }

  private static boolean lacksValues(Table table, DataFile file, Replacements replacements) {
    try (DataFileReader reader =
        new DataFileReader(
            table,
            table.io().newInputFile(file),
            Map.of(),
            optional(replacements.schema()),
            null)) {
      return reader.lacksReplacements();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A required column may be only in a file's partition. */
  private static Schema optional(Schema schema) {
    return new Schema(schema.columns().stream().map(NestedField::asOptional).toList());
  }

  private static boolean has(DataFile file, Set<Integer> leaves) {
    return file.columnSizes() != null && !Collections.disjoint(file.columnSizes().keySet(), leaves);
  }

  private static List<Leaves> leaves(Replacements replacements) {
    return replacements.columns().stream()
        .map(
            column ->
                new Leaves(
                    Containers.ids(Stream.of(column)),
                    Containers.ids(
                        replacements.idsBefore(column.fieldId()).stream()
                            .flatMap(id -> Stream.ofNullable(replacements.replaced(id))))))
        .toList();
  }
}
