package dev.calve.internal.table;

import dev.calve.internal.config.Parallel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;

/**
 * The small files that this process has lately written to an object store or read from one. A
 * table's files never change, so it is right whoever wrote them. Thread-safe.
 */
public final class FileCache {
  /** A larger file takes longer to carry than to ask for. */
  public static final int LARGEST = 512 << 10;

  private static final long CAPACITY = Math.min(256L << 20, Runtime.getRuntime().maxMemory() / 32);

  /** The most that is fetched ahead. More could push the first files out before they are read. */
  public static final long FETCH_BYTES = CAPACITY / 4;

  /** So that a damaged file which the user has mended is read again. */
  private static final Duration MAX_AGE = Duration.ofMinutes(10);

  /** What an entry takes beside its bytes. */
  private static final int OVERHEAD = 512;

  /** The least lately used come first. */
  private static final Map<Key, Entry> ENTRIES = new LinkedHashMap<>(16, 0.75f, true);

  private static long size;

  /** A table that is made anew may use the old one's locations, so its UUID is a part. */
  record Key(String table, String location) {}

  private record Entry(byte[] bytes, long madeAt) {}

  private FileCache() {}

  /** Fetches small files together, ahead of code that reads them one by one. */
  public static void fetchFiles(FileIO io, Collection<? extends ContentFile<?>> files) {
    Map<String, Long> lengths = new LinkedHashMap<>();
    files.forEach(file -> lengths.put(file.location(), file.fileSizeInBytes()));
    fetch(io, lengths);
  }

  /** The same for manifests. */
  public static void fetchManifests(FileIO io, Collection<ManifestFile> manifests) {
    Map<String, Long> lengths = new LinkedHashMap<>();
    manifests.forEach(manifest -> lengths.put(manifest.path(), manifest.length()));
    fetch(io, lengths);
  }

  /** The same for the manifests of the current snapshot. */
  public static void fetchManifests(Table table) {
    if (table.currentSnapshot() != null) {
      fetchManifests(table.io(), table.currentSnapshot().allManifests(table.io()));
    }
  }

  /** The same for any files that never change, by their locations and rough lengths. */
  public static void fetch(FileIO io, Map<String, Long> lengths) {
    if (!(io instanceof CachingFileIO caching)) {
      return;
    }
    List<String> missing = new ArrayList<>();
    long room = FETCH_BYTES;
    for (Map.Entry<String, Long> file : lengths.entrySet()) {
      if (file.getValue() <= LARGEST && room > 0) {
        room -= file.getValue() + OVERHEAD;
        if (get(caching.key(file.getKey())) == null) {
          missing.add(file.getKey());
        }
      }
    }
    Parallel.forEach(missing, Parallel.IO_THREADS, caching::tryFetch);
  }

  /**
   * The store's own client, which tables can share, and whose reads show that a file is still
   * there.
   */
  public static FileIO bypass(FileIO io) {
    return io instanceof CachingFileIO caching ? caching.store() : io;
  }

  static void forget(FileIO io, String location) {
    if (io instanceof CachingFileIO caching) {
      remove(caching.key(location));
    }
  }

  /** A commit that finds many small manifests merges them, and reads one after the other. */
  static void beforeMerge(Table table) {
    Snapshot current = table.currentSnapshot();
    if (current == null || !(table.io() instanceof CachingFileIO)) {
      return;
    }
    int many =
        PropertyUtil.propertyAsInt(
            table.properties(),
            TableProperties.MANIFEST_MIN_MERGE_COUNT,
            TableProperties.MANIFEST_MIN_MERGE_COUNT_DEFAULT);
    for (List<ManifestFile> ofKind :
        List.of(current.dataManifests(table.io()), current.deleteManifests(table.io()))) {
      List<ManifestFile> small = ofKind.stream().filter(each -> each.length() <= LARGEST).toList();
      // Large ones are merged in the same bin, so it can be a few commits early.
      if (small.size() >= many - 10) {
        fetchManifests(table.io(), small);
      }
    }
  }

  static synchronized byte @Nullable [] get(Key key) {
    Entry entry = ENTRIES.get(key);
    return entry == null || System.nanoTime() - entry.madeAt > MAX_AGE.toNanos()
        ? null
        : entry.bytes;
  }

  static synchronized void put(Key key, byte[] bytes) {
    remove(key);
    ENTRIES.put(key, new Entry(bytes, System.nanoTime()));
    size += bytes.length + OVERHEAD;
    while (size > CAPACITY) {
      remove(ENTRIES.keySet().iterator().next());
    }
  }

  static synchronized void remove(Key key) {
    Entry entry = ENTRIES.remove(key);
    size -= entry == null ? 0 : entry.bytes.length + OVERHEAD;
  }
}
