package dev.calve.internal.decode;

import dev.calve.internal.ledger.RoutedTables;
import dev.calve.internal.ledger.rejects.RejectsTable;
import dev.calve.internal.table.CurrentTable;
import dev.calve.internal.table.Destination;
import dev.calve.internal.table.SharedCatalog;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Decodes each record for each of a list of tables, any of which may reject it. */
final class ListDecoder extends RecordDecoder {
  private final Destination.Listed destination;
  private final CurrentTable anchor;
  private final List<Target> targets;

  private record Target(String name, CurrentTable table, RecordDecoder decoder) {}

  ListDecoder(Destination.Listed destination, DecodeSettings settings, SharedCatalog catalog) {
    this.destination = destination;
    this.anchor =
        new CurrentTable(
            catalog,
            destination.anchor(),
            RejectsTable::open,
            RejectsTable::check,
            settings.refresh());
    this.targets =
        destination.targets().stream()
            .map(
                name ->
                    new Target(
                        name,
                        new CurrentTable(catalog, name, settings.refresh()),
                        RecordDecoder.of(name, settings, catalog)))
            .toList();
  }

  @Override
  public void decode(Input input, Consumer<DecodedRun> out) {
    Map<String, String> listed =
        RoutedTables.read(anchor.recent(), destination.pipelineId()).uuids();
    for (Target target : targets) {
      if (target
          .table
          .find()
          .filter(table -> table.uuid().equals(listed.get(target.name)))
          .isEmpty()) {
        throw RoutedTables.changed(target.name);
      }
      target.decoder.decode(input, out);
    }
  }

  @Override
  String anchor(DecodedRun run) {
    return anchor.recent().uuid();
  }

  @Override
  void expire() {
    anchor.expire();
    for (Target target : targets) {
      target.table.expire();
      target.decoder.expire();
    }
  }

  @Override
  public void close() {
    targets.forEach(target -> target.decoder.close());
  }
}
