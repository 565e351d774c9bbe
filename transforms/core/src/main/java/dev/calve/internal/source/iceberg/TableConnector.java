package dev.calve.internal.source.iceberg;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.ledger.Origin;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.ledger.StreamKind;
import dev.calve.internal.schema.WriteSupport;
import dev.calve.internal.source.Connector;
import dev.calve.internal.source.Cursor;
import dev.calve.internal.source.Start;
import dev.calve.internal.table.CatalogSpec;
import dev.calve.internal.table.Destination;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.Replacements;
import dev.calve.internal.table.TableHandle;
import dev.calve.option.Format;
import java.time.Duration;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * An Iceberg table as a source. A backfill of one snapshot is split into shards, a stream each. One
 * more stream, the tail, has the changes of each later snapshot.
 *
 * @param uuid the table's UUID at launch, when {@code schemaJson} was read too
 * @param end the last snapshot to read, or {@link Snapshots#NONE} for none; null to go on for ever
 * @param isSample whether to read the current rows, wherever the pipeline begins
 * @param ignoresDeletes whether to pass over other engines' snapshots that only remove rows
 */
public record TableConnector(
    CatalogSpec catalog,
    String table,
    String uuid,
    String schemaJson,
    Start start,
    Duration pollInterval,
    @Nullable Long end,
    boolean isSample,
    boolean ignoresDeletes)
    implements Connector {
  private static final int MOST_SHARDS = 64;
  private static final long SHARD_BYTES = 256L << 20;

  /** Refuses a table that is missing or cannot be read. */
  public static TableConnector of(
      CatalogSpec catalog, String table, Start start, Duration pollInterval) {
    PinnedTable found = load(catalog, table);
    Schema schema = Replacements.of(found.table()).schema();
    WriteSupport.checkTypes(table, schema.columns());
    return new TableConnector(
        catalog,
        table,
        found.uuid(),
        SchemaParser.toJson(schema),
        start,
        pollInterval,
        null,
        false,
        false);
  }

  public TableConnector ignoringDeletes(boolean ignores) {
    return new TableConnector(
        catalog, table, uuid, schemaJson, start, pollInterval, end, isSample, ignores);
  }

  @Override
  public boolean waitsForCommits() {
    return true;
  }

  @Override
  public boolean isBounded() {
    return end != null;
  }

  @Override
  public Connector untilNow() {
    return new TableConnector(
        catalog, table, uuid, schemaJson, start, pollInterval, now(), isSample, ignoresDeletes);
  }

  @Override
  public Connector forSample() {
    return new TableConnector(
        catalog,
        table,
        uuid,
        schemaJson,
        new Start(null, null, null),
        pollInterval,
        now(),
        true,
        ignoresDeletes);
  }

  @Override
  public Format onlyFormat() {
    return Format.PARQUET;
  }

  @Override
  public Connector writingTo(Destination destination, Duration commitInterval) {
    if (destination.catalog().properties().equals(catalog.properties())
        && destination.includes(table)) {
      throw new BadOptionException(
          "Cannot write to "
              + table
              + ", which is being read: its rows would go round for ever. Choose another --table.");
    }
    return this;
  }

  @Override
  public boolean tellsExtent() {
    return true;
  }

  /** The origin holds the backfill's number of shards, and the snapshot before the tail. */
  @Override
  public Origin resolveOrigin() {
    Table source = load(catalog, table).table();
    long head = end != null ? end : Snapshots.id(source.currentSnapshot());
    Long millis = start.millis();
    long shards = 0;
    long base = head;
    if (start.snapshot() != null) {
      base = Snapshots.before(source, start.snapshot());
    } else if (millis != null) {
      base = Snapshots.lastBefore(source, head, millis);
    } else if (head != Snapshots.NONE) {
      long bytes = Snapshots.total(source.snapshot(head), SnapshotSummary.TOTAL_FILE_SIZE_PROP);
      shards = Math.min(MOST_SHARDS, 1 + bytes / SHARD_BYTES);
    }
    return new Origin(Map.of(tail(), Position.of(shards).withProof(Long.toString(base))));
  }

  @Override
  public Schema metadata() {
    return SchemaParser.fromJson(schemaJson);
  }

  @Override
  public Cursor open(Origin origin) {
    Position began = (isSample ? resolveOrigin() : origin).of(tail());
    if (began.isStart()) {
      throw new RefusedException(
          "Cannot go on reading "
              + table
              + ": this pipeline began with another source, or the table was re-created. To read it"
              + " from its start, choose a new --pipelineId.");
    }
    return new TableCursor(this, (int) began.part(0), Long.parseLong(began.proof()));
  }

  /** The table as it is now. */
  public Table load() {
    return load(catalog, table).table();
  }

  String tail() {
    return StreamKind.TABLE.stream(table + "/" + uuid);
  }

  String shard(int index) {
    return tail() + "/" + index;
  }

  private long now() {
    return end != null ? end : Snapshots.id(load(catalog, table).table().currentSnapshot());
  }

  private static PinnedTable load(CatalogSpec spec, String table) {
    return TableHandle.readAtLaunch("read " + table, spec, table, found -> found)
        .orElseThrow(
            () ->
                new BadOptionException(
                    "Cannot read "
                        + table
                        + ": there is no such table. Check --sourceTable, and its catalog."));
  }
}
