package dev.calve.internal.decode;

import dev.calve.internal.batch.TableRows;
import dev.calve.internal.format.mirror.RowsHeader;
import dev.calve.internal.ledger.mirror.TableLayout;
import dev.calve.internal.schema.TableRules;
import dev.calve.internal.schema.WriteMode;
import dev.calve.internal.schema.convert.Conversion;
import dev.calve.internal.schema.convert.EvolutionPolicy;
import dev.calve.internal.schema.convert.FixedTypes;
import dev.calve.internal.schema.convert.FormerNames;
import dev.calve.internal.table.CurrentTable;
import dev.calve.internal.table.SharedCatalog;
import dev.calve.option.SchemaChanges;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;

/**
 * Decodes a database's rows for the schema that their reader has planned, which may be that of a
 * copy that readers do not see yet. So no record changes a schema.
 */
final class MirrorDecoder extends RecordDecoder {
  private final RecordDecoder others;
  private final DecodeSettings settings;
  private final SharedCatalog catalog;
  private final Map<String, CurrentTable> tables = new HashMap<>();

  /** Each table's last schema, by its JSON. */
  private final Map<String, Map.Entry<String, Schema>> schemas = new HashMap<>();

  /** {@code others} takes the records that are not a mirror's. */
  MirrorDecoder(RecordDecoder others, DecodeSettings settings, SharedCatalog catalog) {
    this.others = others;
    this.settings = settings;
    this.catalog = catalog;
  }

  @Override
  public void decode(Input input, Consumer<DecodedRun> out) {
    RowsHeader header = input.mirror();
    if (header == null) {
      others.decode(input, out);
      return;
    }
    TableLayout.Target target = header.target();
    String name = target.table();
    Schema schema = schemaOf(target);
    TableRules rules = settings.rules().of(name);
    WriteMode mode = input.hasChanges() ? rules.writeMode() : new WriteMode.Append();
    boolean isMarker = header.part() != null && !header.part().kind().hasRows();
    int[] indexes = input.all();
    for (int from = 0; from < indexes.length || isMarker; ) {
      DecodePass pass =
          new DecodePass(
              input, indexes, from, schema, conversion(target, schema, rules), name, mode);
      TableRows rows =
          pass.rows.size() == 0 && pass.changes.isEmpty() && !isMarker
              ? null
              : new TableRows(name, target.uuid(), schema, pass.rows, pass.changes, header.part());
      out.accept(new DecodedRun(name, rows, pass.badRecords));
      from = pass.end;
      isMarker = false;
    }
  }

  @Override
  String anchor(DecodedRun run) {
    return others.anchor(run);
  }

  @Override
  void expire() {
    others.expire();
    tables.values().forEach(CurrentTable::expire);
  }

  private Schema schemaOf(TableLayout.Target target) {
    Map.Entry<String, Schema> last = schemas.get(target.table());
    if (last == null || !last.getKey().equals(target.schema())) {
      last = Map.entry(target.schema(), SchemaParser.fromJson(target.schema()));
      schemas.put(target.table(), last);
    }
    return last.getValue();
  }

  private Conversion conversion(TableLayout.Target target, Schema schema, TableRules rules) {
    Conversion conversion =
        new Conversion(
            settings.epochUnit(),
            settings.format().text().dateOrder(),
            new EvolutionPolicy(
                rules.changes() == SchemaChanges.REJECT
                    ? SchemaChanges.REJECT
                    : SchemaChanges.IGNORE,
                any -> true,
                any -> true,
                FormerNames.onlySubstitutes(schema),
                false,
                FixedTypes.NONE));
    tables
        .computeIfAbsent(
            target.table(), name -> new CurrentTable(catalog, name, settings.refresh()))
        .find()
        .ifPresent(table -> conversion.partitionBy(table.table().spec()));
    return conversion;
  }
}
