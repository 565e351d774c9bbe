package dev.calve.internal.maintain;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.datafile.rows.DeletedVersionFiles;
import dev.calve.internal.ledger.LedgerCopy;
import dev.calve.internal.table.Manifest;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.Stores;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadataParser.Codec;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * Finds old files in a table's folders that nothing refers to: what crashes and conflicts leave
 * behind.
 */
final class Orphans {
  /** The table property that says when orphans were last looked for, in epoch milliseconds. */
  static final String CHECKED = "calve.orphans-checked";

  private static final Duration PERIOD = Duration.ofDays(1);
  private static final int MOST_AT_ONCE = 200_000;
  static final Pattern ICEBERG_FILE =
      Pattern.compile(
          "[^._].*\\.(parquet|avro|orc|puffin|stats|changes|held|ledger|metadata\\.json(\\.gz)?)");
  private static final Pattern METADATA = Pattern.compile(".*\\.metadata\\.json(\\.gz)?");

  private Orphans() {}

  static boolean isDue(PinnedTable table, MaintenanceSettings settings, Instant now) {
    Snapshot first = SnapshotUtil.oldestAncestor(table.table());
    boolean isYoung =
        first == null
            || (first.parentId() == null
                && first.timestampMillis() > now.minus(settings.orphanAge()).toEpochMilli());
    return !isYoung && !overdue(table.table(), now).isNegative();
  }

  static Duration overdue(Table table, Instant now) {
    return Duration.between(
        Instant.ofEpochMilli(PropertyUtil.propertyAsLong(table.properties(), CHECKED, 0))
            .plus(PERIOD),
        now);
  }

  /** Why the table's folders cannot be searched, if that is plain from its metadata. */
  static Optional<String> obstacle(Table table) {
    if (!(table.io() instanceof SupportsPrefixOperations)) {
      return Optional.of("its FileIO cannot list files");
    }
    return Stream.of(
            "write.data.path",
            "write.metadata.path",
            "write.object-storage.path",
            "write.folder-storage.path",
            "write.location-provider.impl")
        .filter(table.properties()::containsKey)
        .findFirst()
        .map(key -> "it sets " + key + ", so other tables may share its folders");
  }

  /**
   * @param kept must have the table's files already
   * @param mustBeOwn leaves out files that cannot be proven to be this table's
   * @param isOwed tells, by its name, whether some table's metadata says that a staged file is yet
   *     to be added
   * @throws RefusedException if another table has files there
   */
  static List<String> find(
      PinnedTable pinned,
      Reachable kept,
      Instant now,
      Duration age,
      boolean mustBeOwn,
      Predicate<String> isOwed,
      Runnable pace) {
    Table table = pinned.table();
    String root = Stores.asFolder(table.location());

    List<String> found = new ArrayList<>();
    List<FileInfo> staged = new ArrayList<>();
    boolean sawOwn = false;
    for (String folder : List.of("metadata/", "data/")) {
      for (FileInfo file : list(table, root + folder)) {
        pace.run();
        String name = Reachable.nameOf(file.location());

        if (!(ICEBERG_FILE.matcher(name).matches() || DeletedVersionFiles.isAbandoned(pinned, name))
            || (kept.has(name) && !isMetadata(name))) {
          continue;
        }
        sawOwn |= checkOwner(pinned, file.location());
        long millis = now.toEpochMilli() - file.createdAtMillis();
        // A list is closed last, so its files can be old before it is.
        if (name.startsWith(Manifest.STAGED_PREFIX)
            && millis > age.toMillis() / 2
            && isOwed.test(name)) {
          staged.add(file);
        } else if (millis > age.toMillis()
            && found.size() < MOST_AT_ONCE
            && !kept.has(name)
            && (!mustBeOwn || isOwn(pinned, file.location()))) {
          found.add(file.location());
        }
      }
    }
    if (!sawOwn) {
      throw new RefusedException(
          "Cannot remove the orphans of %s: its metadata is not in %smetadata."
              .formatted(pinned.name(), root));
    }
    staged.stream()
        // A crash can leave one empty.
        .filter(list -> list.location().endsWith(".avro") && list.size() > 0)
        .forEach(
            list -> Manifest.locations(table, list.location(), list.size()).forEach(kept::add));
    found.removeIf(kept::has);
    // A job that has yet to notice a rollback may need the ledger of a snapshot that has expired.
    Predicate<String> isLedger = location -> location.endsWith(LedgerCopy.EXTENSION);
    if (found.stream().anyMatch(isLedger) && !ExpiryHold.on(pinned).isEmpty()) {
      found.removeIf(isLedger);
    }
    return found;
  }

  /**
   * Whether it is one of the table's metadata files. A table that was renamed or dropped leaves its
   * folder to the next one of its name.
   *
   * @throws RefusedException if it is one of another table's
   */
  static boolean checkOwner(PinnedTable table, String location) {
    Optional<String> owner =
        isMetadata(Reachable.nameOf(location))
            ? ownerOf(table.table(), location)
            : Optional.empty();
    if (owner.filter(uuid -> !uuid.equals(table.uuid())).isPresent()) {
      throw new RefusedException(
          "Cannot remove the orphans of %s: %s is another table's. Move or delete that table's files."
              .formatted(table.name(), location));
    }
    return owner.isPresent();
  }

  static boolean isMetadata(String name) {
    return METADATA.matcher(name).matches();
  }

  /** The catalog names the metadata files, so their names lack the owner's mark. */
  private static boolean isOwn(PinnedTable table, String location) {
    return isMetadata(location)
        ? OtherRegistrations.isOwn(table, location)
        : table.mark().isOn(location);
  }

  static Iterable<FileInfo> list(Table table, String prefix) {
    try {
      Iterator<FileInfo> started = Stores.list((SupportsPrefixOperations) table.io(), prefix);
      return () -> started;
    } catch (UncheckedIOException e) {
      // Hadoop's file systems have folders, and a table with no rows has none for data.
      if (e.getCause() instanceof FileNotFoundException) {
        return List.of();
      }
      throw e;
    }
  }

  /** The UUID in a metadata file. */
  private static Optional<String> ownerOf(Table table, String location) {
    try (InputStream stored = table.io().newInputFile(location).newStream();
        JsonParser json =
            new JsonFactory()
                .createParser(
                    Codec.fromFileName(location) == Codec.GZIP
                        ? new GZIPInputStream(stored)
                        : stored)) {
      json.nextToken();
      while (json.nextToken() == JsonToken.FIELD_NAME) {
        if (json.currentName().equals("table-uuid")) {
          return Optional.of(String.valueOf(json.nextTextValue()));
        }
        json.nextToken();
        json.skipChildren();
      }
      // A version 1 table need not have one, and a file that a crash left empty is nobody's.
      return json.currentToken() == null ? Optional.empty() : Optional.of("");
    } catch (JsonProcessingException | EOFException halfWritten) {
      return Optional.empty();
    } catch (IOException | RuntimeException e) {
      // Each commit deletes one, and stores differ in how they report a missing file.
      if (!Stores.exists(table, location)) {
        return Optional.empty();
      }
      throw new IllegalStateException("Cannot read " + location, e);
    }
  }
}
