package dev.calve.internal.launcher.status;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.calve.internal.ledger.Bookmark;
import dev.calve.internal.ledger.Held;
import dev.calve.internal.ledger.Ledger;
import dev.calve.internal.ledger.LogPoint;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.ledger.mirror.Mirror;
import dev.calve.internal.ledger.mirror.MirrorRejects;
import dev.calve.internal.ledger.mirror.MirrorState;
import dev.calve.internal.ledger.mirror.Request;
import dev.calve.internal.ledger.mirror.SourceDocuments;
import dev.calve.internal.ledger.mirror.TableCopy;
import dev.calve.internal.table.PinnedTable;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a pipeline's mirrors stood at its last commit. The names are keys of the report's JSON.
 *
 * @param position the place in the database's log that the mirrors show
 * @param asOf they have all that the database had committed by then
 * @param slotBytes how much log PostgreSQL kept for the job
 */
record DatabaseState(
    @Nullable String position,
    @Nullable Instant asOf,
    @Nullable Long slotBytes,
    List<MirrorStatus> tables) {
  enum Phase {
    FOLLOWING,
    /** It follows the log, and may yet lack what a foreign key's action did. */
    CHECKING,
    /** It needs a copy or some rows again, and the job has yet to begin with that. */
    WAITING,
    COPYING,
    BLOCKED;

    @JsonValue
    String code() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * One of the database's tables.
   *
   * @param table null until its first copy is planned
   * @param reason why it is waiting or blocked
   * @param lagMs null unless it follows the log
   */
  record MirrorStatus(
      String source,
      @Nullable String table,
      Phase phase,
      @Nullable String reason,
      @Nullable Long copiedRows,
      @Nullable Long estimatedRows,
      long rejects,
      @Nullable Long lagMs) {}

  /** Empty unless the pipeline reads a database. */
  static Optional<DatabaseState> of(
      StatusTables.Writer pipeline,
      PinnedTable anchor,
      Optional<PinnedTable> rejects,
      SourceDocuments documents) {
    return Bookmark.in(pipeline.history().ledger())
        .map(
            bookmark -> {
              Reader reader =
                  new Reader(
                      pipeline.history().ledger(),
                      bookmark.notes(),
                      Request.pending(anchor, pipeline.id()).stream()
                          .filter(
                              id ->
                                  !MirrorState.load(documents, bookmark.state())
                                      .served()
                                      .contains(id))
                          .map(id -> Request.load(documents, id))
                          .flatMap(
                              request ->
                                  Stream.concat(
                                      request.tables().stream(), request.rows().keySet().stream()))
                          .collect(toSet()),
                      rejects
                          .map(table -> MirrorRejects.count(table, pipeline.id()))
                          .orElse(Map.of()));
              return reader.state(MirrorState.load(documents, bookmark.state()));
            });
  }

  /**
   * Judges each table by the ledger.
   *
   * @param requested the tables of the requests that the job has yet to serve
   */
  private record Reader(
      Ledger ledger,
      Bookmark.@Nullable Notes notes,
      Set<String> requested,
      Map<String, Long> rejects) {
    DatabaseState state(MirrorState mirrors) {
      LogPoint shown = held().shown();
      return new DatabaseState(
          shown == null ? null : shown.toString(),
          notes == null ? null : Instant.ofEpochMilli(notes.asOf()),
          notes == null ? null : notes.slotBytes(),
          mirrors.tables().stream().map(this::status).toList());
    }

    private MirrorStatus status(Mirror mirror) {
      String table = mirror.layout() == null ? null : mirror.layout().target().table();
      String reason = mirror.problem() != null ? mirror.problem() : whyWaiting(mirror, table);
      TableCopy copy = mirror.copy();
      Phase phase =
          mirror.problem() != null
              ? Phase.BLOCKED
              : copy != null
                  ? Phase.COPYING
                  : reason != null
                      ? Phase.WAITING
                      : notes != null && notes.cascading().contains(mirror.name().toString())
                          ? Phase.CHECKING
                          : Phase.FOLLOWING;
      return new MirrorStatus(
          mirror.name().toString(),
          table,
          phase,
          reason,
          copy == null
              ? null
              : copy.rowsIn(stream -> ledger.streams().getOrDefault(stream, Position.START)),
          copy == null ? null : copy.rows(),
          table == null ? 0 : rejects.getOrDefault(table, 0L),
          notes != null && mirror.followsLog() ? Math.max(0, ledger.time() - notes.asOf()) : null);
    }

    private @Nullable String whyWaiting(Mirror mirror, @Nullable String table) {
      if (mirror.outdated() != null) {
        return mirror.outdated();
      } else if (table == null) {
        return "an earlier release has mirrored it";
      }
      return held().lost().contains(table)
          ? "files for it are gone"
          : requested.contains(table) ? "that was asked for" : null;
    }

    private Held held() {
      return requireNonNullElse(ledger.held(), Held.NONE);
    }
  }
}
