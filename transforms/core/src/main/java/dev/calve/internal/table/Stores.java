package dev.calve.internal.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.calve.internal.config.Parallel;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.BulkDeletionFailureException;
import org.apache.iceberg.io.CloseableIterator;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsBulkOperations;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.apache.iceberg.io.SupportsStorageCredentials;

/** Reads, writes, lists and deletes files in the same way through each of Iceberg's FileIOs. */
public final class Stores {
  /**
   * For each bucket, until when it gets no batch of deletes, as one failed and single ones worked.
   */
  private static final Map<String, Instant> WITHOUT_BATCHES = new ConcurrentHashMap<>();

  private static final Pattern AZURE = Pattern.compile("(?s)((?:abfs|wasb)s?://[^/]+/).*");

  /** Amazon reserves this ending for the buckets that hold the tables of its S3 Tables service. */
  private static final Pattern S3_TABLES = Pattern.compile("(?s)s3[an]?://[^/]+--table-s3(/.*)?");

  private Stores() {}

  /** Whether the table is in S3 Tables, which lets nobody else list or delete its files. */
  public static boolean isS3Tables(Table table) {
    return isS3Tables(table.location());
  }

  static boolean isS3Tables(String location) {
    return S3_TABLES.matcher(location).matches();
  }

  /** A catalog's properties, with defaults that suit a job which has many files open. */
  static Map<String, String> withDefaults(Map<String, String> properties) {
    Map<String, String> all = new HashMap<>(properties);
    // Google's client takes 16 MB of heap for each open file, however small.
    all.putIfAbsent("gcs.channel.write.chunk-size-bytes", String.valueOf(2 << 20));
    // Amazon's has 50 connections, for which the writers, the committer and maintenance would
    // queue.
    all.putIfAbsent("http-client.apache.max-connections", "256");
    return all;
  }

  public static boolean exists(Table table, String location) {
    try {
      return table.io().newInputFile(location).exists();
    } catch (NotFoundException missing) {
      return false;
    }
  }

  /** The text of a small file, or nothing if it is gone. */
  public static Optional<String> readText(Table table, String location) {
    return readBytes(table, location).map(bytes -> new String(bytes, UTF_8));
  }

  public static Optional<byte[]> readBytes(Table table, String location) {
    try (InputStream in = table.io().newInputFile(location).newStream()) {
      return Optional.of(in.readAllBytes());
    } catch (IOException | RuntimeException e) {
      return gone(table, location, e);
    }
  }

  /** Stores differ in how they report a missing file, and an outage must not pass for one. */
  static <T> Optional<T> gone(Table table, String location, Exception failure) {
    if (exists(table, location)) {
      throw new IllegalStateException("Cannot read " + location, failure);
    }
    return Optional.empty();
  }

  /** Writes a small file, over any that is there. */
  public static void write(Table table, String location, byte[] bytes) {
    try (OutputStream out = table.io().newOutputFile(location).createOrOverwrite()) {
      out.write(bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The location with one slash at its end. */
  public static String asFolder(String location) {
    return location.replaceFirst("/*$", "/");
  }

  /** The files under a prefix. Their locations are whole, which those of ADLSFileIO are not. */
  public static Iterator<FileInfo> list(SupportsPrefixOperations io, String prefix) {
    Iterator<FileInfo> files = io.listPrefix(prefix).iterator();
    if (!AZURE.matcher(prefix).matches()) {
      return files;
    }
    String container = AZURE.matcher(prefix).replaceFirst("$1");
    return CloseableIterator.transform(
        CloseableIterator.withClose(files),
        file ->
            AZURE.matcher(file.location()).matches()
                ? file
                : new FileInfo(container + file.location(), file.size(), file.createdAtMillis()));
  }

  /** The heap that the store's client takes for each file that is being written, roughly. */
  public static long uploadBytes(String location) {
    // Amazon's stages a file on disk, and Google's and Azure's in memory.
    return location.startsWith("gs:") || AZURE.matcher(location).matches() ? 4 << 20 : 256 << 10;
  }

  public static void delete(FileIO io, List<String> locations) {
    String bucket = locations.isEmpty() ? "" : locations.get(0).replaceFirst("(?s)(?<!/|:)/.*", "");
    boolean batchFailed = false;
    // S3FileIO sends a batch without the credentials that were vended for the table's folder.
    boolean isVended =
        bucket.startsWith("s3")
            && FileCache.bypass(io) instanceof SupportsStorageCredentials vended
            && !vended.credentials().isEmpty();
    // GCSFileIO ignores the failures within a batch.
    if (io instanceof SupportsBulkOperations bulk
        && !locations.isEmpty()
        && !isVended
        && !bucket.startsWith("gs:")
        && Instant.now().isAfter(WITHOUT_BATCHES.getOrDefault(bucket, Instant.MIN))) {
      try {
        bulk.deleteFiles(locations);
        // ADLSFileIO only logs a failure, such as for a token that may not delete.
        if (AZURE.matcher(locations.get(0)).matches()
            && io.newInputFile(locations.get(0)).exists()) {
          throw new IllegalStateException(
              "Cannot delete " + locations.get(0) + ". Check that the credentials allow it.");
        }
        return;
      } catch (BulkDeletionFailureException oneByOne) {
        // Not every store has batches. If the fault is another, only a single delete says what.
        batchFailed = true;
      }
    }
    Parallel.forEach(locations, Parallel.IO_THREADS, io::deleteFile);
    if (batchFailed) {
      // The client logs a warning for each file of a failed batch.
      WITHOUT_BATCHES.put(bucket, Instant.now().plus(Duration.ofHours(1)));
    }
  }
}
