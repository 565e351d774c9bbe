package dev.calve.internal.maintain;

import dev.calve.internal.ledger.Held;
import dev.calve.internal.ledger.History;
import dev.calve.internal.ledger.Ledger;
import dev.calve.internal.ledger.LedgerCopy;
import dev.calve.internal.ledger.Receipt;
import dev.calve.internal.table.Branch;
import dev.calve.internal.table.Manifest;
import dev.calve.internal.table.PinnedTable;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.iceberg.io.FileInfo;

/**
 * Judges the files of a table that no commit is known to have had. A job may be about to commit
 * one, so it is deleted only if it may hold an erased row and no job can still count on it.
 */
final class UncommittedFiles {
  /** A committer looks for each file that is older than 10 minutes. The rest is for clocks. */
  private static final Duration REREAD_AFTER = Duration.ofMinutes(15);

  /** What a Parquet file begins with. */
  private static final int MAGIC_BYTES = 4;

  private final MaintenanceContext context;
  private final PinnedTable table;
  private final Predicate<String> mayMatch;
  private final Duration ownAge;
  private final Duration otherAge;

  /** Fixed, so that no data file comes of age after its list was judged. */
  private final long now;

  UncommittedFiles(
      MaintenanceContext context,
      PinnedTable whole,
      Predicate<String> mayMatch,
      boolean writersStopped) {
    this.context = context;
    this.table = whole;
    this.mayMatch = mayMatch;
    // The store's clock may be ahead.
    this.now = writersStopped ? Long.MAX_VALUE / 2 : context.clock().millis();
    this.otherAge = context.settings().orphanAge();
    this.ownAge = isReadAgain(whole) ? REREAD_AFTER : otherAge;
  }

  static boolean isStaged(FileInfo file) {
    return Reachable.nameOf(file.location()).startsWith(Manifest.STAGED_PREFIX);
  }

  boolean mayHoldRows(FileInfo file) {
    String location = file.location();
    if (file.size() <= MAGIC_BYTES
        || location.endsWith(Held.EXTENSION)
        || location.endsWith(LedgerCopy.EXTENSION)) {
      return false;
    } else if (isStaged(file) && location.endsWith(".avro")) {
      // A list has the bounds of its files.
      ManifestEntries listed = ManifestEntries.in(table.table(), location);
      return !listed.isWhole() || listed.locations().stream().anyMatch(mayMatch);
    }
    return !location.endsWith(".parquet") || mayMatch.test(location);
  }

  /** Whether it may go, unless it has been promised to the table. */
  boolean isAbandoned(FileInfo file) {
    return isOwn(file) && abandonedAt(file) < now;
  }

  /** Why a file stays, and the way out. It ends a sentence. */
  String whyItStays(FileInfo file) {
    if (!isOwn(file)) {
      return "it is not proven to be this table's. If no other table uses its folders, give"
          + " --maintenance=full.";
    }
    return abandonedAt(file) < now
        ? "a job has yet to add it to the table. Let that job commit, and run this again."
        : "a job may yet commit it. Run this again after %s, or stop the table's writers and give --writersStopped."
            .formatted(Instant.ofEpochMilli(abandonedAt(file)).truncatedTo(ChronoUnit.SECONDS));
  }

  private boolean isOwn(FileInfo file) {
    return table.mark().isOn(file.location()) || !context.settings().mayShareFolders();
  }

  private long abandonedAt(FileInfo file) {
    return file.createdAtMillis()
        + (table.mark().isOn(file.location()) ? ownAge : otherAge).toMillis();
  }

  /**
   * Whether a job that misses a staged file reads its records again. It cannot if its input has no
   * positions, or if it has committed the positions to another table already.
   */
  private static boolean isReadAgain(PinnedTable table) {
    Map<String, String> properties = table.metadata().properties();
    List<String> pipelines = Ledger.pipelines(properties);
    return !pipelines.isEmpty()
        && Branch.in(table.metadata()).isEmpty()
        && properties.keySet().stream()
            .noneMatch(
                key ->
                    key.startsWith(Receipt.PAID_PREFIX) || key.startsWith(Receipt.APPLIED_PREFIX))
        && pipelines.stream()
            .allMatch(id -> History.read(table, id).ledger().epochsUsedAt().isEmpty());
  }
}
