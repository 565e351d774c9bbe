package dev.calve.internal.maintain;

import dev.calve.internal.datafile.WriteSettings;
import dev.calve.internal.table.Stores;
import dev.calve.internal.table.TableHandle;
import dev.calve.option.Maintenance;
import java.io.Serializable;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;

/**
 * How tables are maintained.
 *
 * @param targetFileSize null to take the table's
 * @param retention how long history is kept; null to take the table's, or else 7 days
 * @param maxSnapshots how many of the newest snapshots are all kept. Older ones are thinned out.
 * @param maxPendingAge how long a job's files may wait for their commit
 * @param quietAfter how long a partition gets no files before all its small files are merged
 * @param cores the most CPU that work in the background takes in one process
 * @param summary entries for each snapshot
 * @param rowRetention null if all rows are kept
 */
public record MaintenanceSettings(
    Maintenance mode,
    @Nullable Long targetFileSize,
    @Nullable Duration retention,
    int maxSnapshots,
    Duration maxPendingAge,
    Duration quietAfter,
    double cores,
    Map<String, String> summary,
    @Nullable Retention rowRetention)
    implements Serializable {
  public static final int DEFAULT_SNAPSHOTS = 500;
  public static final double DEFAULT_CORES = 0.5;
  private static final Duration DEFAULT_RETENTION = Duration.ofDays(7);
  private static final Duration LEAST_QUIET = Duration.ofMinutes(5);

  /** Iceberg's default, which other engines' writers count on to finish their commits. */
  private static final Duration LEAST_ORPHAN_AGE = Duration.ofDays(3);

  /** For a command that has no options for maintenance. */
  public static final MaintenanceSettings OFF =
      new MaintenanceSettings(
          Maintenance.OFF,
          null,
          null,
          DEFAULT_SNAPSHOTS,
          LEAST_ORPHAN_AGE,
          LEAST_QUIET,
          DEFAULT_CORES,
          Map.of());

  /** For tables that keep all their rows. */
  public MaintenanceSettings(
      Maintenance mode,
      @Nullable Long targetFileSize,
      @Nullable Duration retention,
      int maxSnapshots,
      Duration maxPendingAge,
      Duration quietAfter,
      double cores,
      Map<String, String> summary) {
    this(
        mode,
        targetFileSize,
        retention,
        maxSnapshots,
        maxPendingAge,
        quietAfter,
        cores,
        summary,
        null);
  }

  public static Duration quietAfter(Duration commitInterval) {
    return Collections.max(List.of(LEAST_QUIET, commitInterval.multipliedBy(5)));
  }

  /**
   * Whether the table lets snapshots go. Nessie turns gc.enabled off because its branches share
   * files, but each has metadata of its own, which would grow for ever.
   */
  public static boolean allowsExpiry(Table table) {
    return allowsDeletion(table) || table.properties().containsKey("nessie.commit.id");
  }

  /** Whether snapshots may be expired. */
  boolean expires(Table table) {
    return (mode == Maintenance.FULL
            || (mode == Maintenance.AUTO && table.properties().containsKey(TableHandle.CREATED)))
        && allowsExpiry(table);
  }

  /** Whether files may be deleted too. */
  boolean deletes(Table table) {
    return expires(table) && allowsDeletion(table) && !Stores.isS3Tables(table);
  }

  /** The reason, worded to follow "as" in a message. */
  String whyNothingIsDeleted(Table table) {
    if (!allowsDeletion(table)) {
      return "it has gc.enabled=false.";
    }
    return expires(table)
        ? "S3 Tables removes them itself."
        : "Calve did not create it. --maintenance=full does that too.";
  }

  /** Whether other tables may have files in a table's folders. {@code full} says they do not. */
  boolean mayShareFolders() {
    return mode != Maintenance.FULL;
  }

  private static boolean allowsDeletion(Table table) {
    return PropertyUtil.propertyAsBoolean(table.properties(), TableProperties.GC_ENABLED, true);
  }

  long fileSize(Table table) {
    return WriteSettings.fileSize(targetFileSize, table);
  }

  Duration retention(Table table) {
    return retention != null
        ? retention
        : Duration.ofMillis(
            PropertyUtil.propertyAsLong(
                table.properties(),
                TableProperties.MAX_SNAPSHOT_AGE_MS,
                DEFAULT_RETENTION.toMillis()));
  }

  Duration orphanAge() {
    return Collections.max(List.of(LEAST_ORPHAN_AGE, maxPendingAge.multipliedBy(2)));
  }
}
