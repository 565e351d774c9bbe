package dev.calve.internal.decode;

import dev.calve.internal.batch.TableRows;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.Retry;
import dev.calve.internal.schema.Evolution;
import dev.calve.internal.schema.TableRules;
import dev.calve.internal.schema.WriteMode;
import dev.calve.internal.schema.WriteSupport;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.schema.convert.Conversion;
import dev.calve.internal.schema.convert.EvolutionPolicy;
import dev.calve.internal.schema.convert.SchemaRequests;
import dev.calve.internal.table.CurrentTable;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.Replacements;
import dev.calve.internal.table.SharedCatalog;
import dev.calve.internal.table.TableHandle;
import dev.calve.option.SchemaChanges;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.StructType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decodes records for one table as it is, and changes its schema when they need that. */
final class TableDecoder extends RecordDecoder {
  private static final Logger LOG = LoggerFactory.getLogger(TableDecoder.class);

  /** One change may not do, as another writer may add the same column with a narrower type. */
  private static final int MOST_CHANGES = 3;

  private static final int MOST_REMEMBERED = 100;

  final CurrentTable current;
  private final String name;
  private final DecodeSettings settings;
  private final TableRules rules;
  private final SharedCatalog catalog;
  private final Evolution evolution;
  private final Set<String> warnedOf = new HashSet<>();
  private @Nullable SchemaVersion version;

  /**
   * One schema of the table.
   *
   * @param covered the writer schemas that are known to fit it with no change
   */
  private record SchemaVersion(
      String uuid, Schema schema, EvolutionPolicy policy, Set<StructType> covered) {
    boolean isOf(PinnedTable table) {
      return uuid.equals(table.uuid()) && schema.schemaId() == table.table().schema().schemaId();
    }
  }

  TableDecoder(String name, DecodeSettings settings, SharedCatalog catalog) {
    this.name = name;
    this.settings = settings;
    this.rules = settings.rules().of(name);
    this.catalog = catalog;
    this.evolution = new Evolution(rules);
    this.current = new CurrentTable(catalog, name, settings.refresh());
  }

  @Override
  public void decode(Input input, Consumer<DecodedRun> out) {
    decode(input, input.all(), out);
  }

  @Override
  String anchor(DecodedRun run) {
    return run.rows() != null ? run.rows().uuid() : current.recent().uuid();
  }

  @Override
  List<String> key() {
    return rules.writeMode() instanceof WriteMode.Upsert upsert
        ? upsert.keyIn(current.recent().table().schema())
        : List.of();
  }

  @Override
  void expire() {
    current.expire();
  }

  void decode(Input input, int[] indexes, Consumer<DecodedRun> out) {
    for (int from = 0; from < indexes.length; ) {
      PinnedTable table = current.recent();
      SchemaVersion used = versionOf(table);
      DecodePass pass = decodePass(input, indexes, from, table);
      try {
        for (int i = 0; i < MOST_CHANGES && wantsChange(pass, table); i++) {
          Map<String, String> refused = evolve(pass, used);
          table = current.reload();
          boolean isSame = used.isOf(table);
          if (!isSame) {
            used = versionOf(table);
            pass = decodePass(input, indexes, from, table);
          }
          Schema schema = used.schema();
          pass.explain(needs -> refusal(refused, needs, schema));
          if (isSame) {
            break;
          }
        }
      } catch (BadOptionException e) {
        // These records would come again at each start, so they must not stop the job.
        pass.explain(needs -> Optional.ofNullable(e.getMessage()));
      }
      warnOf(pass.conversion.leftOut());
      TableRows rows =
          pass.rows.size() == 0 && pass.changes.isEmpty()
              ? null
              : new TableRows(name, used.uuid(), used.schema(), pass.rows, pass.changes);
      out.accept(new DecodedRun(name, rows, pass.badRecords));
      from = pass.end;
    }
  }

  /** A row for each of the records, if they are only appended and all fit the table as it is. */
  Optional<TableRows> decodeIfAllFit(Input input) {
    PinnedTable table = current.recent();
    SchemaVersion used = versionOf(table);
    if (!(rules.writeMode().resolve(used.schema(), false) instanceof WriteMode.Append)) {
      return Optional.empty();
    }
    DecodePass pass = decodePass(input, input.all(), 0, table);
    return pass.rows.size() == input.size()
            && !wantsChange(pass, table)
            && pass.conversion.leftOut().isEmpty()
        ? Optional.of(new TableRows(name, used.uuid(), used.schema(), pass.rows, List.of()))
        : Optional.empty();
  }

  private DecodePass decodePass(Input input, int[] indexes, int from, PinnedTable table) {
    SchemaVersion used = versionOf(table);
    Conversion conversion =
        new Conversion(settings.epochUnit(), settings.format().text().dateOrder(), used.policy());
    conversion.partitionBy(table.table().spec());
    return new DecodePass(input, indexes, from, used.schema(), conversion, name, rules.writeMode());
  }

  private SchemaVersion versionOf(PinnedTable table) {
    if (version == null || !version.isOf(table)) {
      Table checked = WriteSupport.check(table).table();
      version =
          new SchemaVersion(
              table.uuid(),
              Replacements.of(checked).schema(),
              rules.evolutionPolicy(checked),
              new HashSet<>());
    }
    return version;
  }

  private boolean wantsChange(DecodePass pass, PinnedTable table) {
    SchemaVersion used = versionOf(table);
    List<StructType> declared = pass.conversion.declared();
    if (!pass.needingChange.isEmpty()) {
      return true;
    }
    if (used.policy().changes() != SchemaChanges.EVOLVE || used.covered().containsAll(declared)) {
      return false;
    }
    // Judged on the table at hand, so that a schema which fits needs no catalog.
    if (rules.change(table, pass::describe).isPresent()) {
      return true;
    }
    if (used.covered().size() > MOST_REMEMBERED) {
      used.covered().clear();
    }
    used.covered().addAll(declared);
    return false;
  }

  /** Returns why the catalog refused each column that it did. */
  private Map<String, String> evolve(DecodePass pass, SchemaVersion used) {
    TableHandle handle = new TableHandle(catalog::get, name);
    return Retry.run(
        "change the schema of " + name,
        Retry.OUTAGE,
        () ->
            evolution.apply(
                handle,
                table ->
                    draft -> {
                      pass.describe(draft);
                      // Field ids mean nothing in a table that was re-created meanwhile.
                      if (table.uuid().equals(used.uuid())) {
                        draft.request(pass.requests);
                      }
                    }));
  }

  private static Optional<String> refusal(
      Map<String, String> refused, SchemaRequests needs, Schema schema) {
    List<String> paths =
        needs.lacking() != null
            ? List.of(needs.lacking())
            : needs.columns().map(schema::findColumnName).toList();
    // A record that lacks a whole struct names the struct, but the catalog refuses its fields.
    return refused.entrySet().stream()
        .filter(column -> paths.stream().anyMatch(path -> isWithin(column.getKey(), path)))
        .map(Map.Entry::getValue)
        .findFirst();
  }

  private static boolean isWithin(String path, String parent) {
    return (path + ".").regionMatches(true, 0, parent + ".", 0, parent.length() + 1);
  }

  private void warnOf(Set<String> leftOut) {
    for (String path : leftOut) {
      if (warnedOf.add(path)) {
        LOG.warn(
            "The column {} was dropped from {}, so its values are left out. To get it back, add it"
                + " to the table or name it in --columnTypes.",
            BadRecord.quote(path),
            name);
      }
    }
  }
}
