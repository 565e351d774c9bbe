package dev.calve.internal.datafile.rows;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.config.Parallel;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.iceberg.BaseFileScanTask;
import org.apache.iceberg.CalveSpecs;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.ResidualEvaluator;
import org.jspecify.annotations.Nullable;

/**
 * Plans a scan of a whole table, and reads only the manifests that its last plan did not have.
 * Manifests never change, so the plan is right whoever committed meanwhile. Not thread-safe.
 */
public final class LiveFiles {
  /** It gives way to the rest of the heap, as each of a thousand tables may have one. */
  private SoftReference<@Nullable Cache> cache = new SoftReference<>(null);

  /** A manifest, with what its entries inherit from the list that names it. */
  private record Source(String path, long sequence, @Nullable Long firstRowId) {
    static Source of(ManifestFile manifest) {
      return new Source(manifest.path(), manifest.sequenceNumber(), manifest.firstRowId());
    }
  }

  /** What else decides how entries are read. The schema gives partition values their types. */
  private record Reading(String uuid, int schemaId, @Nullable Set<Integer> bounds) {}

  private record Cache(Reading reading, Map<Source, List<? extends ContentFile<?>>> entries) {}

  /** {@code bounds} are the ids of the columns whose bounds are needed, or null for all. */
  public List<FileScanTask> plan(Table table, @Nullable Set<Integer> bounds) {
    return plan(table, table.currentSnapshot(), bounds);
  }

  public List<FileScanTask> plan(
      Table table, @Nullable Snapshot current, @Nullable Set<Integer> bounds) {
    if (current == null) {
      return List.of();
    }
    List<ManifestFile> manifests =
        current.allManifests(table.io()).stream()
            .filter(manifest -> manifest.hasAddedFiles() || manifest.hasExistingFiles())
            .toList();
    Reading reading = new Reading(String.valueOf(table.uuid()), table.schema().schemaId(), bounds);
    Cache last = cache.get();
    Map<Source, List<? extends ContentFile<?>>> entries = new ConcurrentHashMap<>();
    if (last != null && last.reading.equals(reading)) {
      entries.putAll(last.entries);
      entries.keySet().retainAll(Set.copyOf(manifests.stream().map(Source::of).toList()));
    }
    cache = new SoftReference<>(new Cache(reading, entries));
    Parallel.forEach(
        manifests.stream().filter(manifest -> !entries.containsKey(Source.of(manifest))).toList(),
        Parallel.IO_THREADS,
        manifest -> entries.put(Source.of(manifest), read(table, manifest, bounds)));
    return tasks(
        table,
        manifests.stream()
            .<ContentFile<?>>flatMap(each -> requireNonNull(entries.get(Source.of(each))).stream())
            .toList());
  }

  private static List<FileScanTask> tasks(Table table, List<ContentFile<?>> files) {
    Function<DataFile, DeleteFile[]> deletes =
        CalveSpecs.deletesOf(
            table,
            files.stream()
                .filter(file -> file.content() != FileContent.DATA)
                .map(DeleteFile.class::cast)
                .toList());
    Map<Integer, Function<DataFile, FileScanTask>> bySpec = new HashMap<>();
    List<FileScanTask> tasks = new ArrayList<>();
    for (ContentFile<?> file : files) {
      if (file.content() == FileContent.DATA) {
        tasks.add(
            bySpec
                .computeIfAbsent(
                    file.specId(), id -> tasksOf(requireNonNull(table.specs().get(id)), deletes))
                .apply((DataFile) file));
      }
    }
    return tasks;
  }

  private static Function<DataFile, FileScanTask> tasksOf(
      PartitionSpec spec, Function<DataFile, DeleteFile[]> deletes) {
    String schemaJson = SchemaParser.toJson(spec.schema());
    String specJson = PartitionSpecParser.toJson(spec);
    ResidualEvaluator all = ResidualEvaluator.unpartitioned(Expressions.alwaysTrue());
    return file -> new BaseFileScanTask(file, deletes.apply(file), schemaJson, specJson, all);
  }

  private static List<? extends ContentFile<?>> read(
      Table table, ManifestFile manifest, @Nullable Set<Integer> bounds) {
    if (manifest.content() == ManifestContent.DATA) {
      return read(
          ManifestFiles.read(manifest, table.io(), table.specs()),
          file -> bounds == null ? file : file.copyWithStats(bounds));
    }
    // A position delete file's bounds may be all that names its data file.
    return read(
        ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs()),
        file ->
            file.copyWithStats(
                file.content() == FileContent.EQUALITY_DELETES
                    ? Set.copyOf(file.equalityFieldIds())
                    : Set.of(MetadataColumns.DELETE_FILE_PATH.fieldId())));
  }

  private static <F extends ContentFile<F>> List<F> read(
      ManifestReader<F> reader, UnaryOperator<F> trim) {
    List<F> files = new ArrayList<>();
    try (reader) {
      reader.forEach(file -> files.add(trim.apply(file)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return files;
  }
}
