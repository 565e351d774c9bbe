package dev.calve.internal.pipeline;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.commit.CommitSettings;
import dev.calve.internal.commit.Committer;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.ledger.Bundle;
import dev.calve.internal.ledger.Ledger;
import dev.calve.internal.ledger.LedgerReader;
import dev.calve.internal.ledger.LedgerView;
import dev.calve.internal.ledger.Origin;
import dev.calve.internal.ledger.Pending;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.ledger.Range;
import dev.calve.internal.ledger.ReadersProgress;
import dev.calve.internal.ledger.Receipt;
import dev.calve.internal.ledger.RoutedTables;
import dev.calve.internal.ledger.StreamKind;
import dev.calve.internal.table.Destination;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.Records;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.iceberg.OverwriteFiles;

/**
 * Shares a list of tables among reads of its source. The tables of one read have one ledger, so
 * they have all had the same records.
 *
 * <p>A table that joins the list gets a read of its own, from where the source begins. One that
 * leaves it takes a copy of the ledger along, and so can come back. Reads that have got equally far
 * become one. Input with no positions cannot be read again, so all its tables share the first read.
 */
final class ListReads {
  private final Destination.Listed list;
  private final SinkSettings settings;
  private final boolean hasPositions;
  private final LaunchCatalog catalog;

  ListReads(
      Destination.Listed list, SinkSettings settings, boolean hasPositions, LaunchCatalog catalog) {
    this.list = list;
    this.settings = settings;
    this.hasPositions = hasPositions;
    this.catalog = catalog;
  }

  /** The settings of each read that has some of the tables. It writes nothing. */
  List<SinkSettings> plan() {
    Optional<PinnedTable> anchor = catalog.find(list.anchor());
    SortedMap<Integer, RoutedTables> stored = anchor.map(this::stored).orElseGet(TreeMap::new);
    int next = stored.isEmpty() ? 1 : stored.lastKey() + 1;
    SortedMap<Integer, List<String>> reads = new TreeMap<>();
    for (String name : list.targets()) {
      Optional<PinnedTable> table = catalog.find(name);
      Optional<Integer> read = table.flatMap(found -> readOf(found, stored));
      if (read.isEmpty()) {
        table.ifPresent(this::checkIsUnfilled);
      } else if (!hasPositions && read.get() != 1) {
        throw new BadOptionException(
            "Cannot list %s in --table: the pipeline '%s' fills it from another source. Give this job a --pipelineId of its own."
                .formatted(name, read(read.get()).pipelineId()));
      }
      reads
          .computeIfAbsent(hasPositions ? read.orElse(next) : 1, any -> new ArrayList<>())
          .add(name);
    }
    if (!hasPositions && stored.containsKey(1)) {
      checkIsNoOtherJob(stored.get(1));
    }
    return reads.entrySet().stream()
        .map(read -> settings.withDestination(list.withRead(read.getKey(), read.getValue())))
        .toList();
  }

  /** The settings for each table alone, of those that a read has. */
  List<SinkSettings> eachTable() {
    SortedMap<Integer, RoutedTables> stored =
        catalog.find(list.anchor()).map(this::stored).orElseGet(TreeMap::new);
    List<SinkSettings> each = new ArrayList<>();
    for (String name : list.targets()) {
      int read =
          catalog
              .find(name)
              .flatMap(table -> readOf(table, stored))
              .orElseThrow(
                  () ->
                      new BadOptionException(
                          "Cannot replay to %s: the pipeline '%s' has not filled it. Give the job's --table and --pipelineId."
                              .formatted(name, list.listId())));
      each.add(settings.withDestination(list.withRead(read, List.of(name))));
    }
    return each;
  }

  /**
   * Takes the tables that were dropped or have left out of their reads, and joins reads that are
   * level. {@code commit} must have the queries of the list's totals.
   */
  void tidy(CommitSettings commit) {
    if (hasPositions && catalog.find(list.anchor()).isPresent()) {
      catalog.onAnchor(this::forgetDropped);
      catalog.onAnchor(
          anchor -> stored(anchor).keySet().forEach(number -> partFromUnlisted(number, commit)));
      catalog.onAnchor(anchor -> joinLevel(anchor, commit));
    }
  }

  /** Every read that the list has had, as a number is never used again. */
  private SortedMap<Integer, RoutedTables> stored(PinnedTable anchor) {
    SortedMap<Integer, RoutedTables> reads = new TreeMap<>();
    Stream.concat(
            Ledger.pipelines(anchor.metadata().properties()).stream(),
            RoutedTables.pipelines(anchor).stream())
        .forEach(
            id ->
                list.readOf(id)
                    .ifPresent(number -> reads.put(number, RoutedTables.read(anchor, id))));
    return reads;
  }

  private static Optional<Integer> readOf(PinnedTable table, Map<Integer, RoutedTables> stored) {
    return stored.entrySet().stream()
        .filter(read -> table.uuid().equals(read.getValue().uuids().get(table.name())))
        .map(Map.Entry::getKey)
        .findFirst();
  }

  /** The rejects of a dropped table go too, as its records are read again if it is listed. */
  private void forgetDropped(PinnedTable anchor) {
    Map<String, RoutedTables> changed = new HashMap<>();
    Set<String> dropped = new HashSet<>();
    stored(anchor)
        .forEach(
            (number, tables) -> {
              Set<String> gone = new HashSet<>(tables.uuids().keySet());
              gone.removeIf(
                  name ->
                      catalog
                          .find(name)
                          .filter(table -> table.uuid().equals(tables.uuids().get(name)))
                          .isPresent());
              if (!gone.isEmpty() && !hasStream(ledger(number), StreamKind.EPOCH)) {
                changed.put(read(number).pipelineId(), tables.only(name -> !gone.contains(name)));
                dropped.addAll(gone);
              }
            });
    if (!changed.isEmpty()) {
      Optional<OverwriteFiles> removal =
          Records.remove(
              anchor.table(),
              row ->
                  dropped.contains(String.valueOf(row.getField("target")))
                      && list.readOf(String.valueOf(row.getField("pipeline"))).isPresent());
      RoutedTables.store(
          anchor, removal.isPresent() ? removal.get() : anchor.table().newAppend(), changed);
    }
  }

  private void partFromUnlisted(int number, CommitSettings commit) {
    LedgerView before = ledger(number);
    RoutedTables tables = RoutedTables.read(before.anchor(), read(number).pipelineId());
    RoutedTables staying = tables.only(list.targets()::contains);
    if (staying.uuids().isEmpty() || staying.equals(tables)) {
      return;
    }
    pay(number, commit);
    Destination.Listed parted = read(stored(before.anchor()).lastKey() + 1);
    // With no event time, so that it does not hold back the anchor's calve.complete-until.
    try (Committer committer = catalog.committer(parted, commit.withoutEventTime())) {
      committer.start(() -> origin(before.anchor(), number));
      Map<String, Range> copy = new HashMap<>();
      before
          .all()
          .forEach((stream, position) -> copy.put(stream, new Range(Position.START, position)));
      committer.commit(
          new Pending(
              List.of(Bundle.withoutRows(before.anchor().uuid(), copy, Instant.now())),
              ReadersProgress.NONE,
              true));
    }
    LedgerView after = ledger(number);
    if (after.ledger().commit() != before.ledger().commit()
        || !tables.equals(RoutedTables.read(after.anchor(), read(number).pipelineId()))) {
      throw new RefusedException(
          "Cannot take a table out of the list %s while a job writes to it. Stop that job first."
              .formatted(String.join(",", tables.uuids().keySet())));
    }
    RoutedTables.store(
        after.anchor(),
        after.anchor().table().newAppend(),
        Map.of(
            read(number).pipelineId(),
            staying,
            parted.pipelineId(),
            tables.only(name -> !list.targets().contains(name))));
  }

  /** The ledgers are read after the anchor, so the commit fails if one of them has moved since. */
  private void joinLevel(PinnedTable anchor, CommitSettings commit) {
    SortedMap<Integer, RoutedTables> own = stored(anchor);
    own.values()
        .removeIf(tables -> tables.uuids().keySet().stream().noneMatch(list.targets()::contains));
    Map<Object, Integer> firstAt = new HashMap<>();
    Map<String, RoutedTables> changed = new HashMap<>();
    for (int number : own.size() > 1 ? List.copyOf(own.keySet()) : List.<Integer>of()) {
      LedgerView ledger = ledger(number);
      // Pulsar would keep all messages for the subscription of a read that has ended.
      Integer first =
          hasStream(ledger, StreamKind.PULSAR)
              ? null
              : firstAt.putIfAbsent(List.of(origin(anchor, number), places(ledger)), number);
      if (first != null) {
        pay(number, commit);
        own.merge(first, requireNonNull(own.get(number)), RoutedTables::and);
        changed.put(read(first).pipelineId(), own.get(first));
        changed.put(read(number).pipelineId(), new RoutedTables(new TreeMap<>()));
      }
    }
    if (!changed.isEmpty()) {
      RoutedTables.store(anchor, anchor.table().newAppend(), changed);
    }
  }

  /** A partition's proof also says when it was read, which differs between reads. */
  private static Map<String, Position> places(LedgerView ledger) {
    Map<String, Position> places = ledger.all();
    places.replaceAll(
        (stream, position) -> StreamKind.isPartition(stream) ? position.withProof("") : position);
    return places;
  }

  private void checkIsUnfilled(PinnedTable table) {
    Map<String, String> properties = table.metadata().properties();
    boolean isIdGiven = !list.listId().equals(Destination.defaultPipelineId(list.table() + ","));
    for (String id :
        Stream.concat(Ledger.pipelines(properties).stream(), Receipt.pipelines(properties).stream())
            .toList()) {
      if (list.readOf(id).isPresent()) {
        throw new RefusedException(
            "Cannot write to %s: it has rows of the pipeline '%s', but %s does not hold their positions. Give --rejectsTable the table that does, or drop %1$s to have it filled anew."
                .formatted(table.name(), id, list.anchor()));
      } else if (!isIdGiven) {
        throw new BadOptionException(
            ("Cannot list %s in --table: the pipeline '%s' has filled it, so its rows could be"
                 + " doubled. Leave it to that pipeline's job, or list a new name. If this job has"
                 + " other records for it, give a --pipelineId of your own.")
                .formatted(table.name(), id));
      }
    }
  }

  /** Two jobs with one id would share a subscription, and each get only some of its messages. */
  private void checkIsNoOtherJob(RoutedTables first) {
    if (!first.uuids().isEmpty()
        && first.uuids().keySet().stream().noneMatch(list.targets()::contains)) {
      throw new BadOptionException(
          "Cannot write to %s as the pipeline '%s': that is the id of the list %s. Give this job a --pipelineId of its own."
              .formatted(list.table(), list.listId(), String.join(",", first.uuids().keySet())));
    }
  }

  /** Adds to its tables the files that a read's last commit may still owe them. */
  private void pay(int number, CommitSettings commit) {
    try (Committer committer = catalog.committer(read(number), commit)) {
      committer.start(() -> Origin.BEGINNING);
    }
  }

  private Origin origin(PinnedTable anchor, int number) {
    return Origin.read(anchor, read(number).pipelineId()).orElse(Origin.BEGINNING);
  }

  private LedgerView ledger(int number) {
    return new LedgerReader(catalog, read(number)).read();
  }

  private static boolean hasStream(LedgerView ledger, StreamKind kind) {
    return ledger.ledger().streams().keySet().stream()
        .anyMatch(stream -> StreamKind.of(stream) == kind);
  }

  private Destination.Listed read(int number) {
    return list.withRead(number, list.targets());
  }
}
