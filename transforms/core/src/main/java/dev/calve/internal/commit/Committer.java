package dev.calve.internal.commit;

import static java.util.Objects.requireNonNullElse;

import dev.calve.internal.config.EventTime;
import dev.calve.internal.config.FailureKind;
import dev.calve.internal.config.GapException;
import dev.calve.internal.ledger.Bundle;
import dev.calve.internal.ledger.Completeness;
import dev.calve.internal.ledger.Ledger;
import dev.calve.internal.ledger.LedgerCopy;
import dev.calve.internal.ledger.LedgerReader;
import dev.calve.internal.ledger.LedgerView;
import dev.calve.internal.ledger.Origin;
import dev.calve.internal.ledger.OwedFiles;
import dev.calve.internal.ledger.Pending;
import dev.calve.internal.ledger.ReadersProgress;
import dev.calve.internal.ledger.Receipt;
import dev.calve.internal.ledger.RoutedTables;
import dev.calve.internal.ledger.Staged;
import dev.calve.internal.ledger.rejects.RejectsTable;
import dev.calve.internal.table.CommitPriority;
import dev.calve.internal.table.Destination;
import dev.calve.internal.table.Nessie;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.TableHandle;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.jspecify.annotations.Nullable;

/**
 * Commits bundles to a table together with its ledger. It may be handed any bundle, any number of
 * times, by any number of jobs. It assumes only that a catalog commits atomically on the given
 * base, and that staged files last for {@code --maxPendingAge}. Not thread-safe.
 */
public final class Committer implements AutoCloseable {

  private final Destination destination;
  private final CommitSettings settings;
  private final Clock clock;
  private final Duration patience;
  private final Instant runningSince;
  private final LedgerReader reader;
  private final RejectRate rejectRate;
  private final SlowCommits slowCommits;
  private final Updates updates;
  private final Payments payments;
  private final Supplier<Catalog> catalog;
  private final Map<String, TableHandle> others = new ConcurrentHashMap<>();

  /** The last commit that is known to be paid. It saves loading the other tables. */
  private Receipt.@Nullable Applied settled;

  /** The snapshots that one call made, and the anchor after them. */
  public record Outcome(List<Committed> commits, LedgerView view, boolean missedInterval) {}

  public Committer(
      Supplier<Catalog> catalog,
      Destination destination,
      CommitSettings settings,
      Clock clock,
      Duration patience) {
    this.destination = destination;
    this.settings = settings;
    this.clock = clock;
    this.patience = patience;
    this.runningSince = clock.instant();
    this.reader =
        new LedgerReader(
            TableHandle.ofCommitter(catalog, destination.anchor()), catalog, destination);
    this.slowCommits =
        new SlowCommits(destination.table(), settings.commitInterval(), runningSince);
    this.catalog = catalog;
    this.updates = new Updates(settings);
    this.payments = new Payments(this::other, updates, settings);
    this.rejectRate = new RejectRate(settings.maxRejectRate(), destination);
  }

  /**
   * Pays what an earlier job left owing, and returns where the pipeline began. On its first start
   * that is {@code wanted}, which is committed before anything is read.
   */
  public Origin start(Supplier<Origin> wanted) {
    return retry(
        () -> {},
        () -> {
          LedgerView view = settle(reader.read(), null, paid -> {});
          Optional<Origin> known = Origin.read(view.anchor(), destination.pipelineId());
          if (known.isPresent()) {
            return known.get();
          }
          Origin origin = wanted.get();
          if (!origin.equals(Origin.BEGINNING)) {
            Map<String, String> property =
                Map.of(Origin.key(destination.pipelineId()), origin.toJson());
            append(view, select(view, List.of()), ReadersProgress.NONE, property, snapshot -> {});
          }
          return origin;
        });
  }

  /** Commits the bundles that chain on from the ledger, in one snapshot. */
  public Outcome commit(Pending pending) {
    return commit(pending, () -> {});
  }

  /** {@code onFailure} runs for each attempt that fails other than by losing a race. */
  Outcome commit(Pending pending, Runnable onFailure) {
    Instant began = clock.instant();
    Map<Long, Selection> attempts = new HashMap<>();
    List<Committed> commits = new ArrayList<>();
    LedgerView after = retry(onFailure, () -> attempt(pending, attempts, commits::add));
    Table table = after.anchor().table();
    List<Bundle> taken = new ArrayList<>();
    List<Staged> lists = new ArrayList<>();
    attempts.forEach(
        (id, selection) -> {
          Snapshot landed = table.snapshot(id);
          if (landed != null) {
            commits.add(Committed.of(destination.anchor(), landed));
            rejectRate.count(selection.bundles);
            taken.addAll(selection.bundles);
            selection
                .incoming
                .getOrDefault(after.anchor().name(), List.of())
                .forEach(files -> lists.add(files.staged()));
          }
        });

    new StagedFiles.Spent().add(table, lists).delete();
    // The last commit of an input has no next one to hold up.
    return new Outcome(
        commits, after, !pending.last() && slowCommits.missed(taken, began, clock.instant()));
  }

  /** Pays what a killed replay has left owing. */
  public void finishReplay() {
    retry(() -> {}, () -> payments.finishReplay(other(destination.rejectsTable())));
  }

  @Override
  public void close() {
    updates.close();
  }

  private LedgerView attempt(
      Pending pending, Map<Long, Selection> attempts, Consumer<Committed> paid) {
    if (Nessie.isBehind(destination.catalog(), catalog)) {
      // A Nessie branch can be moved back to before a payment, and leave the anchor as it is.
      settled = null;
    }
    LedgerView view = settle(reader.read(), null, paid);
    Selection selection = select(view, pending.bundles());
    // A bounded source ends only after its last records have been committed.
    boolean isWhole =
        pending.last()
            || (pending.progress().haveEnded()
                && pending.progress().areCommitted(view.anchor(), selection));
    rejectRate.check(selection.bundles, isWhole);
    boolean heartbeatDue =
        clock.millis() - view.ledger().time() >= settings.heartbeatInterval().toMillis();
    boolean advances =
        selection.moved.entrySet().stream()
                .anyMatch(to -> !view.of(to.getKey()).equals(to.getValue()))
            || !Objects.equals(
                until(view.ledger().completeness()),
                until(completeness(view, selection, pending.progress())));
    boolean commits = selection.isUrgent() || (advances && (heartbeatDue || isWhole));
    if (commits) {
      updates.complete(
          selection, destination, () -> RejectsTable.open(other(destination.rejectsTable())));
      append(
          view,
          selection,
          pending.progress(),
          Map.of(),
          made -> attempts.put(made.snapshotId(), selection));
    }
    LedgerView after = commits ? settle(reader.readAfter(view), selection, paid) : view;
    if (pending.last() && !pending.bundles().stream().allMatch(bundle -> bundle.coveredBy(after))) {
      throw new GapException(destination.table());
    }
    // No later commit will come to show that the routed tables have been paid.
    Completeness left = after.ledger().completeness();
    return commits
            && pending.last()
            && left != null
            && left.oncePaid() != null
            && settings.eventTime() != null
        ? attempt(pending, attempts, paid)
        : after;
  }

  private @Nullable Completeness completeness(
      LedgerView view, Selection selection, ReadersProgress progress) {
    EventTime eventTime = settings.eventTime();
    return eventTime == null
        ? view.ledger().completeness()
        : new NextCompleteness(
                view,
                selection,
                progress,
                eventTime.allowedLateness(),
                settings.heartbeatInterval())
            .get(!routed(selection.owed).isEmpty(), runningSince);
  }

  private static @Nullable Long until(@Nullable Completeness completeness) {
    return completeness == null ? null : completeness.until();
  }

  private Selection select(LedgerView view, List<Bundle> bundles) {
    Selection selection =
        new Selection(
            view, name -> other(name).find(), destination, settings, runningSince, clock.instant());
    selection.takeFrom(bundles);
    return selection;
  }

  private void append(
      LedgerView view,
      Selection selection,
      ReadersProgress progress,
      Map<String, String> extra,
      Consumer<Snapshot> made) {
    Completeness own = completeness(view, selection, progress);
    Long completeUntil = TableCompleteness.after(view.anchor(), destination.pipelineId(), own);
    Ledger next =
        NextLedger.after(
            view,
            selection,
            progress,
            own == null ? null : own.withTable(completeUntil),
            destination.pipelineId(),
            other(destination.archiveTable()),
            settings.maxPendingAge(),
            clock.millis());
    String key = Ledger.key(destination.pipelineId());
    SnapshotUpdate<?> append =
        updates.of(view.anchor(), selection.incoming.getOrDefault(view.anchor().name(), List.of()));
    Committed.summary(settings).forEach(append::set);
    Committed.counts(selection.bundles, routed(next.owed()))
        .forEach((name, count) -> append.set(name, count.toString()));
    Freshness.ofAnchor(selection, progress, completeUntil, clock.millis()).forEach(append::set);
    Freshness.sourcePosition(view.anchor(), selection, destination).forEach(append::set);
    LedgerCopy.write(view.anchor(), destination.pipelineId(), next).forEach(append::set);
    slowCommits.summary().forEach(append::set);
    boolean isShown =
        completeUntil != null
            || view.anchor().metadata().properties().containsKey(Completeness.KEY);
    view.anchor()
        .commit(
            append,
            snapshot -> {
              made.accept(snapshot);
              Map<String, String> properties = new HashMap<>(extra);
              properties.put(key, next.toProperty(snapshot));
              if (isShown) {
                // A rollback can go back to before anything was known.
                properties.put(
                    Completeness.KEY,
                    Instant.ofEpochMilli(requireNonNullElse(completeUntil, 0L)).toString());
              }
              return properties;
            });
    if (next.owed().isEmpty()) {
      settled = new Receipt.Applied(view.anchor().uuid(), next.commit(), next.commit());
    }
  }

  /**
   * Pays what the ledger owes.
   *
   * @param view just read from the catalog, or its answer to a commit
   * @param judged that commit's selection
   */
  private LedgerView settle(LedgerView view, @Nullable Selection judged, Consumer<Committed> paid) {
    if (Receipt.Applied.of(view).equals(settled)) {
      return view;
    }
    List<CompanionTable> companions = companions(view.ledger());
    // Judged by an older anchor, what a twin has just paid would look undone. Routed tables are
    // not judged by it: their receipts only grow.
    LedgerView again = companions.isEmpty() ? view : reader.read();
    if (!Receipt.Applied.of(again).equals(Receipt.Applied.of(view))) {
      throw new CommitFailedException("Another commit to %s came first", destination.anchor());
    }
    companions.forEach(table -> table.follow(again));
    payRouted(again, judged, paid);
    settled = Receipt.Applied.of(again);
    return again;
  }

  private List<CompanionTable> companions(Ledger ledger) {
    List<PinnedTable> tables = new ArrayList<>();
    Set<String> optional = new LinkedHashSet<>(List.of(destination.archiveTable()));
    if (destination instanceof Destination.Single) {
      tables.add(RejectsTable.open(other(destination.rejectsTable())));
      // The last commit may owe files to a rejects table other than the one that this job is given.
      ledger.owed().forEach(staged -> optional.add(staged.table()));
      optional.remove(destination.rejectsTable());
    }
    optional.forEach(name -> other(name).find().ifPresent(tables::add));
    return tables.stream()
        .map(each -> new CompanionTable(other(each.name()), each, destination))
        .toList();
  }

  private void payRouted(LedgerView view, @Nullable Selection judged, Consumer<Committed> paid) {
    Ledger.SnapshotMark owing = view.ledger().snapshot();
    if (owing != null) {
      Map<String, String> summary = Committed.summary(settings);
      summary.putAll(
          Freshness.ofRouted(view.anchor().metadata().snapshot(owing.id()), clock.millis()));
      payments.payUsersTables(
          new OwedFiles(view.anchor().uuid(), owing.sequence(), routed(stillOwed(view)), null),
          judged,
          Receipt.OfRows.key(destination),
          summary,
          paid);
    }
  }

  /** A table that has left a list is owed nothing, so it may be dropped and filled anew. */
  private List<Staged> stillOwed(LedgerView view) {
    if (!(destination instanceof Destination.Listed)) {
      return view.ledger().owed();
    }
    Collection<String> listed =
        RoutedTables.read(view.anchor(), destination.pipelineId()).uuids().values();
    return view.ledger().owed().stream().filter(staged -> listed.contains(staged.uuid())).toList();
  }

  /** The part of what is owed that is for users' tables. */
  private List<Staged> routed(List<Staged> owed) {
    return destination instanceof Destination.Many
        ? owed.stream()
            .filter(staged -> !staged.table().equals(destination.archiveTable()))
            .toList()
        : List.of();
  }

  private TableHandle other(String name) {
    return others.computeIfAbsent(name, unused -> TableHandle.ofCommitter(catalog, name));
  }

  private <T> T retry(Runnable onFailure, Supplier<T> attempt) {
    return CommitPriority.commit(
        "commit to " + destination.table(),
        patience,
        other(destination.anchor()),
        error -> {
          if (!FailureKind.LOST_RACE.isIn(error)) {
            onFailure.run();
          }
        },
        () -> {
          try {
            return attempt.get();
          } catch (StagedFiles.GoneException perhapsCommittedByTwin) {
            return attempt.get();
          }
        });
  }
}
