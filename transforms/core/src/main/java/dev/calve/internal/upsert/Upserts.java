package dev.calve.internal.upsert;

import dev.calve.DeleteMode;
import dev.calve.internal.batch.RowKey;
import dev.calve.internal.catalog.PinnedTable;
import dev.calve.internal.config.Causes;
import dev.calve.internal.ledger.Staged;
import dev.calve.internal.rejects.Reject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.io.CloseableIterable;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes the snapshots that add staged files to one table, and apply their changes. All that it
 * keeps between commits is what it has read of files. Not thread-safe.
 */
public final class Upserts implements AutoCloseable {
  static final int THREADS = Math.min(4, Runtime.getRuntime().availableProcessors());

  /** In each snapshot: the rows that its records brought, without those that were only copied. */
  public static final String ROWS = "calve.rows";

  private static final Logger LOG = LoggerFactory.getLogger(Upserts.class);

  /** Each merge takes memory, and many tables can commit at once. */
  private static final Semaphore MERGES = new Semaphore(2);

  private final Map<String, Map<String, RoaringBitmap>> deleted = new ConcurrentHashMap<>();
  private @Nullable KeyIndex index;

  private interface Work<T> {
    T on(Merge merge, Deletions deletions) throws IOException;
  }

  /**
   * Makes whole rows of the patches among some changes, to be added after them all.
   *
   * @param orphans takes the records whose old row is missing
   */
  public Optional<Staged> complete(
      PinnedTable table, List<Incoming> incoming, Consumer<Reject> orphans) {
    if (incoming.stream()
        .noneMatch(
            each -> each.staged().changes() != null && each.staged().changes().patches() > 0)) {
      return Optional.empty();
    }
    return merge(
        table.table(),
        incoming,
        orphans,
        (merge, deletions) ->
            merge.patched.isEmpty()
                ? Optional.empty()
                : Optional.of(PatchWriter.write(table, merge.patched)));
  }

  /** The update, which is right only on exactly this base. */
  public SnapshotUpdate<?> update(PinnedTable pinned, List<Incoming> incoming, DeleteMode mode) {
    Table table = pinned.table();
    if (incoming.stream().allMatch(each -> each.staged().changes() == null)) {
      Edits edits = new Edits();
      incoming.forEach(each -> edits.added.addAll(each.files()));
      return edits.asChange(table);
    }
    SnapshotUpdate<?> update =
        merge(
            table,
            incoming,
            null,
            (merge, deletions) -> {
              if (merge.unmatched > 0) {
                LOG.warn(
                    "{} deletes or updates found no equal row in {}, which has no key. It may"
                        + " differ from its source: give that a primary key, and snapshot it"
                        + " again.",
                    merge.unmatched,
                    table.name());
              }
              return apply(table, merge.targets.values(), deletions, mode);
            });
    update.set(
        ROWS,
        String.valueOf(incoming.stream().mapToLong(each -> each.staged().manifest().rows()).sum()));
    return update;
  }

  @Override
  public void close() {
    KeyIndex open = index;
    index = null;
    try {
      if (open != null) {
        open.close();
      }
    } catch (IOException e) {
      LOG.info("Cannot close a key index: {}", Causes.describe(e));
    }
  }

  private <T> T merge(
      Table table, List<Incoming> incoming, @Nullable Consumer<Reject> orphans, Work<T> work) {
    MERGES.acquireUninterruptibly();
    try {
      Deletions deletions = new Deletions(table, deleted);
      Map<String, Target> targets = new LinkedHashMap<>();
      try (CloseableIterable<FileScanTask> tasks = scan(table).planFiles()) {
        tasks.forEach(
            task -> targets.put(task.file().location(), new Target(task.file(), task, deletions)));
      }
      incoming.forEach(
          each ->
              each.files()
                  .forEach(
                      file -> targets.put(file.location(), new Target(file, null, deletions))));
      deleted.keySet().retainAll(targets.keySet());
      tidy(targets.keySet());
      Merge merge = new Merge(table, targets, this::indexOf, orphans);
      merge.play(incoming);
      return work.on(merge, deletions);
    } catch (ClosedChannelException e) {
      close();
      throw new UncheckedIOException(e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      MERGES.release();
    }
  }

  private void tidy(Set<String> files) {
    try {
      if (index != null) {
        index.keepOnly(files);
      }
    } catch (IOException halfMoved) {
      close();
    }
  }

  /**
   * Bounds are kept only for the columns that can be the first of a key, as they take much of the
   * heap.
   */
  private TableScan scan(Table table) {
    Integer first = index == null ? null : index.key.fields().get(0);
    String name = first == null ? null : table.schema().findColumnName(first);
    return name == null
        ? table.newScan().includeColumnStats()
        : table.newScan().includeColumnStats(List.of(name));
  }

  private KeyIndex indexOf(RowKey key) {
    if (index == null || !index.key.equals(key)) {
      close();
      try {
        index = new KeyIndex(key);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return index;
  }

  private static SnapshotUpdate<?> apply(
      Table table, Collection<Target> targets, Deletions deletions, DeleteMode mode)
      throws IOException {
    Edits edits = new Edits();
    List<Target> thinned = new ArrayList<>();
    for (Target target : targets) {
      boolean gone = target.isGone();
      boolean stays = !gone && (target.removed.isEmpty() || mode == DeleteMode.MERGE_ON_READ);
      if (target.task == null && stays) {
        edits.added.add(target.file);
      } else if (target.task != null && !stays) {
        edits.removed.add(target.file);
        edits.removedDeletes.addAll(target.ownDeletes());
      }
      if (!gone && !target.removed.isEmpty()) {
        thinned.add(target);
      }
    }
    if (mode == DeleteMode.COPY_ON_WRITE) {
      Copies.onWrite(table, thinned, edits);
    } else {
      new DeleteWriter(table, deletions, edits).write(thinned);
    }
    return edits.asChange(table);
  }
}
