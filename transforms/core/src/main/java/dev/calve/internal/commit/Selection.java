package dev.calve.internal.commit;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.function.Predicate.not;

import dev.calve.internal.commit.upsert.IncomingFiles;
import dev.calve.internal.config.Parallel;
import dev.calve.internal.ledger.Bookmark;
import dev.calve.internal.ledger.Bundle;
import dev.calve.internal.ledger.Chain;
import dev.calve.internal.ledger.CopyPart;
import dev.calve.internal.ledger.Held;
import dev.calve.internal.ledger.LedgerView;
import dev.calve.internal.ledger.LogPoint;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.ledger.Positions;
import dev.calve.internal.ledger.Range;
import dev.calve.internal.ledger.Receipt;
import dev.calve.internal.ledger.RoutedTables;
import dev.calve.internal.ledger.Staged;
import dev.calve.internal.ledger.StreamKind;
import dev.calve.internal.ledger.TableLoss;
import dev.calve.internal.table.Destination;
import dev.calve.internal.table.PinnedTable;
import dev.calve.option.OnDataLoss;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The bundles that one commit takes: as many as chain on from the ledger. */
final class Selection implements Positions {
  private static final Logger LOG = LoggerFactory.getLogger(Selection.class);

  /** Files that are younger than this, and than the committer, are not checked to exist. */
  private static final Duration TRUSTED_AGE = Duration.ofMinutes(10);

  /** For this long, the lists of routed tables are not either: there is one for each table. */
  private static final Duration TRUSTED_LIST_AGE = Duration.ofMinutes(1);

  final List<Bundle> bundles = new ArrayList<>();
  final Map<String, Position> moved = new HashMap<>();

  /** By table, in the order in which their changes apply. */
  final Map<String, List<IncomingFiles>> incoming = new LinkedHashMap<>();

  /** The files for other tables than the anchor. */
  final List<Staged> owed = new ArrayList<>();

  private final LedgerView view;
  private final Function<String, Optional<PinnedTable>> tables;
  private final Map<String, Optional<PinnedTable>> loaded = new ConcurrentHashMap<>();
  private final Map<Staged, Optional<List<DataFile>>> listed = new ConcurrentHashMap<>();
  private final Destination destination;
  private final CommitSettings settings;
  private final Instant runningSince;
  private final Instant now;
  private @Nullable HeldBackFiles held;

  Selection(
      LedgerView view,
      Function<String, Optional<PinnedTable>> tables,
      Destination destination,
      CommitSettings settings,
      Instant runningSince,
      Instant now) {
    this.view = view;
    this.tables = tables;
    this.destination = destination;
    this.settings = settings;
    this.runningSince = runningSince;
    this.now = now;
  }

  /** The positions after this commit. */
  @Override
  public Position of(String stream) {
    Position position = moved.get(stream);
    return position != null ? position : view.of(stream);
  }

  void takeFrom(List<Bundle> candidates) {
    if (destination instanceof Destination.Listed
        && candidates.stream().anyMatch(Selection::isForList)
        && !RoutedTables.read(view.anchor(), destination.pipelineId())
            .uuids()
            .keySet()
            .equals(Set.copyOf(destination.targets()))) {
      throw RoutedTables.changed(destination.table());
    }
    readAhead(candidates);
    Chain.follow(candidates, this, this::take);
    if (held != null) {
      HeldBackFiles from = held;
      from.release().forEach((table, lists) -> show(table, lists, from));
    }
  }

  /** What the next ledger holds back. It may write a file. */
  @Nullable Held held() {
    return held == null ? view.ledger().held() : held.rest();
  }

  /** The place in a database's log up to which this commit changes its mirrors. */
  Optional<LogPoint> shownUntil() {
    return Optional.ofNullable(held).map(HeldBackFiles::shown);
  }

  /** Loads together the tables and the lists of the bundles that commit if none is dropped. */
  private void readAhead(List<Bundle> candidates) {
    Map<Staged, Bundle> lists = new HashMap<>();
    List<Bundle> sound = candidates.stream().filter(bundle -> fault(bundle).isEmpty()).toList();
    for (Bundle bundle : Chain.of(sound, view).bundles()) {
      bundle.staged().forEach(staged -> lists.put(staged, bundle));
    }
    Parallel.forEach(
        lists.keySet().stream().filter(not(this::isAnchors)).map(Staged::table).distinct().toList(),
        Parallel.IO_THREADS,
        this::load);
    Parallel.forEach(
        lists.entrySet(), Parallel.IO_THREADS, each -> filesOf(each.getKey(), each.getValue()));
  }

  /** False for progress that can wait for a heartbeat. Other streams may wait for one that ends. */
  boolean isUrgent() {
    return !incoming.isEmpty()
        || bundles.stream().anyMatch(bundle -> bundle.records() > 0)
        || bundles.stream()
            .flatMap(bundle -> bundle.ranges().entrySet().stream())
            .anyMatch(Selection::isAwaited)
        || moved.values().stream().anyMatch(Position::isEnd);
  }

  private static boolean isAwaited(Map.Entry<String, Range> range) {
    return StreamKind.of(range.getKey()) == StreamKind.COPY
        || (StreamKind.isDatabase(range.getKey()) && Bookmark.beginsRound(range.getValue()));
  }

  /** Adds files that the commit itself has made, such as the rows of patches. */
  void takeLast(List<Staged> staged, Map<String, Long> rejects, @Nullable String firstReject) {
    int before = bundles.size();
    take(
        new Bundle(
            "",
            view.anchor().uuid(),
            now.toEpochMilli(),
            Map.of(),
            staged,
            0,
            0,
            rejects,
            firstReject,
            Map.of(),
            null,
            null));
    if (bundles.size() == before) {
      throw new IllegalStateException(
          "Cannot find the files that were just written for " + view.anchor().name() + ".");
    }
  }

  /** A table that gets files, as it was when they were judged. */
  PinnedTable table(String name) {
    return name.equals(view.anchor().name()) ? view.anchor() : load(name).orElseThrow();
  }

  /** The table and the files of these lists as they were judged, if this commit has them all. */
  Optional<Payments.Prepared> prepared(String table, List<Staged> lists) {
    List<IncomingFiles> files = incoming.getOrDefault(table, List.of());
    return files.stream().map(IncomingFiles::staged).toList().equals(lists)
        ? Optional.of(new Payments.Prepared(table(table), files))
        : Optional.empty();
  }

  private Optional<String> fault(Bundle bundle) {
    if (!bundle.anchor().equals(view.anchor().uuid())) {
      return Optional.of("the table was dropped and re-created after they were written");
    }
    if (isForList(bundle)
        && !Set.copyOf(requireNonNull(bundle.basis()).tables())
            .equals(Set.copyOf(destination.targets()))) {
      return Optional.of("they were written for another list of tables");
    }
    return bundle.olderThan(settings.maxPendingAge(), now) && !bundle.staged().isEmpty()
        ? Optional.of("they have waited for longer than --maxPendingAge")
        : Optional.empty();
  }

  /**
   * Records that cannot be read again commit to the tables that they were written for, whatever the
   * list is now.
   */
  private static boolean isForList(Bundle bundle) {
    return bundle.replayable() && bundle.basis() != null && !bundle.basis().tables().isEmpty();
  }

  private boolean isAnchors(Staged staged) {
    return staged.uuid().equals(view.anchor().uuid());
  }

  // Neither uses computeIfAbsent, under whose lock other threads' requests would wait.
  private Optional<PinnedTable> load(String name) {
    if (!loaded.containsKey(name)) {
      loaded.put(name, tables.apply(name));
    }
    return requireNonNull(loaded.get(name));
  }

  private Optional<List<DataFile>> filesOf(Staged staged, Bundle bundle) {
    if (!listed.containsKey(staged)) {
      listed.put(
          staged,
          tableOf(staged).flatMap(table -> StagedFiles.read(table.table(), staged, check(bundle))));
    }
    return requireNonNull(listed.get(staged));
  }

  private Optional<PinnedTable> tableOf(Staged staged) {
    return isAnchors(staged)
        ? Optional.of(view.anchor())
        : load(staged.table()).filter(table -> table.uuid().equals(staged.uuid()));
  }

  private StagedFiles.Check check(Bundle bundle) {
    if (bundle.writtenAt() < runningSince.toEpochMilli() || bundle.olderThan(TRUSTED_AGE, now)) {
      return StagedFiles.Check.EACH_FILE;
    }
    // After a rollback, only its list being gone shows that a bundle was committed once, and that
    // its files may have expired since. A routing job's ledger goes back only with a whole Nessie
    // branch, and a list is trusted only the first time.
    return destination instanceof Destination.Many && !bundle.olderThan(TRUSTED_LIST_AGE, now)
        ? StagedFiles.Check.NONE
        : StagedFiles.Check.LISTS;
  }

  private void take(Bundle bundle) {
    Optional<String> fault = fault(bundle);
    if (fault.isPresent()) {
      drop(bundle, fault.get());
      return;
    }
    List<IncomingFiles> read = new ArrayList<>();
    for (Staged staged : bundle.staged()) {
      if (tableOf(staged).isEmpty() && !bundle.replayable()) {
        TableLoss.report(
            destination instanceof Destination.Many ? settings.onTableLoss() : OnDataLoss.SKIP,
            staged.table(),
            TableLoss.DROPPED_IN_FLIGHT,
            "Restore it.");
        continue;
      }
      Optional<List<DataFile>> found = filesOf(staged, bundle);
      if (found.isEmpty()) {
        drop(bundle, "their files have been deleted");
        return;
      }
      read.add(new IncomingFiles(staged, found.get()));
    }
    bundles.add(bundle);
    if (HeldBackFiles.isOfDatabase(bundle)) {
      held =
          held != null
              ? held
              : new HeldBackFiles(
                  view.anchor(), requireNonNullElse(view.ledger().held(), Held.NONE));
      held.add(bundle, bundle.staged().stream().filter(not(this::isRejects)).toList());
      read.removeIf(each -> !isRejects(each.staged()));
    }
    read.forEach(this::add);
    bundle.ranges().forEach((stream, range) -> moved.put(stream, range.end()));
  }

  private boolean isRejects(Staged staged) {
    return staged.table().equals(destination.rejectsTable());
  }

  private void add(IncomingFiles files) {
    boolean isOwn = isAnchors(files.staged());
    incoming
        .computeIfAbsent(
            isOwn ? view.anchor().name() : files.staged().table(), any -> new ArrayList<>())
        .add(files);
    if (!isOwn) {
      owed.add(files.staged());
    }
  }

  /** Takes the files that a mirror may now show. Their records cannot be read again. */
  private void show(String name, List<Staged> lists, HeldBackFiles from) {
    PinnedTable table = tableOf(lists.get(0)).orElse(null);
    Parallel.forEach(
        lists.stream().filter(not(listed::containsKey)).toList(),
        Parallel.IO_THREADS,
        staged ->
            listed.put(
                staged,
                tableOf(staged)
                    .flatMap(
                        found ->
                            StagedFiles.read(found.table(), staged, StagedFiles.Check.EACH_FILE))));
    if (table == null
        || lists.stream().anyMatch(staged -> requireNonNull(listed.get(staged)).isEmpty())) {
      from.lose(name, "files that were held back for it have been deleted");
    } else if (lists.stream().noneMatch(staged -> staged.is(CopyPart.Kind::ends))
        && !from.isBeingCopied(name)
        && settings.onTableLoss() == OnDataLoss.SKIP
        && Receipt.OfRows.undone(table, Receipt.OfRows.key(destination)).isPresent()) {
      from.lose(name, "it was rolled back");
    } else {
      lists.forEach(
          staged ->
              add(new IncomingFiles(staged, requireNonNull(listed.get(staged)).orElseThrow())));
    }
  }

  // Readers notice that the ledger has stopped, and go back to it.
  private void drop(Bundle bundle, String why) {
    if (!bundle.replayable()) {
      throw new StagedFiles.GoneException(
          ("Cannot commit the rows written at %s to %s: %s, and this input cannot be read again."
                  + " Start the job without its state, and send the rows since that time again.")
              .formatted(Instant.ofEpochMilli(bundle.writtenAt()), view.anchor().name(), why));
    }
    LOG.info("Rows for {} will be read again: {}.", view.anchor().name(), why);
  }
}
