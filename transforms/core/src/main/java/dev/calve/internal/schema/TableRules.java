package dev.calve.internal.schema;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.schema.convert.EvolutionPolicy;
import dev.calve.internal.schema.convert.FieldLookup;
import dev.calve.internal.schema.convert.FixedTypes;
import dev.calve.internal.schema.convert.FormerNames;
import dev.calve.internal.schema.convert.ReservedNames;
import dev.calve.internal.schema.convert.TypeText;
import dev.calve.internal.schema.query.Query;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.Replacements;
import dev.calve.internal.table.TableHandle;
import dev.calve.option.SchemaChanges;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortDirection;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * What the user asks of the table.
 *
 * @param formatVersion null for an existing table's version, or for 2 in a new table
 */
public record TableRules(
    DeclaredTypes declared,
    Layout layout,
    Map<String, String> properties,
    @Nullable Integer formatVersion,
    SchemaChanges changes,
    Keys keys)
    implements Serializable {

  /** A table as it will be once the job has started. */
  public record Planned(Schema schema, PartitionSpec spec, SortOrder order) {
    /** For when nothing is known yet. The first records bring the columns and the layout. */
    public static final Planned NO_COLUMNS =
        new Planned(new Schema(), PartitionSpec.unpartitioned(), SortOrder.unsorted());

    public String describe() {
      StringBuilder text =
          new StringBuilder(
              schema.columns().isEmpty() ? "Columns: from the first records\n" : "Columns:\n");
      for (NestedField field : schema.columns()) {
        text.append("  " + field.name() + ": " + TypeText.print(field.type()));
        text.append(field.isRequired() ? ", required\n" : "\n");
      }
      if (spec.isPartitioned()) {
        text.append(
            spec.fields().stream()
                .map(f -> term(f.sourceId(), f.transform()))
                .collect(joining(", ", "Partitioned by: ", "\n")));
      }
      if (order.isSorted()) {
        text.append(
            order.fields().stream()
                .map(
                    f ->
                        term(f.sourceId(), f.transform())
                            + (f.direction() == SortDirection.DESC ? " desc" : ""))
                .collect(joining(", ", "Sorted by: ", "\n")));
      }
      return text.toString();
    }

    private String term(int sourceId, Transform<?, ?> transform) {
      return new LayoutTerm(
              String.valueOf(schema.findColumnName(sourceId)), transform.toString(), false, true)
          .toString();
    }
  }

  public WriteMode writeMode() {
    return WriteMode.of(keys);
  }

  /** Plans a table that does not exist yet. */
  public Planned plan(String name, Consumer<Draft> input) {
    Draft draft = new Draft(new Schema(), List.of(), declared.pinned());
    if (!name.equals(Query.EVENTS)) {
      draft.reserveNames();
    }
    Set<String> identifiers = describe(draft, FormerNames.NONE, FormerNames.NONE, input);
    Schema drafted = draft.toSchema();
    WriteSupport.checkVersion(name, drafted, requireNonNullElse(formatVersion, 2));
    Schema schema =
        new Schema(
            drafted.columns(),
            identifiers.stream()
                .map(key -> drafted.findField(key).fieldId())
                .collect(Collectors.toSet()));
    new KeyChecks(name, schema, Map.of()).check(writeMode());
    return new Planned(schema, layout.spec(name, schema), layout.order(name, schema));
  }

  /**
   * Plans the mirror of a table with these columns. A type that {@code --columnTypes} gives a
   * column of some other table adds none here.
   */
  public Planned planMirror(String name, StructType columns, List<String> key) {
    Schema all =
        new TableRules(declared, new Layout("", ""), properties, formatVersion, changes, keys)
            .plan(
                name,
                draft -> {
                  draft.offer(columns);
                  draft.suggestKey(key);
                })
            .schema();
    List<NestedField> ordered =
        Stream.of(
                columns.fields(),
                DeclaredTypes.parse(declared.schemaJson()).columns(),
                writeMode().addedColumns())
            .flatMap(List::stream)
            .map(field -> Stream.of(field.name(), ReservedNames.substitute(field.name())))
            .flatMap(
                names ->
                    names
                        .flatMap(each -> Stream.ofNullable(FieldLookup.find(all.asStruct(), each)))
                        .limit(1))
            .distinct()
            .toList();
    Schema schema =
        TypeUtil.assignIncreasingFreshIds(new Schema(ordered, all.identifierFieldIds()));
    return new Planned(schema, layout.spec(name, schema), layout.order(name, schema));
  }

  /**
   * Creates a mirror as planned, or gives it the options' properties and layout. No column changes.
   */
  public PinnedTable prepareMirror(TableHandle handle, Planned plan) {
    return new TableRules(
            new DeclaredTypes("", ""), layout, properties, formatVersion, changes, Keys.NONE)
        .prepare(handle, () -> plan, draft -> {});
  }

  /** Whether an option names the type of a column, or of a field within it. */
  public boolean namesTypeOf(String column) {
    return declared.columns().anyMatch(column::equalsIgnoreCase);
  }

  /** Plans the changes to a table that exists. */
  public Planned plan(PinnedTable existing, Consumer<Draft> input) {
    Table table = change(existing, input, true).map(Transaction::table).orElse(existing.table());
    checkKeys(table, existing);
    return new Planned(Replacements.of(table).schema(), table.spec(), table.sortOrder());
  }

  /** Creates the table as planned, or else gives it what the options and the input need. */
  public PinnedTable prepare(TableHandle handle, Supplier<Planned> plan, Consumer<Draft> input) {
    PinnedTable table = findOrCreate(handle, plan);
    new Evolution(this, true).apply(handle, base -> input);
    return loadAndCheckKeys(handle, table);
  }

  /** Like {@link #prepare}, but adds no columns: they have to wait for the first records. */
  public PinnedTable prepareWithoutColumns(TableHandle handle) {
    return loadAndCheckKeys(handle, findOrCreate(handle, () -> Planned.NO_COLUMNS));
  }

  private PinnedTable findOrCreate(TableHandle handle, Supplier<Planned> plan) {
    PinnedTable table = handle.find().orElseGet(() -> createOrLeaveEmpty(handle, plan.get()));
    // Also a new table is checked, as another job may have made it first, and differently.
    checkAgainst(table);
    setProperties(table);
    return table;
  }

  private PinnedTable loadAndCheckKeys(TableHandle handle, PinnedTable before) {
    PinnedTable ready = handle.load();
    checkKeys(ready.table(), before);
    return ready;
  }

  /** How far records may change this table. Its first columns come from them under every policy. */
  public EvolutionPolicy evolutionPolicy(Table table) {
    Schema schema = Replacements.of(table).schema();
    Set<String> required = declared.required();
    Map<Integer, Integer> parents = TypeUtil.indexParents(schema.asStruct());
    for (int key : schema.identifierFieldIds()) {
      for (Integer id = key; id != null; id = parents.get(id)) {
        required.add(schema.findColumnName(id).toLowerCase(Locale.ROOT));
      }
    }
    return new EvolutionPolicy(
        schema.columns().isEmpty() ? SchemaChanges.EVOLVE : changes,
        declared.pinned(),
        path -> required.contains(path.toLowerCase(Locale.ROOT)),
        FormerNames.of(table),
        table.properties().containsKey(TableHandle.CREATED),
        FixedTypes.of(table, keys.named().toList()));
  }

  public PinnedTable create(TableHandle handle, Planned plan) {
    return handle.loadOrCreate(
        plan.schema(),
        table ->
            table
                .withPartitionSpec(plan.spec())
                .withSortOrder(plan.order())
                .withProperties(properties)
                .withProperty(
                    TableProperties.FORMAT_VERSION,
                    String.valueOf(requireNonNullElse(formatVersion, 2))));
  }

  /**
   * The catalog may refuse a table for one of its columns. It is then created with none, and {@link
   * Evolution} finds those that can be added.
   */
  private PinnedTable createOrLeaveEmpty(TableHandle handle, Planned plan) {
    try {
      return create(handle, plan);
    } catch (RuntimeException withColumns) {
      try {
        return create(handle, Planned.NO_COLUMNS);
      } catch (RuntimeException e) {
        throw withColumns;
      }
    }
  }

  /** Refuses options that name a column which no table can have. */
  void checkNames() {
    declared.columns().forEach(name -> ReservedNames.check("--columnTypes or --schema", name));
    layout.columns().forEach(name -> ReservedNames.check("--partitionBy or --sortBy", name));
    keys.named()
        .forEach(name -> ReservedNames.check("--primaryKey, --versionColumn or --dedupeBy", name));
  }

  /** Refuses options that contradict a table that exists. */
  public void checkAgainst(PinnedTable table) {
    int actual = WriteSupport.check(table).metadata().formatVersion();
    if (formatVersion != null && formatVersion != actual) {
      throw new BadOptionException(
          "Cannot use --formatVersion=%d: %s has version %d. Leave the option out."
              .formatted(formatVersion, table.name(), actual));
    }
    if (!table.table().schema().columns().isEmpty()) {
      layout.checkAgainst(table.table());
    }
  }

  /** The change that gives a table what the input needs. It is not committed, and may be empty. */
  public Optional<Transaction> change(PinnedTable table, Consumer<Draft> input) {
    return change(table, input, false);
  }

  /** Only at the start do the options bring back a column that was dropped or renamed. */
  Optional<Transaction> change(PinnedTable table, Consumer<Draft> input, boolean atStart) {
    Map<String, String> renames =
        atStart ? WriteSupport.renames(table.table(), declared) : Map.of();
    Transaction transaction = renaming(table, renames);
    Schema stored = transaction.table().schema();
    Schema before = Replacements.of(transaction.table()).schema();
    Draft draft = new Draft(before, table.table().specs().values(), declared.pinned());
    draft.reserveNames();
    draft.knowReplacements(transaction.table());
    FormerNames former = FormerNames.of(transaction.table());
    Set<String> identifiers = describe(draft, atStart ? FormerNames.NONE : former, former, input);
    UpdateSchema update = transaction.updateSchema();
    boolean evolves = atStart && layout.evolves() && !before.columns().isEmpty();
    FixedTypes fixed = FixedTypes.of(table.table(), keys.named().toList());
    if (!draft.applyTo(update, stored)) {
      Transaction alone = renaming(table, renames);
      boolean isChanged = Retyping.beginAll(draft, alone, table.table(), fixed);
      return (evolves && layout.applyTo(table.name(), alone)) || isChanged || !renames.isEmpty()
          ? Optional.of(alone)
          : Optional.empty();
    }
    WriteSupport.checkVersion(table.name(), update.apply(), table.metadata().formatVersion());
    if (before.columns().isEmpty()) {
      update.setIdentifierFields(identifiers);
    }
    update.commit();
    Retyping.beginAll(draft, transaction, table.table(), fixed);
    if (evolves || before.columns().isEmpty()) {
      layout.applyTo(table.name(), transaction);
    }
    return Optional.of(transaction);
  }

  /**
   * Tells a draft all that the options and the input ask. Returns a first schema's identifier
   * fields.
   */
  private Set<String> describe(
      Draft draft, FormerNames forOptions, FormerNames forInput, Consumer<Draft> input) {
    draft.useFormerNames(forOptions);
    declared.applyTo(draft);
    draft.suggestKey(keys.primaryKey());
    draft.useFormerNames(forInput);
    input.accept(draft);
    draft.checkInference();
    if (draft.hasColumns()) {
      draft.useFormerNames(forOptions);
      draft.declareAdded(writeMode().addedColumns());
    }
    return declared.identifierFields().isEmpty() && writeMode() instanceof WriteMode.Upsert
        ? draft.requireKey()
        : declared.identifierFields();
  }

  private static Transaction renaming(PinnedTable table, Map<String, String> renames) {
    Transaction transaction = table.table().newTransaction();
    if (!renames.isEmpty()) {
      UpdateSchema update = transaction.updateSchema();
      renames.forEach(update::renameColumn);
      update.commit();
    }
    return transaction;
  }

  private void checkKeys(Table table, PinnedTable before) {
    try {
      if (!table.schema().columns().isEmpty()) {
        new KeyChecks(
                before.name(),
                Replacements.of(table).schema(),
                FormerNames.of(table).in(FormerNames.ROW))
            .check(writeMode());
      }
    } catch (Layout.MissingColumnException e) {
      // Only a table with no columns can wait for its first records.
      throw before.table().schema().columns().isEmpty()
          ? e
          : new BadOptionException(String.valueOf(e.getMessage()), e);
    }
  }

  private void setProperties(PinnedTable table) {
    if (!table.table().properties().entrySet().containsAll(properties.entrySet())) {
      UpdateProperties update = table.table().updateProperties();
      properties.forEach(update::set);
      update.commit();
    }
  }
}
