package dev.calve.internal.source.cdc;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.Problems;
import dev.calve.internal.config.Retry;
import dev.calve.internal.config.StoredJson;
import dev.calve.internal.ledger.Bookmark;
import dev.calve.internal.ledger.History;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.ledger.mirror.Definition;
import dev.calve.internal.ledger.mirror.MirrorState;
import dev.calve.internal.ledger.mirror.SourceDocuments;
import dev.calve.internal.source.cdc.database.Database;
import dev.calve.internal.table.Destination;
import dev.calve.internal.table.SharedCatalog;
import dev.calve.internal.table.TableHandle;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Checks, at launch, that the database can be read from where the tables have it. It writes
 * nothing.
 */
final class Preflight {
  private static final int CLAIM_VERSION = 1;

  /** Says that the stream's slot was made for these tables. */
  private record Claim(String stream) {}

  private Preflight() {}

  static String claimOf(String stream) {
    return StoredJson.write(CLAIM_VERSION, new Claim(stream));
  }

  /** Returns each table's definition, by its mirror's name. */
  static Map<String, Definition> run(TableChoice choice) {
    Destination destination = choice.destination();
    if (destination.catalog().branch() != null) {
      throw new BadOptionException(
          "Cannot mirror a database to a --branch: its log is released as the branch grows, so the"
              + " branch could never be discarded.");
    }
    try (Database database = choice.database()) {
      Problems problems = new Problems();
      database.check(problems);
      Map<String, Definition> definitions = new LinkedHashMap<>();
      choice
          .check(problems)
          .forEach(
              table ->
                  definitions.put(choice.target(table.name()).orElseThrow(), table.definition()));
      if (destination.catalog().isYetToBeCreated()) {
        database.checkFirstStart(() -> false, problems);
        problems.throwIfAny();
      } else {
        checkLedger(database, destination, problems);
      }
      return definitions;
    }
  }

  private static void checkLedger(Database database, Destination destination, Problems problems) {
    try (SharedCatalog catalog = new SharedCatalog(destination.catalog())) {
      SourceDocuments documents =
          new SourceDocuments(catalog::get, destination.sourceTable(), Retry.LAUNCH);
      Bookmark committed =
          Bookmark.of(
              Retry.run(
                      "read " + destination.anchor(),
                      Retry.LAUNCH,
                      new TableHandle(catalog::get, destination.anchor())::find)
                  .map(
                      table ->
                          History.read(table, destination.pipelineId())
                              .ledger()
                              .streams()
                              .get(database.stream()))
                  .orElse(Position.START));
      MirrorState state = MirrorState.load(documents, committed.state());
      if (state.tables().isEmpty()) {
        database.checkFirstStart(() -> documents.has(claimOf(database.stream())), problems);
      }
      problems.throwIfAny();
      if (!state.tables().isEmpty()) {
        database.resume(state.server(), committed.point());
      }
    }
  }
}
