package dev.calve.internal.decode;

import dev.calve.internal.batch.Changes;
import dev.calve.internal.batch.RowKey;
import dev.calve.internal.batch.TableRows;
import dev.calve.internal.column.StructColumn;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.ledger.Completeness;
import dev.calve.internal.ledger.History;
import dev.calve.internal.ledger.Origin;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.schema.query.Aggregation;
import dev.calve.internal.schema.query.Lookups;
import dev.calve.internal.schema.query.Retractions;
import dev.calve.internal.table.CurrentTable;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.SharedCatalog;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/** Sums records up into what they add to each group. A commit folds that into the table's rows. */
final class AggregatingDecoder extends RecordDecoder {

  private final Aggregation query;
  private final DecodeSettings settings;
  private final String name;
  private final CurrentTable current;
  private final CurrentTable anchor;
  private final Lookups lookups;
  private @Nullable TableState known;

  /**
   * What one version of the anchor's metadata says of this pipeline.
   *
   * @param closedMicros the event time up to which windows take no more records
   * @param skippedRows whether the totals began after the start of their source
   */
  private record TableState(PinnedTable table, long closedMicros, boolean skippedRows) {}

  AggregatingDecoder(
      String name,
      Aggregation query,
      DecodeSettings settings,
      Lookups lookups,
      SharedCatalog catalog) {
    this.lookups = lookups;
    this.query = query;
    this.settings = settings;
    this.name = name;
    this.current = new CurrentTable(catalog, name, settings.refresh());
    this.anchor = new CurrentTable(catalog, settings.destination().anchor(), settings.refresh());
  }

  @Override
  public void decode(Input input, Consumer<DecodedRun> out) {
    if (input.hasChanges() && !input.hasWholeRows()) {
      throw new BadOptionException("Cannot sum up changes that lack their old rows.");
    }
    PinnedTable table = current.recent();
    TableState state = stateOf(anchor.recent());
    Schema schema = table.table().schema();
    RowKey key =
        new RowKey(
            List.of(Aggregation.column(table.table(), Aggregation.GROUP).fieldId()), true, null);
    long until = input.canBeLate() ? state.closedMicros() : Long.MIN_VALUE;
    QueryRows.forEach(
        input,
        query,
        settings,
        lookups,
        events -> {
          if (!events.deletes.isEmpty()) {
            Retractions.check(query, name, List::of);
            if (state.skippedRows()) {
              throw mayLackRows();
            }
          }
          Aggregation.Groups groups = sum(events, until);
          events.rejectRowless("Cannot take a tombstone out of a total: it has no row.");
          Changes folds = new Changes(key, schema);
          groups.forEach(folds::addFold);
          TableRows rows =
              folds.size() == 0
                  ? null
                  : new TableRows(
                      name,
                      table.uuid(),
                      schema,
                      StructColumn.of(schema.columns()),
                      List.of(folds));
          out.accept(new DecodedRun(name, rows, events.badRecords, events.read));
        });
  }

  @Override
  String anchor(DecodedRun run) {
    return run.rows() != null ? run.rows().uuid() : current.recent().uuid();
  }

  @Override
  void expire() {
    current.expire();
    anchor.expire();
  }

  /**
   * A record counts with all its rows or with none, so if only some fail, the rest are summed
   * again. A user's function may then fail for others.
   */
  private Aggregation.Groups sum(QueryRows events, long until) {
    Aggregation.Groups groups = query.newGroups();
    Map<Integer, BadRecord> failures = groups.add(events.rows, events.deletes, until);
    events.reject(failures);
    while (failures.keySet().stream().anyMatch(events::hasSiblings)) {
      int[] rows =
          IntStream.range(0, events.rows.size()).filter(row -> !events.isRejected(row)).toArray();
      StructColumn sound = StructColumn.of(query.from().type().fields());
      BitSet deletes = new BitSet();
      for (int row : rows) {
        deletes.set(sound.size(), events.deletes.get(row));
        sound.add(events.rows, row);
      }
      groups = query.newGroups();
      failures =
          groups.add(sound, deletes, until).entrySet().stream()
              .collect(Collectors.toMap(each -> rows[each.getKey()], Map.Entry::getValue));
      events.reject(failures);
    }
    return groups;
  }

  @SuppressWarnings("ReferenceEquality") // It only saves parsing the same properties again.
  private TableState stateOf(PinnedTable table) {
    if (known == null || known.table() != table) {
      String pipelineId = settings.destination().pipelineId();
      Completeness marks = History.read(table, pipelineId).ledger().completeness();
      known =
          new TableState(
              table,
              marks == null || marks.closed() == null ? Long.MIN_VALUE : marks.closed() * 1000,
              Origin.read(table, pipelineId).filter(Origin::skippedRows).isPresent());
    }
    return known;
  }

  private RefusedException mayLackRows() {
    return new RefusedException(
        "Cannot take a deleted row out of the totals in "
            + name
            + ": they began at a --startFrom, so they may never have had it. Start from earliest,"
            + " on a new table, and leave rows out with WHERE.");
  }
}
