package dev.calve.internal.decode;

import dev.calve.internal.schema.query.Aggregation;
import dev.calve.internal.schema.query.Lookups;
import dev.calve.internal.schema.query.Projection;
import dev.calve.internal.schema.query.Query;
import dev.calve.internal.table.Destination;
import dev.calve.internal.table.SharedCatalog;
import dev.calve.option.Format;
import java.util.List;
import java.util.function.Consumer;

/** Turns records into rows of their tables, or into reasons to reject them. Not thread-safe. */
public abstract sealed class RecordDecoder implements AutoCloseable
    permits TableDecoder,
        MirrorDecoder,
        RoutingDecoder,
        ProjectingDecoder,
        MappingDecoder,
        AggregatingDecoder,
        ListDecoder {
  public static RecordDecoder of(DecodeSettings settings, SharedCatalog catalog) {
    return settings.destination() instanceof Destination.Listed listed
        ? new ListDecoder(listed, settings, catalog)
        : of(settings.destination().table(), settings, catalog);
  }

  /** For one of the {@link Destination#targets}. */
  static RecordDecoder of(String target, DecodeSettings settings, SharedCatalog catalog) {
    Query query = settings.queryOf(target);
    Lookups lookups = new TableLookups(catalog, settings.refresh());
    if (query instanceof Aggregation totals) {
      return new AggregatingDecoder(target, totals, settings, lookups, catalog);
    }
    RecordDecoder tables =
        settings.destination() instanceof Destination.Routed
            ? new RoutingDecoder(settings, catalog)
            : new TableDecoder(target, settings, catalog);
    Mapping mapping = settings.mappingOf(target);
    if (mapping != null) {
      return new MappingDecoder(target, mapping, settings, tables);
    }
    RecordDecoder plain =
        settings.format().format() == Format.DEBEZIUM
            ? new MirrorDecoder(tables, settings, catalog)
            : tables;
    return query instanceof Projection projection
        ? new ProjectingDecoder(target, projection, settings, lookups, plain)
        : plain;
  }

  /**
   * Hands on a run at a time. For each target, a record that is not blank or filtered out has its
   * rows in them, or is bad in exactly one.
   */
  public abstract void decode(Input input, Consumer<DecodedRun> out);

  /** The UUID of the anchor table that this run was decoded for. */
  abstract String anchor(DecodedRun run);

  /**
   * The columns by which rows replace others. Empty if there are none, or if each table has its
   * own.
   */
  List<String> key() {
    return List.of();
  }

  /** Makes the next decode load the tables' metadata again. */
  abstract void expire();

  /** Tears down the users' functions. */
  @Override
  public void close() {}
}
