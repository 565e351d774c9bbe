package dev.calve.internal.maintain;

import static java.util.stream.Collectors.toSet;

import dev.calve.internal.maintain.Compactions.Group;
import dev.calve.internal.table.PinnedTable;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.iceberg.FileScanTask;

/** One step of maintenance on one table, as plain data. {@link MaintenanceActions} runs it. */
sealed interface Task {
  /** Completes the words "Cannot ..." and "Would ...". */
  String describe(String table);

  /** How far the table is past a target, as a multiple of it. The most urgent task runs first. */
  double urgency();

  /** What no other task may work on meanwhile: data files' locations, or a kind of work. */
  Set<String> claims();

  /** Whether it may take long enough to hold up the merging of small files. */
  default boolean isLong() {
    return false;
  }

  /** Rewrites each group as one file, and commits them together. The most urgent group is first. */
  record Compact(PinnedTable plannedOn, List<Group> groups, Set<String> claims, boolean isLong)
      implements Task {
    @Override
    public String describe(String table) {
      return String.format(
          Locale.ROOT,
          "compact %,d of the files of %s (%,.1f MB) into %,d",
          claims.size(),
          table,
          groups.stream().mapToLong(Group::bytes).sum() / (double) (1 << 20),
          groups.size());
    }

    @Override
    public double urgency() {
      return groups.get(0).urgency();
    }
  }

  /**
   * Removes the rows that have expired by {@code now}, from each file that has one which expired
   * before {@code overdue} or that can go whole.
   */
  record Trim(
      PinnedTable plannedOn,
      RowExpiry expiry,
      List<FileScanTask> files,
      long now,
      long overdue,
      double urgency)
      implements Task {
    @Override
    public String describe(String table) {
      return String.format(
          Locale.ROOT,
          "remove the rows that are past their retention from %,d of the files of %s",
          files.size(),
          table);
    }

    @Override
    public Set<String> claims() {
      return files.stream().map(task -> task.file().location()).collect(toSet());
    }

    @Override
    public boolean isLong() {
      return true;
    }
  }

  /** Puts the columns whose type has changed in place of the old ones. */
  record FinishTypeChanges(double urgency) implements Task {
    @Override
    public String describe(String table) {
      return "finish the changes of type in " + table;
    }

    @Override
    public Set<String> claims() {
      return Set.of("schema");
    }
  }

  record MergeManifests(int count) implements Task {
    @Override
    public String describe(String table) {
      return "merge " + count + " manifests of " + table;
    }

    @Override
    public double urgency() {
      return Math.max(1, count / (double) TableHealth.MOST_SMALL_MANIFESTS);
    }

    @Override
    public Set<String> claims() {
      return Set.of("manifests");
    }
  }

  record SetProperty(String key, String value) implements Task {
    @Override
    public String describe(String table) {
      return "set " + key + " on " + table;
    }

    @Override
    public double urgency() {
      return 1;
    }

    @Override
    public Set<String> claims() {
      return Set.of("properties");
    }
  }

  /**
   * Expires old snapshots. They are chosen again at the commit, so {@code count} is an estimate.
   *
   * @param endsSoon whether the process ends before {@link Expiry#GRACE} has passed
   * @param deletesFiles whether the snapshots' files are deleted at once, and not by a later task
   */
  record ExpireSnapshots(int count, double urgency, boolean endsSoon, boolean deletesFiles)
      implements Task {
    @Override
    public String describe(String table) {
      return "expire %,d snapshots of %s".formatted(count, table);
    }

    @Override
    public Set<String> claims() {
      return Set.of("snapshots");
    }
  }

  /** Deletes the files of the snapshots that this process has expired. */
  record DeleteExpiredFiles(double urgency) implements Deletion {
    @Override
    public String describe(String table) {
      return "delete the expired files of " + table;
    }
  }

  record RemoveOrphans(double urgency) implements Deletion {
    @Override
    public String describe(String table) {
      return "remove the orphans of " + table;
    }
  }

  /** Reads all manifests to find files to delete. Only one such task runs at a time. */
  sealed interface Deletion extends Task {
    @Override
    default Set<String> claims() {
      return Set.of("deletion");
    }

    @Override
    default boolean isLong() {
      return true;
    }
  }
}
