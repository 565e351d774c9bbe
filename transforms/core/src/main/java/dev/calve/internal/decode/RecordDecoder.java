package dev.calve.internal.decode;

import dev.calve.internal.schema.WriteMode;
import dev.calve.internal.schema.query.Projection;
import dev.calve.internal.table.Destination;
import dev.calve.internal.table.SharedCatalog;
import dev.calve.option.Format;
import java.util.function.Consumer;

/** Turns records into rows of their tables, or into reasons to reject them. Not thread-safe. */
public abstract sealed class RecordDecoder
    permits TableDecoder, MirrorDecoder, RoutingDecoder, ProjectingDecoder, AggregatingDecoder {
  public static RecordDecoder of(DecodeSettings settings, SharedCatalog catalog) {
    WriteMode mode = WriteMode.of(settings.rules().common().keys(), settings.query());
    if (mode instanceof WriteMode.Totals totals) {
      return new AggregatingDecoder(totals.query(), settings, catalog);
    }
    RecordDecoder tables =
        settings.destination() instanceof Destination.Routed
            ? new RoutingDecoder(settings, catalog)
            : new TableDecoder(settings.destination().table(), settings, catalog);
    RecordDecoder plain =
        settings.format().format() == Format.DEBEZIUM
            ? new MirrorDecoder(tables, settings, catalog)
            : tables;
    return settings.query() instanceof Projection projection
        ? new ProjectingDecoder(projection, settings, plain)
        : plain;
  }

  /** Hands on a run at a time. Each record that is not blank or filtered out is in exactly one. */
  public abstract void decode(Input input, Consumer<DecodedRun> out);

  /** The UUID of the anchor table that this run was decoded for. */
  abstract String anchor(DecodedRun run);

  /** Makes the next decode load the tables' metadata again. */
  abstract void expire();
}
