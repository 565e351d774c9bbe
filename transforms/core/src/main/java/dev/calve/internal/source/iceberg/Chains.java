package dev.calve.internal.source.iceberg;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.calve.internal.config.Parallel;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.ledger.History;
import dev.calve.internal.ledger.Origin;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.ledger.RoutedTables;
import dev.calve.internal.table.Branch;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.TableHandle;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * The jobs that read a table into other tables of its catalog, and the snapshots that they need.
 */
public final class Chains {
  private static final int MOST_UNCHANGED = 100;

  private final Catalog catalog;
  private final String uuid;
  private final Set<String> targets = new ConcurrentSkipListSet<>();

  /** Looks at every table that the catalog shows. It must not be a branch's view. */
  public Chains(Catalog catalog, PinnedTable source) {
    this.catalog = catalog;
    this.uuid = source.uuid();
    Set<Namespace> spaces = new HashSet<>(Set.of(TableIdentifier.parse(source.name()).namespace()));
    if (catalog instanceof SupportsNamespaces listing) {
      addBelow(Namespace.empty(), listing, spaces);
    }
    Parallel.forEach(
        spaces.stream()
            .flatMap(space -> visible(() -> catalog.listTables(space)).stream())
            .map(Object::toString)
            .toList(),
        Parallel.IO_THREADS,
        name -> {
          if (!readersIn(name).isEmpty()) {
            targets.add(name);
          }
        });
  }

  /** The entries for the summary of a table's next snapshot, if its ancestors are to expire. */
  public static Map<String, String> bridge(Table table) {
    Set<Long> ids = new LinkedHashSet<>();
    for (Snapshot snapshot : SnapshotUtil.currentAncestors(table)) {
      ids.add(snapshot.snapshotId());
      if (!Snapshots.isUnchanged(snapshot)) {
        break;
      }
      ids.add(requireNonNullElse(snapshot.parentId(), Snapshots.NONE));
      ids.addAll(Snapshots.unchangedSince(snapshot));
    }
    return Map.of(
        Snapshots.UNCHANGED_SINCE,
        ids.stream().limit(MOST_UNCHANGED).map(String::valueOf).collect(joining(",")));
  }

  /** The tables that hold their positions. */
  public List<String> targets() {
    return List.copyOf(targets);
  }

  /** Those whose job could not go on without some of these snapshots. */
  public List<String> needing(
      Supplier<PinnedTable> source, Function<PinnedTable, List<Snapshot>> snapshots) {
    Map<String, List<Reader>> readers = new TreeMap<>();
    targets.forEach(name -> readers.put(name, readersIn(name)));
    // Loaded last, or a position could be newer than it.
    PinnedTable table = source.get();
    Set<Long> ids = snapshots.apply(table).stream().map(Snapshot::snapshotId).collect(toSet());
    readers
        .values()
        .removeIf(each -> each.stream().noneMatch(reader -> reader.needs(table.table(), ids)));
    return List.copyOf(readers.keySet());
  }

  /** {@code base} is the snapshot that it has read in full, or is still copying. */
  private record Reader(long base, boolean isCopying) {
    boolean needs(Table source, Set<Long> ids) {
      try {
        return Snapshots.after(source, base).stream()
                .anyMatch(
                    unread ->
                        ids.contains(unread.snapshotId())
                            || (!Snapshots.isUnchanged(unread) && ids.contains(unread.parentId())))
            || (isCopying && ids.contains(base));
      } catch (RefusedException lostAlready) {
        return false;
      }
    }
  }

  private List<Reader> readersIn(String name) {
    List<Reader> readers = new ArrayList<>();
    for (PinnedTable whole :
        visible(() -> new TableHandle(() -> catalog, name).find().stream().toList())) {
      addReaders(whole, readers);
      Branch.in(whole.metadata())
          .forEach(branch -> addReaders(whole.readOnlyView(branch), readers));
    }
    return readers;
  }

  private void addReaders(PinnedTable target, List<Reader> readers) {
    PropertyUtil.propertiesWithPrefix(target.metadata().properties(), Origin.key(""))
        .forEach(
            (pipeline, json) -> {
              if (json.contains(uuid) && !RoutedTables.areGone(target, pipeline)) {
                Map<String, Position> committed = History.read(target, pipeline).ledger().streams();
                Origin.parse(json)
                    .streams()
                    .forEach(
                        (tail, began) -> {
                          Position position = committed.getOrDefault(tail, Position.START);
                          // The tail moves only once all the shards of the first copy have ended.
                          boolean isCopying =
                              position.isStart()
                                  && LongStream.range(0, began.part(0))
                                      .anyMatch(
                                          shard ->
                                              !committed
                                                  .getOrDefault(tail + "/" + shard, Position.START)
                                                  .isEnd());
                          readers.add(
                              new Reader(
                                  TailReader.baseOf(position, Long.parseLong(began.proof())),
                                  isCopying));
                        });
              }
            });
  }

  private static void addBelow(Namespace parent, SupportsNamespaces catalog, Set<Namespace> found) {
    for (Namespace space : visible(() -> catalog.listNamespaces(parent))) {
      found.add(space);
      if (space.length() > parent.length()) {
        addBelow(space, catalog, found);
      }
    }
  }

  /** Nothing for what this user may not see, or what a catalog has no notion of. */
  private static <T> List<T> visible(Supplier<List<T>> request) {
    try {
      return request.get();
    } catch (BadRequestException
        | ForbiddenException
        | NoSuchNamespaceException
        | NotFoundException
        | UnsupportedOperationException hidden) {
      return List.of();
    }
  }
}
