package dev.calve.internal.commit.upsert;

import dev.calve.internal.batch.RowKey;
import dev.calve.internal.config.Causes;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.datafile.rows.Deletions;
import dev.calve.internal.datafile.rows.KeyIndex;
import dev.calve.internal.datafile.rows.LiveFiles;
import dev.calve.internal.datafile.rows.TableFiles;
import dev.calve.internal.datafile.rows.UnfilledFiles;
import dev.calve.internal.ledger.CopyPart;
import dev.calve.internal.ledger.Staged;
import dev.calve.internal.ledger.rejects.Reject;
import dev.calve.internal.schema.query.Aggregation;
import dev.calve.internal.schema.query.ShownColumns;
import dev.calve.internal.table.ChangeList;
import dev.calve.internal.table.FileCache;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.Summaries;
import dev.calve.internal.table.SummaryKeys;
import dev.calve.option.DeleteMode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.ClosedChannelException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOFunction;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes the snapshots that add staged files to one table and apply their changes. Between commits
 * it keeps only caches of files that never change. Not thread-safe.
 */
public final class Upserts implements AutoCloseable {

  private static final Logger LOG = LoggerFactory.getLogger(Upserts.class);

  private static final int LARGE_MERGE = 4;

  /**
   * Limits the merges in a process, as each takes memory and many tables can commit at once: two
   * large ones, or more small ones, which mostly wait for the store.
   */
  private static final Semaphore MERGES = new Semaphore(2 * LARGE_MERGE, true);

  private static final long SMALL_TABLE_ROWS = 100_000;
  private static final long SMALL_TABLE_BYTES = 4L << 20;

  private final LiveFiles liveFiles = new LiveFiles();
  private final Deletions deletions = new Deletions();
  private final DeletedVersions deletedVersions = new DeletedVersions();
  private @Nullable KeyIndex index;

  /**
   * Stages a whole row for each patch among these changes. The commit must add those after them.
   *
   * @param orphans takes the records that cannot be applied, as when their old row is missing
   */
  public List<Staged> complete(
      PinnedTable table, List<IncomingFiles> incoming, Consumer<Reject> orphans) {
    stageSchema(table, incoming);
    return hasList(incoming, list -> list.patches() > 0)
        ? merge(
            table,
            incoming,
            target -> new PatchPass(target, orphans).run(incoming, deletedVersions))
        : List.of();
  }

  /**
   * Adds these files and applies their changes. The update is valid only on the pinned snapshot.
   */
  public SnapshotUpdate<?> update(
      PinnedTable table,
      List<IncomingFiles> incoming,
      DeleteMode mode,
      @Nullable Aggregation aggregation) {
    stageSchema(table, incoming);
    if (hasList(incoming, list -> list.folds() > 0)) {
      if (aggregation == null) {
        throw new RefusedException(
            "Cannot add to the totals in "
                + table.table().name()
                + " without their query, and rows for them are on their way. Run the job or the"
                + " replay that wrote those once more, with that table and its --sql.");
      }
      return merge(table, incoming, target -> addTotals(target, incoming, mode, aggregation));
    }
    if (hasList(incoming, any -> true)
        || incoming.stream().anyMatch(each -> each.staged().is(Upserts::removesRows))) {
      return merge(
          table, incoming, target -> new ApplyPass(target, incoming).run(deletedVersions, mode));
    }
    AppendFiles append = table.table().newAppend();
    UnfilledFiles.filled(table.table(), dataFiles(incoming)).forEach(append::appendFile);
    return append;
  }

  @Override
  public void close() {
    try {
      deletedVersions.close();
    } catch (IOException e) {
      LOG.info("Cannot close an index of deleted keys: {}", Causes.describe(e));
    }
  }

  /** A mirror changes its schema in the commit that has the rows for it. */
  private static void stageSchema(PinnedTable table, List<IncomingFiles> incoming) {
    incoming.stream()
        .flatMap(each -> Stream.ofNullable(each.staged().part()))
        .flatMap(part -> Stream.ofNullable(part.schema()))
        .reduce((earlier, later) -> later)
        .ifPresent(json -> table.stageSchema(SchemaParser.fromJson(json)));
  }

  private static boolean removesRows(CopyPart.Kind kind) {
    return kind == CopyPart.Kind.REPLACE || kind == CopyPart.Kind.MERGE;
  }

  private static SnapshotUpdate<?> addTotals(
      MergeTarget target, List<IncomingFiles> incoming, DeleteMode mode, Aggregation query)
      throws IOException {
    long rows = new TotalsMerge(target, query).apply(incoming);
    if (!ShownColumns.areOf(query, target.table())) {
      rows += TotalsRefresh.apply(target, query);
    }
    SnapshotUpdate<?> update = target.files().toUpdate(mode);
    update.set(SummaryKeys.ROWS, String.valueOf(rows));
    return update;
  }

  private static boolean hasList(List<IncomingFiles> incoming, Predicate<ChangeList> test) {
    return changeLists(incoming).anyMatch(test);
  }

  private static Stream<ChangeList> changeLists(List<IncomingFiles> incoming) {
    return incoming.stream().map(each -> each.staged().changes()).filter(Objects::nonNull);
  }

  private static boolean isSmall(Table table, List<DataFile> staged, Collection<Long> listBytes) {
    long rows = staged.stream().mapToLong(DataFile::recordCount).sum();
    long bytes =
        staged.stream().mapToLong(DataFile::fileSizeInBytes).sum()
            + listBytes.stream().mapToLong(Long::longValue).sum();
    Snapshot current = table.currentSnapshot();
    if (current != null) {
      Map<String, String> totals = Summaries.of(current);
      rows +=
          PropertyUtil.propertyAsLong(totals, SnapshotSummary.TOTAL_RECORDS_PROP, SMALL_TABLE_ROWS);
      bytes +=
          PropertyUtil.propertyAsLong(
              totals, SnapshotSummary.TOTAL_FILE_SIZE_PROP, SMALL_TABLE_BYTES);
    }
    return rows < SMALL_TABLE_ROWS && bytes < SMALL_TABLE_BYTES;
  }

  private static List<DataFile> dataFiles(List<IncomingFiles> incoming) {
    return incoming.stream().flatMap(each -> each.files().stream()).toList();
  }

  private <T> T merge(
      PinnedTable pinned, List<IncomingFiles> incoming, IOFunction<MergeTarget, T> work) {
    Table table = pinned.table();
    List<DataFile> staged = dataFiles(incoming);
    // The lists are read one after the other.
    Map<String, Long> lists = new HashMap<>();
    changeLists(incoming).forEach(list -> lists.put(list.location(), list.placesAt()));
    FileCache.fetch(table.io(), lists);
    int weight = isSmall(table, staged, lists.values()) ? 1 : LARGE_MERGE;
    MERGES.acquireUninterruptibly(weight);
    try {
      TableFiles files = new TableFiles(table, liveFiles.plan(table, bounds()), staged, deletions);
      if (index != null) {
        index.keepOnly(files.all());
      }
      return work.apply(new MergeTarget(pinned, files, key -> indexOf(table, key)));
    } catch (ClosedChannelException e) {
      // An interrupt closes an index's file, so the next attempt must build a new one.
      close();
      throw new UncheckedIOException(e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      MERGES.release(weight);
    }
  }

  /**
   * Bounds take much of the heap, so only those of a key's first column and its version are kept.
   */
  private @Nullable Set<Integer> bounds() {
    return index == null
        ? null
        : Stream.of(index.key().fields().get(0), index.key().versionField())
            .filter(Objects::nonNull)
            .collect(Collectors.toSet());
  }

  private KeyIndex indexOf(Table table, RowKey key) {
    if (index == null || !index.isOf(table, key)) {
      index = new KeyIndex(table, key);
    }
    return index;
  }
}
