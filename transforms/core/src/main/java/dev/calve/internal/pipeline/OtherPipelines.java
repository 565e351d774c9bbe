package dev.calve.internal.pipeline;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.Causes;
import dev.calve.internal.config.TablePattern;
import dev.calve.internal.ledger.Ledger;
import dev.calve.internal.ledger.LedgerReader;
import dev.calve.internal.ledger.Origin;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.ledger.Receipt;
import dev.calve.internal.ledger.StreamKind;
import dev.calve.internal.source.Connector;
import dev.calve.internal.source.Cursor;
import dev.calve.internal.table.Destination;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.TableHandle;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.iceberg.catalog.Catalog;

/**
 * Keeps a job with the default id from loading again what another pipeline has put in its tables.
 * That id is the text of --table, so it changes when a table is renamed or spelled in another case,
 * when a routed table gets a job of its own, and when --pipelineId is forgotten.
 */
record OtherPipelines(Destination own, Supplier<Catalog> catalog, Connector connector) {

  /** For a pipeline that has yet to commit, and a table that it will write to. */
  void check(PinnedTable table) {
    if (!own.pipelineId().equals(own.table())) {
      return;
    }
    for (String id : Ledger.pipelines(table.metadata().properties())) {
      check(table, Destination.of(own.catalog(), table.name(), own.rejectsTable(), id));
    }
    for (String id : Receipt.pipelines(table.metadata().properties())) {
      // The id is the pattern, unless it was chosen.
      String pattern = TablePattern.isPattern(id) ? id : table.name() + "{any}";
      check(table, Destination.of(own.catalog(), pattern, anchorOf(pattern), id));
    }
  }

  private String anchorOf(String pattern) {
    return own instanceof Destination.Routed
        ? own.rejectsTable()
        : Destination.defaultRejectsTable(pattern);
  }

  private void check(PinnedTable table, Destination other) {
    if (other.pipelineId().equals(own.pipelineId())
        || new TableHandle(catalog, other.anchor()).find().isEmpty()) {
      return;
    }
    Map<String, Position> loaded = new LedgerReader(catalog, other).read().all();
    loaded.values().removeIf(Position::isStart);
    // The ledger tells the files of one path apart by a tag, which a sample does not give them.
    Set<String> names =
        loaded.keySet().stream()
            .map(
                stream ->
                    StreamKind.of(stream) == StreamKind.FILE
                        ? stream.replaceFirst("#[^@]*$", "")
                        : stream)
            .collect(Collectors.toSet());
    Optional<String> shared = streams().stream().filter(names::contains).findFirst();
    if (shared.isEmpty()) {
      return;
    }
    throw new BadOptionException(
        ("Cannot write to %s as the new pipeline '%s': the pipeline '%s' has already loaded %s into"
                + " it, so its rows would be doubled. To go on from there, %s. To start anew all"
                + " the same, give a --pipelineId of your own.")
            .formatted(
                table.name(),
                own.pipelineId(),
                other.pipelineId(),
                shared.get(),
                own.getClass() == other.getClass()
                    ? "give --pipelineId=" + other.pipelineId()
                    : "give that pipeline's --table"));
  }

  private List<String> streams() {
    try (Cursor cursor = connector.forSample().open(Origin.BEGINNING)) {
      return cursor.list(Map.of()).stream().map(Cursor.Listed::name).toList();
    } catch (IOException e) {
      throw new BadOptionException("Cannot read the input: " + Causes.describe(e), e);
    }
  }
}
