package dev.calve.internal.pipeline.mirror;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.Retry;
import dev.calve.internal.decode.DecodeSettings;
import dev.calve.internal.decode.RoutedTableSetup;
import dev.calve.internal.ledger.Bookmark;
import dev.calve.internal.ledger.History;
import dev.calve.internal.ledger.Ledger;
import dev.calve.internal.ledger.LedgerView;
import dev.calve.internal.ledger.OwedFiles;
import dev.calve.internal.ledger.Receipt;
import dev.calve.internal.ledger.mirror.MirrorRejects;
import dev.calve.internal.ledger.mirror.Request;
import dev.calve.internal.ledger.mirror.SourceDocuments;
import dev.calve.internal.ledger.mirror.TableLayout;
import dev.calve.internal.schema.MirrorSchema;
import dev.calve.internal.schema.TableRules;
import dev.calve.internal.source.MirrorTargets;
import dev.calve.internal.table.CommitPriority;
import dev.calve.internal.table.Destination;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.SharedCatalog;
import dev.calve.internal.table.TableHandle;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** A job's mirrors in its catalog. */
public final class MirrorTables implements MirrorTargets {
  private final DecodeSettings settings;
  private final Destination destination;
  private final Duration patience;
  private final SharedCatalog catalog;
  private final SourceDocuments documents;

  private record Opener(DecodeSettings settings, Duration patience) implements Factory {
    @Override
    public MirrorTargets open() {
      return new MirrorTables(settings, patience);
    }
  }

  private MirrorTables(DecodeSettings settings, Duration patience) {
    this.settings = settings;
    this.destination = settings.destination();
    this.patience = patience;
    this.catalog = new SharedCatalog(destination.catalog());
    this.documents = new SourceDocuments(catalog::get, destination.sourceTable(), patience);
  }

  /** {@code patience} is how long they wait out an outage of the catalog. */
  public static Factory of(DecodeSettings settings, Duration patience) {
    return new Opener(settings, patience);
  }

  @Override
  public SourceDocuments documents() {
    return documents;
  }

  @Override
  public TableLayout.Target plan(Wanted wanted, @Nullable TableLayout before) {
    MirrorRules rules = rulesFor(wanted);
    TableRules.Planned planned = rules.plan();
    String name = wanted.table();
    if (before == null
        || !before.target().table().equals(name)
        || findIntact(before.target()).isEmpty()) {
      create(name, planned);
    }
    return commit(
        "give a schema to " + name,
        name,
        table -> {
          boolean isSame = before != null && before.target().uuid().equals(table.uuid());
          Schema next =
              rules.next(table.table(), isSame ? before : null, table.metadata().lastColumnId());
          widenPartitionColumns(table, next);
          return rules.target(table, register(table, next));
        });
  }

  @Override
  public Optional<TableLayout.Target> adopt(Wanted wanted) {
    MirrorRules rules = rulesFor(wanted);
    return find(wanted.table())
        .filter(table -> !isRolledBack(table))
        .filter(table -> columns(rules.adopted(table)).equals(columns(table.table().schema())))
        .map(table -> rules.target(table, table.table().schema()));
  }

  @Override
  public boolean exists(TableLayout.Target target) {
    return find(target.table()).filter(table -> table.uuid().equals(target.uuid())).isPresent();
  }

  @Override
  public boolean suits(Wanted wanted, TableLayout layout) {
    return wanted.table().equals(layout.target().table())
        && findIntact(layout.target())
            .filter(table -> rulesFor(wanted).areMetBy(table, layout))
            .isPresent();
  }

  @Override
  public void removeOlderRejects(Map<String, String> generations) {
    if (find(destination.rejectsTable()).isPresent()) {
      commit(
          "remove old rejects from " + destination.rejectsTable(),
          destination.rejectsTable(),
          table -> {
            MirrorRejects.removeOlder(table, destination.pipelineId(), generations);
            return generations;
          });
    }
  }

  @Override
  public void file(Request request) {
    if (find(destination.anchor())
        .flatMap(anchor -> Bookmark.in(History.read(anchor, destination.pipelineId()).ledger()))
        .isEmpty()) {
      throw new BadOptionException(
          "Cannot find a job that has mirrored a database to %s. Give the job's --table and --pipelineId."
              .formatted(destination.table()));
    }
    request.file(documents, handle(destination.anchor()), destination.pipelineId());
  }

  @Override
  public void forgetRequests(Collection<String> ids) {
    commit(
        "commit to " + destination.anchor(),
        destination.anchor(),
        anchor -> {
          Request.forget(anchor, ids);
          return ids;
        });
  }

  @Override
  public Optional<Comparison> compare(LedgerView ledger, TableLayout layout, List<String> links) {
    String name = layout.target().table();
    Ledger.SnapshotMark owing = ledger.ledger().snapshot();
    boolean isOwed =
        ledger.ledger().owed().stream().anyMatch(staged -> staged.table().equals(name));
    return find(name)
        .filter(
            table ->
                owing == null
                    || !isOwed
                    || new OwedFiles(ledger.anchor().uuid(), owing.sequence(), List.of(), null)
                        .isPaidTo(table, Receipt.OfRows.key(destination)))
        .map(table -> new RowComparison(table.table(), layout, links, settings, catalog));
  }

  @Override
  public void close() {
    catalog.close();
  }

  private Optional<PinnedTable> findIntact(TableLayout.Target target) {
    return find(target.table())
        .filter(table -> table.uuid().equals(target.uuid()) && !isRolledBack(table));
  }

  private MirrorRules rulesFor(Wanted wanted) {
    return new MirrorRules(
        settings.rules().of(wanted.table()), settings.queryOf(wanted.table()), wanted);
  }

  private void create(String name, TableRules.Planned planned) {
    if (destination instanceof Destination.Single) {
      Retry.run(
          "prepare " + name,
          patience,
          () -> settings.rules().of(name).prepareMirror(handle(name), planned));
      return;
    }
    String refusal =
        new RoutedTableSetup(
                catalog::get, destination, settings.rules(), settings.onTableLoss(), patience)
            .setUp(Map.of(name, (rules, handle) -> rules.prepareMirror(handle, planned)))
            .get(name);
    if (refusal != null) {
      throw new BadOptionException(refusal);
    }
  }

  /** This cannot wait for the copy, whose partition values have the types of the current schema. */
  private static void widenPartitionColumns(PinnedTable pinned, Schema next) {
    Table table = pinned.table();
    for (PartitionField field : table.spec().fields()) {
      Type now = table.schema().findType(field.sourceId());
      Type wanted = next.findType(field.sourceId());
      if (now != null
          && wanted != null
          && !now.equals(wanted)
          && MirrorSchema.widens(now, wanted)) {
        table
            .updateSchema()
            .updateColumn(table.schema().findColumnName(field.sourceId()), wanted.asPrimitiveType())
            .commit();
      }
    }
  }

  /** Reserves a schema's field ids, and returns it with the id that the table gives it. */
  private Schema register(PinnedTable table, Schema schema) {
    Function<PinnedTable, Optional<Schema>> known =
        in -> in.table().schemas().values().stream().filter(schema::sameSchema).findFirst();
    return known
        .apply(table)
        .orElseGet(
            () -> {
              table.commit(next -> next.addSchema(schema));
              // A REST catalog numbers schemas by itself.
              return known.apply(handle(table.name()).load()).orElseThrow();
            });
  }

  private static Map<Integer, String> columns(Schema schema) {
    return schema.columns().stream()
        .collect(
            Collectors.toMap(
                NestedField::fieldId,
                field -> field.name().toLowerCase(Locale.ROOT) + ":" + field.type()));
  }

  private boolean isRolledBack(PinnedTable table) {
    return Receipt.OfRows.undone(table, Receipt.OfRows.key(destination)).isPresent();
  }

  private Optional<PinnedTable> find(String name) {
    return Retry.run("read " + name, patience, handle(name)::find);
  }

  private <T> T commit(String action, String table, Function<PinnedTable, T> attempt) {
    TableHandle handle = handle(table);
    return CommitPriority.commit(
        action, patience, handle, any -> {}, () -> attempt.apply(handle.load()));
  }

  private TableHandle handle(String name) {
    return new TableHandle(catalog::get, name);
  }
}
