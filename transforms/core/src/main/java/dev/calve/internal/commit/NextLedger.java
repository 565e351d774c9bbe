package dev.calve.internal.commit;

import dev.calve.internal.config.Causes;
import dev.calve.internal.ledger.Archive;
import dev.calve.internal.ledger.Completeness;
import dev.calve.internal.ledger.Ledger;
import dev.calve.internal.ledger.LedgerView;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.ledger.ReadersProgress;
import dev.calve.internal.ledger.Staged;
import dev.calve.internal.ledger.StreamKind;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.TableHandle;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Works out the ledger that a commit leaves, and keeps it small. */
final class NextLedger {
  private static final Logger LOG = LoggerFactory.getLogger(NextLedger.class);

  /**
   * The most files, ended streams and unlisted partitions that the ledger holds. Past it, they all
   * move to the archive.
   */
  static final int MOST_INACTIVE_STREAMS = 100;

  /** Two jobs with one ledger and different topics would else archive each other's every time. */
  private static final int COMMITS_BETWEEN_TOPIC_MOVES = 100;

  private static final int MOST_EPOCHS = 50;

  private NextLedger() {}

  static Ledger after(
      LedgerView view,
      Selection selection,
      ReadersProgress progress,
      @Nullable Completeness completeness,
      String pipelineId,
      TableHandle archive,
      Duration maxPendingAge,
      long now) {
    Ledger ledger = view.ledger();
    long commit = view.history().lastCommit() + 1;
    Map<String, Position> streams = new HashMap<>(ledger.streams());
    streams.putAll(selection.moved);

    Map<String, Long> epochs = new HashMap<>(ledger.epochsUsedAt());
    ofKind(StreamKind.EPOCH, selection.moved).keySet().forEach(epoch -> epochs.put(epoch, now));
    // By then any bundle of the epoch is too old to commit, so it cannot pass for a first one. A
    // streaming job may only be idle, so its epoch stays unless there are many.
    boolean crowded = epochs.size() > MOST_EPOCHS;
    epochs
        .entrySet()
        .removeIf(
            epoch ->
                now - epoch.getValue() > 2 * maxPendingAge.toMillis()
                    && (crowded || StreamKind.WHOLE_INPUT.equals(streams.get(epoch.getKey()))));
    streams.keySet().removeIf(s -> StreamKind.of(s) == StreamKind.EPOCH && !epochs.containsKey(s));

    List<Staged> owed = new ArrayList<>(selection.owed);
    Ledger.Archived archived = ledger.archived();
    Map<String, Position> inactive = ofKind(StreamKind.FILE, streams);
    streams.forEach(
        (stream, position) -> {
          if (position.isEnd()) {
            inactive.put(stream, position);
          }
        });
    if (archived.commit() == 0 || commit - archived.commit() >= COMMITS_BETWEEN_TOPIC_MOVES) {
      Map<String, Position> unlisted = unlisted(streams, selection, progress);
      if (inactive.size() + unlisted.size() > MOST_INACTIVE_STREAMS && opens(archive, commit)) {
        inactive.putAll(unlisted);
      }
    }
    if (inactive.size() > MOST_INACTIVE_STREAMS) {
      PinnedTable table = archive.loadOrCreate(Archive.SCHEMA, UnaryOperator.identity());
      owed.add(Archive.stage(table, pipelineId, commit, inactive));
      archived = new Ledger.Archived(commit, archived.rows() + inactive.size());
      streams.keySet().removeAll(inactive.keySet());
    }
    return new Ledger(
        commit, now, streams, epochs, archived, completeness, owed, selection.held(), null);
  }

  /**
   * The partitions that no reader sees. An ACL or a flag may only be hiding their topic, so they
   * are never dropped.
   */
  private static Map<String, Position> unlisted(
      Map<String, Position> streams, Selection selection, ReadersProgress progress) {
    if (!progress.coverSource()) {
      return Map.of();
    }
    Map<String, Position> unlisted = new HashMap<>(streams);
    unlisted.keySet().removeIf(stream -> !StreamKind.isPartition(stream));
    unlisted.keySet().removeAll(progress.offsets().keySet());
    unlisted.keySet().removeAll(selection.moved.keySet());
    return unlisted;
  }

  /** A job that reads Kafka needs no right to create tables, so it goes on without an archive. */
  private static boolean opens(TableHandle archive, long commit) {
    try {
      archive.loadOrCreate(Archive.SCHEMA, UnaryOperator.identity());
      return true;
    } catch (RuntimeException e) {
      if (commit % COMMITS_BETWEEN_TOPIC_MOVES == 0) {
        LOG.warn(
            "Cannot create {}, so the positions of topics that are gone stay in the metadata: {}",
            archive.name(),
            Causes.describe(e));
      }
      return false;
    }
  }

  private static Map<String, Position> ofKind(StreamKind kind, Map<String, Position> streams) {
    Map<String, Position> found = new HashMap<>(streams);
    found.keySet().removeIf(stream -> StreamKind.of(stream) != kind);
    return found;
  }
}
