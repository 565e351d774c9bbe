package dev.calve.internal.source.iceberg;

import static java.util.Objects.requireNonNullElse;

import dev.calve.internal.config.RefusedException;
import dev.calve.internal.config.Retry;
import dev.calve.internal.schema.WriteSupport;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.Replacements;
import dev.calve.internal.table.SharedCatalog;
import dev.calve.internal.table.TableHandle;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.DeleteFileSet;

/**
 * The table that is read, and what its snapshots hold. Lists are in an order that never changes.
 */
final class SourceTable implements AutoCloseable {
  private final TableConnector connector;
  private final SharedCatalog catalog;
  private final TableHandle handle;

  /** The last snapshot that was planned, which is mostly the parent of the next. */
  private long plannedId = Snapshots.NONE;

  private SortedMap<String, FileScanTask> planned = new TreeMap<>();

  private int checkedSchema = -1;

  SourceTable(TableConnector connector) {
    this.connector = connector;
    this.catalog = new SharedCatalog(connector.catalog());
    this.handle = new TableHandle(catalog::get, connector.table());
  }

  /** Loads the table as it is now, waiting out an outage of the catalog. */
  Table load() {
    PinnedTable table =
        Retry.run("read " + connector.table(), Retry.OUTAGE, handle::find).orElse(null);
    if (table == null || !table.uuid().equals(connector.uuid())) {
      throw new RefusedException(
          "Cannot go on reading "
              + connector.table()
              + ": it was dropped or re-created. To read a new one, choose a new --pipelineId.");
    }
    WriteSupport.checkTypes(table.name(), table.table().schema().columns());
    if (table.table().schema().schemaId() != checkedSchema) {
      checkNames(table.table());
      checkedSchema = table.table().schema().schemaId();
    }
    return table.table();
  }

  /** The files of one shard of a snapshot. */
  List<FileChange> rows(Table table, long snapshot, int shard, int shards) throws IOException {
    List<FileScanTask> files = List.copyOf(files(table, snapshot).values());
    return IntStream.range(0, files.size())
        .filter(i -> i % shards == shard)
        .mapToObj(i -> new FileChange(files.get(i), null, false))
        .toList();
  }

  /**
   * What a snapshot changed: first the rows that it removed, and then those that it added.
   *
   * @param withCopies whether rows that it only copied count as both
   */
  List<FileChange> changes(Table table, Snapshot snapshot, boolean isUnderWay, boolean withCopies)
      throws IOException {
    long id = snapshot.snapshotId();
    // One that was begun before deletes were ignored must be finished, or its copied rows are lost.
    boolean mayIgnore = connector.ignoresDeletes() && !isUnderWay && !Snapshots.isCalves(snapshot);
    if (mayIgnore && DataOperations.DELETE.equals(snapshot.operation())) {
      return List.of();
    }
    if (Snapshots.isMaintenance(snapshot)) {
      return List.of();
    }
    if (DataOperations.APPEND.equals(snapshot.operation())) {
      return byLocation(
              table.newIncrementalAppendScan().fromSnapshotInclusive(id).toSnapshot(id).planFiles())
          .values()
          .stream()
          .map(task -> new FileChange(task, null, false))
          .toList();
    }
    SortedMap<String, FileScanTask> before =
        files(table, requireNonNullElse(snapshot.parentId(), Snapshots.NONE));
    SortedMap<String, FileScanTask> after = files(table, id);
    List<FileChange> added = missing(after, before, false).toList();
    if (mayIgnore && added.isEmpty()) {
      return List.of();
    }
    List<FileChange> all = Stream.concat(missing(before, after, true), added.stream()).toList();
    List<FileChange> changes = withCopies ? all : CopiedRows.leaveOut(table, snapshot, all);
    return mayIgnore
            && changes.stream()
                .allMatch(change -> change.deletes() || change.positions(table).isEmpty())
        ? List.of()
        : changes;
  }

  @Override
  public void close() {
    catalog.close();
  }

  /** Only a launch can follow a change of names, or tell whether it matters to the query. */
  private void checkNames(Table table) {
    Replacements replacements = Replacements.of(table);
    Schema schema = replacements.identities(table.schema());
    SourceNames launched = SourceNames.of(replacements.identities(connector.metadata()));
    SourceNames now = SourceNames.of(schema);
    List<SourceNames> history =
        Stream.concat(
                Stream.of(launched),
                table.schemas().values().stream()
                    .map(replacements::identities)
                    .map(SourceNames::of))
            .toList();
    now.ids()
        .forEach(
            (path, id) -> {
              if (!id.equals(launched.ids().get(path))
                  && (schema.findField(id).initialDefault() != null
                      || history.stream().anyMatch(then -> then.differsOn(path, id)))) {
                throw new RefusedException(
                    ("Cannot go on reading %s: its column %s was renamed, added again or added with"
                            + " a default while the job ran. Start the job again.")
                        .formatted(connector.table(), BadRecord.quote(path)));
              }
            });
  }

  /** The files of one snapshot that may have rows which are not in another. */
  private static Stream<FileChange> missing(
      SortedMap<String, FileScanTask> of, Map<String, FileScanTask> in, boolean deletes) {
    return of.values().stream()
        .filter(
            task -> {
              FileScanTask other = in.get(task.file().location());
              return other == null || !deleteFiles(task).containsAll(deleteFiles(other));
            })
        .map(task -> new FileChange(task, in.get(task.file().location()), deletes));
  }

  private static Set<DeleteFile> deleteFiles(FileScanTask task) {
    return DeleteFileSet.of(task.deletes());
  }

  private SortedMap<String, FileScanTask> files(Table table, long snapshot) throws IOException {
    if (snapshot != plannedId) {
      if (snapshot != Snapshots.NONE && table.snapshot(snapshot) == null) {
        throw Snapshots.gone(table, snapshot);
      }
      planned =
          snapshot == Snapshots.NONE
              ? new TreeMap<>()
              : byLocation(table.newScan().useSnapshot(snapshot).planFiles());
      plannedId = snapshot;
    }
    return planned;
  }

  private static SortedMap<String, FileScanTask> byLocation(CloseableIterable<FileScanTask> tasks)
      throws IOException {
    SortedMap<String, FileScanTask> files = new TreeMap<>();
    try (tasks) {
      for (FileScanTask task : tasks) {
        if (files.put(task.file().location(), task) != null) {
          throw new RefusedException(
              "Cannot read " + task.file().location() + ": it is in its table twice.");
        }
      }
    }
    return files;
  }
}
