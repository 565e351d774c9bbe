package dev.calve;

import dev.calve.internal.command.replay.Replay;
import dev.calve.internal.command.replay.ReplayCounts;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.Retry;
import dev.calve.internal.ledger.Bookmark;
import dev.calve.internal.ledger.History;
import dev.calve.internal.ledger.RoutedTables;
import dev.calve.internal.maintain.FullPass;
import dev.calve.internal.pipeline.InputFacts;
import dev.calve.internal.pipeline.Launch;
import dev.calve.internal.pipeline.SinkSettings;
import dev.calve.internal.table.Destination;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.SharedCatalog;
import dev.calve.internal.table.TableHandle;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/** Replays a write's rejects, for the library and for {@code calve replay}. */
final class Replays {
  private Replays() {}

  /** {@code report} hears of each table of a list as soon as it is done. */
  static ReplayResult run(
      SinkSettings settings, boolean replaceNewer, BiConsumer<ReplayCounts, Destination> report) {
    Destination to = settings.destination();
    try (SharedCatalog catalog = new SharedCatalog(to.catalog())) {
      require(catalog, to.rejectsTable());
      if (Bookmark.in(History.read(require(catalog, to.anchor()), to.pipelineId()).ledger())
          .isPresent()) {
        throw new BadOptionException(
            "Cannot decode the rejects of a mirror again. Run calve replay, which has their rows"
                + " read from the database.");
      }
      long moved = 0;
      Map<String, Long> left = new TreeMap<>();
      for (SinkSettings part : Launch.replays(settings)) {
        SinkSettings planned = Launch.prepare(part, new InputFacts.Rejects()).settings();
        try (Replay replay =
            new Replay(planned.decode(), planned.write(), planned.commit(), replaceNewer)) {
          ReplayCounts counts = replay.run();
          report.accept(counts, planned.destination());
          moved += counts.moved();
          counts.left().forEach((reason, count) -> left.merge(reason, count, Long::sum));
        }
      }
      FullPass.changeTypes(
          catalog::get,
          settings.maintenance(),
          RoutedTables.all(require(catalog, to.anchor()), to));
      return new ReplayResult(moved, Map.copyOf(left));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static PinnedTable require(SharedCatalog catalog, String name) {
    return Retry.run("open " + name, Retry.LAUNCH, new TableHandle(catalog::get, name)::find)
        .orElseThrow(
            () ->
                new BadOptionException(
                    "Cannot replay: there is no table "
                        + name
                        + ". Give the job's --table and --rejectsTable."));
  }
}
