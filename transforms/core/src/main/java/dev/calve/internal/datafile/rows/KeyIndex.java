package dev.calve.internal.datafile.rows;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.calve.internal.batch.RowKey;
import dev.calve.internal.column.LongColumn;
import dev.calve.internal.config.Parallel;
import dev.calve.internal.config.TemporaryFiles;
import dev.calve.internal.table.Records;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Where each key is in a table's data files. It is only a cache of files that never change, so it
 * is right whoever wrote them and whatever state was lost. It lies in the {@link IndexHome}.
 */
public final class KeyIndex {
  /** Part of each name, so that a release never reads the files of another. */
  private static final int VERSION = 1;

  /** Threads are worth starting for so many rows. */
  private static final long PARALLEL_ROWS = 1_000_000;

  /** A file that this process does not know may be a twin's, which has seen a later snapshot. */
  private static final Duration SPARED = Duration.ofMinutes(10);

  private final IndexHome home;
  private final RowKey key;
  private final String name;
  private final Map<String, FileIndex> byFile = new ConcurrentHashMap<>();
  private Instant nextSweep = Instant.MIN;

  /** Takes a live row that has one of the wanted keys. */
  public interface Matches {
    void accept(int distinctKey, FileRows file, int position, long version);
  }

  /**
   * One segment of a file. The search adds a distinct key, a position and a version for each row.
   */
  private record Search(FileRows dataFile, Path path, IndexSegment segment, LongColumn found) {}

  public KeyIndex(Table table, RowKey key) {
    this.home = IndexHome.get();
    this.key = key;
    this.name = nameOf(table, key);
  }

  public boolean isOf(Table table, RowKey other) {
    return name.equals(nameOf(table, other));
  }

  public RowKey key() {
    return key;
  }

  /**
   * Reports the live rows of the distinct keys that {@code isWanted} accepts. Indexes files as
   * needed.
   */
  public void find(
      Table table, Collection<FileRows> files, KeyLookup lookup, IntPredicate isWanted, Matches out)
      throws IOException {
    List<Integer> ids =
        Stream.concat(key.fields().stream(), Stream.ofNullable(key.versionField()))
            .distinct()
            .toList();
    Schema columns = Records.columns(table, ids);
    NestedField first = columns.findField(key.fields().get(0));
    List<FileRows> candidates = new ArrayList<>();
    List<FileRows> unindexed = new ArrayList<>();
    for (FileRows each : files) {
      if (!each.mayHaveRows()) {
        continue;
      }
      if (isIndexed(each)) {
        candidates.add(each);
      } else if (!key.unique() || lookup.mayBeIn(each.file(), first)) {
        candidates.add(each);
        unindexed.add(each);
      }
    }
    index(table, unindexed, columns);
    List<Search> searches = new ArrayList<>();
    for (FileRows dataFile : candidates) {
      FileIndex index = requireNonNull(byFile.get(dataFile.file().location()));
      index
          .segments()
          .forEach(
              segment ->
                  searches.add(new Search(dataFile, index.path(), segment, new LongColumn())));
    }
    Consumer<Search> run = search -> Uncheck.run(() -> search(search, lookup));
    if (searches.stream().mapToLong(search -> search.segment.rows()).sum() < PARALLEL_ROWS) {
      searches.forEach(run);
    } else {
      Parallel.forEach(searches, Runtime.getRuntime().availableProcessors(), run);
    }
    for (Search search : searches) {
      LongColumn found = search.found;
      for (int i = 0; i < found.size(); i += 3) {
        if (isWanted.test((int) found.get(i)) && search.dataFile.isLive((int) found.get(i + 1))) {
          out.accept((int) found.get(i), search.dataFile, (int) found.get(i + 1), found.get(i + 2));
        }
      }
    }
  }

  /** Frees the disk space of all other files. */
  public void keepOnly(Collection<FileRows> files) throws IOException {
    Set<String> live = files.stream().map(each -> each.file().location()).collect(toSet());
    for (String location : byFile.keySet().stream().filter(each -> !live.contains(each)).toList()) {
      Files.deleteIfExists(requireNonNull(byFile.remove(location)).path());
    }
    if (Instant.now().isAfter(nextSweep)) {
      nextSweep = Instant.now().plus(SPARED);
      Set<String> names = files.stream().map(this::nameOf).collect(toSet());
      long before = System.currentTimeMillis() - SPARED.toMillis();
      try (Stream<Path> stored = Files.list(folder())) {
        stored
            .map(Path::toFile)
            .filter(each -> !names.contains(each.getName()) && each.lastModified() < before)
            .forEach(FileUtils::deleteQuietly);
      }
    }
  }

  /**
   * Deletes what this user's indexes on this machine have of a table, except for its {@code live}
   * files and what was written after a time.
   */
  public static void purge(Table table, List<FileScanTask> live, long beforeMillis)
      throws IOException {
    Set<String> names = live.stream().map(task -> nameOf(task.file())).collect(toSet());
    String prefix = prefixOf(table);
    File[] none = {};
    for (File index :
        requireNonNullElse(
            IndexHome.get().folder().toFile().listFiles((folder, name) -> name.startsWith(prefix)),
            none)) {
      for (File file : requireNonNullElse(index.listFiles(), none)) {
        if (!names.contains(file.getName()) && file.lastModified() < beforeMillis) {
          Files.deleteIfExists(file.toPath());
        }
      }
    }
  }

  private boolean isIndexed(FileRows dataFile) {
    FileIndex index = byFile.get(dataFile.file().location());
    return index != null && Files.exists(index.path());
  }

  /** A group at a time, whose small files are fetched together and then read by a few threads. */
  private void index(Table table, List<FileRows> files, Schema columns) throws IOException {
    Path folder = folder();
    Queue<FileRows> lacking = new ConcurrentLinkedQueue<>();
    Parallel.forEach(
        files,
        Parallel.CPU_THREADS,
        dataFile ->
            Uncheck.get(
                    () ->
                        FileIndex.load(
                            folder.resolve(nameOf(dataFile)), key.versionField() != null))
                .ifPresentOrElse(
                    index -> byFile.put(dataFile.file().location(), index),
                    () -> lacking.add(dataFile)));
    List<FileRows> largestFirst =
        lacking.stream()
            .sorted(Comparator.comparingLong(each -> -each.file().recordCount()))
            .toList();
    for (List<FileRows> group : FileRows.inGroups(largestFirst)) {
      FileRows.fetch(table, group);
      Parallel.forEach(
          group,
          Parallel.CPU_THREADS,
          dataFile ->
              byFile.put(
                  dataFile.file().location(),
                  Uncheck.get(
                      () ->
                          FileIndex.build(
                              folder.resolve(nameOf(dataFile)), dataFile, key, columns))));
    }
  }

  private static void search(Search search, KeyLookup lookup) throws IOException {
    try (IndexFile file = new IndexFile(FileChannel.open(search.path))) {
      search.segment.find(
          lookup,
          file,
          (distinct, position, version) -> {
            search.found.add(distinct);
            search.found.add(position);
            search.found.add(version);
          });
    }
  }

  Path folder() throws IOException {
    try {
      return home.use(name);
    } catch (IOException e) {
      throw TemporaryFiles.unwritable(e);
    }
  }

  private String nameOf(Table table, RowKey of) {
    // A whole row's hash changes when a field within one of its columns is dropped.
    Set<Integer> hashed =
        of.unique()
            ? Set.of()
            : new TreeSet<>(TypeUtil.getProjectedIds(Records.columns(table, of.fields())));
    // A name mapping says which columns of a file without ids are the key.
    String mapping = table.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
    List<String> names =
        mapping == null
            ? List.of()
            : Stream.concat(of.fields().stream(), Stream.ofNullable(of.versionField()))
                .map(NameMappingParser.fromJson(mapping)::find)
                .map(String::valueOf)
                .toList();
    return prefixOf(table)
        + home.name(
            Arrays.asList(VERSION, table.uuid(), of.fields(), hashed, of.versionField(), names)
                .toString());
  }

  /** Begins the names of a table's indexes, whatever their keys. */
  private static String prefixOf(Table table) {
    return IndexHome.get().name(String.valueOf(table.uuid())) + "-";
  }

  private String nameOf(FileRows dataFile) {
    return nameOf(dataFile.file());
  }

  private static String nameOf(DataFile file) {
    return IndexHome.get()
        .name(file.recordCount() + " " + file.fileSizeInBytes() + " " + file.location());
  }
}
