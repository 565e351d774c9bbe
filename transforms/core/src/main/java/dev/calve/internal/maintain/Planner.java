package dev.calve.internal.maintain;

import dev.calve.internal.maintain.Compactions.Activity;
import dev.calve.internal.maintain.Compactions.Group;
import dev.calve.internal.schema.WriteSupport;
import dev.calve.internal.table.PinnedTable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.PartitionMap;

/** Finds the {@link Task}s that a table needs, from its metadata alone. It changes no table. */
record Planner(MaintenanceContext context, Occasion occasion) {
  /** Groups share a commit up to this size. */
  private static final long BATCH_BYTES = 16L << 20;

  private static final int BATCH_FILES = 2_000;
  private static final int QUIET_COMMITS = 300;
  private static final Duration COLD_AFTER = Duration.ofDays(1);

  /** Iceberg keeps 100 by default, and loses track of older ones. */
  private static final int MOST_METADATA_FILES = 50;

  /** When the planning is done. */
  enum Occasion {
    /** In a running job. */
    RUNNING,

    /** At the end of a job's input, so no partition gets more. */
    ENDING,

    /** By {@code calve maintain}. */
    ASKED
  }

  /**
   * The compactions of the partitions whose hash is {@code own}, most urgent first, leaving out the
   * {@code busy} files. It also records the table's health, which comes from the same scan.
   */
  List<Task> compactions(PinnedTable pinned, IntPredicate own, Set<String> busy) {
    Table table = pinned.table();
    long target = context.settings().fileSize(table);
    FileInventory inventory =
        FileInventory.of(table, table.newScan().planWith(context.budget().reader), target, own);
    context.totals().recordHealth(pinned.name(), inventory.health());
    NavigableMap<Long, Long> times = new TreeMap<>();
    for (Snapshot snapshot : table.snapshots()) {
      times.merge(snapshot.sequenceNumber(), snapshot.timestampMillis(), Math::max);
    }
    List<Group> groups = new ArrayList<>();
    for (FileInventory.Partition partition : inventory.partitions()) {
      Activity activity =
          activity(partition.newestSequence, pinned.metadata().lastSequenceNumber(), times);
      groups.addAll(Compactions.plan(partition, target, activity, mostSmallFiles(), busy));
    }
    groups.sort(Comparator.comparingDouble(Group::urgency).reversed());
    if (!groups.isEmpty()) {
      WriteSupport.checkTypes(pinned.name(), table.schema().columns());
    }
    Predicate<Group> isLong =
        group -> occasion != Occasion.RUNNING || group.bytes() > Compactions.QUICK_BYTES;
    List<Task> tasks =
        new ArrayList<>(longCompactions(pinned, groups.stream().filter(isLong).toList()));
    batches(groups.stream().filter(isLong.negate()).toList(), 2 * Compactions.QUICK_BYTES)
        .forEach(batch -> tasks.add(compaction(pinned, batch, false)));
    tasks.sort(Comparator.comparingDouble(Task::urgency).reversed());
    return tasks;
  }

  /** Copies all these files, whatever their sizes. */
  static List<Task> copies(
      PinnedTable table, List<PlannedFile> files, long target, double urgency) {
    PartitionMap<List<PlannedFile>> partitions = PartitionMap.create(table.table().specs());
    for (PlannedFile file : files) {
      partitions
          .computeIfAbsent(file.task().file().specId(), file.task().partition(), ArrayList::new)
          .add(file);
    }
    return longCompactions(
        table,
        partitions.values().stream()
            .flatMap(each -> Compactions.copyAll(each, target, urgency).stream())
            .toList());
  }

  private static List<Task> longCompactions(PinnedTable table, List<Group> groups) {
    return batches(groups, BATCH_BYTES).stream()
        .map(batch -> compaction(table, batch, true))
        .toList();
  }

  /**
   * How many small files start a merge. A process's first compaction runs cold code and takes
   * seconds, so it starts early.
   */
  int mostSmallFiles() {
    return TableHealth.MOST_SMALL_FILES
        / (context.totals().of(MaintenanceTotals.Count.FILES_COMPACTED) == 0 ? 2 : 1);
  }

  /**
   * The work on the table as a whole, in the order in which it is best done.
   *
   * @param deletionOverdue how long the files of expired snapshots have been due for deletion
   */
  List<Task> cleanup(PinnedTable pinned, Duration deletionOverdue) {
    Table table = pinned.table();
    MaintenanceSettings settings = context.settings();
    Instant now = context.clock().instant();
    boolean endsSoon = occasion != Occasion.RUNNING;
    List<Task> tasks = new ArrayList<>();
    int manifests = ManifestUpdates.choose(table).size();
    if (manifests > 0) {
      tasks.add(new Task.MergeManifests(manifests));
    }
    if (!settings.expires(table)) {
      return tasks;
    }
    boolean deletes = settings.deletes(table);
    String flag = TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED;
    if (deletes
        && !table.properties().containsKey(flag)
        && pinned.metadata().previousFiles().size() >= MOST_METADATA_FILES) {
      tasks.add(new Task.SetProperty(flag, "true"));
    }
    PinnedTable whole = context.branch().isPresent() ? context.whole(pinned.name()).load() : pinned;
    Expiry expiry = Expiry.ifAny(context, whole, endsSoon).orElse(null);
    // A running job plans the expiry in spite of a hold. The task then fails, and so the growing
    // history is reported.
    if (expiry != null
        && (endsSoon ? ExpiryHold.on(whole).isEmpty() : expiry.isDue(table, settings, now))) {
      int count = expiry.snapshots().size();
      double urgency = 1 + count / (double) settings.maxSnapshots();
      tasks.add(new Task.ExpireSnapshots(count, urgency, endsSoon, endsSoon && deletes));
    }
    // Deleting expired files reads all manifests, so it waits until it has a good deal to do.
    long quarters = deletionOverdue.dividedBy(Expiry.GRACE.dividedBy(4));
    if (!endsSoon && quarters > 0) {
      tasks.add(new Task.DeleteExpiredFiles(doublingUrgency(quarters)));
    }
    if (deletes
        && Orphans.obstacle(table).isEmpty()
        && (occasion == Occasion.ASKED || Orphans.isDue(pinned, settings, now))) {
      tasks.add(new Task.RemoveOrphans(doublingUrgency(Orphans.overdue(table, now).toHours())));
    }
    return tasks;
  }

  /** Doubles with each period, so that compactions cannot put a task off for ever. */
  private static double doublingUrgency(long periodsOverdue) {
    return Math.scalb(0.5, (int) Math.min(periodsOverdue, 60));
  }

  private static List<List<Group>> batches(List<Group> groups, long mostBytes) {
    List<List<Group>> batches = new ArrayList<>();
    long bytes = 0;
    int fileCount = 0;
    for (Group group : groups) {
      bytes += group.bytes();
      fileCount += group.files().size();
      if (batches.isEmpty() || bytes > mostBytes || fileCount > BATCH_FILES) {
        batches.add(new ArrayList<>());
        bytes = group.bytes();
        fileCount = group.files().size();
      }
      batches.get(batches.size() - 1).add(group);
    }
    return batches;
  }

  private static Task compaction(PinnedTable table, List<Group> groups, boolean isLong) {
    Set<String> locations =
        groups.stream()
            .flatMap(group -> group.files().stream())
            .map(PlannedFile::location)
            .collect(Collectors.toSet());
    return new Task.Compact(table, groups, locations, isLong);
  }

  /**
   * Judges a partition by the sequence number of its last change. If that snapshot has expired, the
   * next one that has not stands in for it. That one may be only seconds old, so the age is also
   * counted in commits.
   */
  private Activity activity(long sequence, long newest, NavigableMap<Long, Long> times) {
    Map.Entry<Long, Long> made = times.ceilingEntry(sequence);
    Duration idle =
        Duration.ofMillis(made == null ? 0 : context.clock().millis() - made.getValue());
    if (occasion == Occasion.ASKED || idle.compareTo(COLD_AFTER) >= 0) {
      return Activity.COLD;
    }
    boolean isForgotten = !times.containsKey(sequence) && newest - sequence >= QUIET_COMMITS;
    return occasion == Occasion.ENDING
            || isForgotten
            || idle.compareTo(context.settings().quietAfter()) >= 0
        ? Activity.QUIET
        : Activity.LIVE;
  }
}
