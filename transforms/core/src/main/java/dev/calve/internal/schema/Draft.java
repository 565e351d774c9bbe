package dev.calve.internal.schema;

import dev.calve.internal.column.TypeChange;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.Limits;
import dev.calve.internal.schema.convert.FormerNames;
import dev.calve.internal.schema.convert.HiddenFields;
import dev.calve.internal.schema.convert.ReservedNames;
import dev.calve.internal.schema.convert.SchemaRequests;
import dev.calve.internal.table.Replacements;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/** A schema in the making: a table's columns, and what options and records would add to them. */
public final class Draft {
  final FieldDraft root = new FieldDraft(this, null, "", "");
  final SchemaRequests requests = new SchemaRequests();
  final Declarations declarations = new Declarations(this);
  final Schema existing;

  /** Paths must differ in Iceberg, and so must the names that it gives Parquet's columns. */
  private final Set<String> paths = new HashSet<>();

  private final Set<String> parquetNames = new HashSet<>();

  private final List<Runnable> undo = new ArrayList<>();

  private final Predicate<String> keepsType;
  private FormerNames former = FormerNames.NONE;
  private List<String> key = List.of();

  private boolean isObserving;
  private boolean checksNewNames;

  /** By a new column's name in lower case: why it must not be inferred, or empty if it may be. */
  private final Map<String, String> refusals = new HashMap<>();

  private Predicate<String> isReserved = name -> false;
  private int rank;
  private HiddenFields hidden = HiddenFields.NONE;

  /** Iceberg refuses a new column that has the name of a field in any of the table's specs. */
  Draft(Schema existing, Collection<PartitionSpec> specs, Predicate<String> keepsType) {
    this.keepsType = keepsType;
    this.existing = existing;
    root.adopt(NestedField.required(FormerNames.ROW, "row", existing.asStruct()), true);
    specs.forEach(
        spec -> spec.fields().forEach(field -> paths.add(field.name().toLowerCase(Locale.ROOT))));
    checksNewNames = true;
  }

  /** Whether the table has no columns yet. */
  public boolean isFirst() {
    return existing.columns().isEmpty();
  }

  /** Learns from one record. One that passes a limit or needs an unusable name leaves no trace. */
  public void observe(Consumer<FieldDraft> record) {
    undo.clear();
    isObserving = true;
    try {
      record.accept(root);
    } catch (UnusableRecord unusable) {
      undo.forEach(Runnable::run);
    } finally {
      isObserving = false;
    }
  }

  /** Learns nothing of these fields from what a step tells it, but their place among the others. */
  public void hiding(HiddenFields fields, Runnable step) {
    hidden = fields;
    try {
      step.run();
    } finally {
      hidden = HiddenFields.NONE;
    }
  }

  HiddenFields hidden() {
    return hidden;
  }

  /** Takes the types that the input declares, for the columns that nothing else has named. */
  public void offer(StructType fields) {
    if (!isObserving) {
      fields.fields().forEach(field -> allowIfSoftDeleteColumn(field.name()));
    }
    root.adopt(NestedField.required(FormerNames.ROW, "row", fields), false);
  }

  /** Takes the schema that some records were written with, on the terms of {@link #observe}. */
  public void learn(StructType written) {
    observe(row -> offer(written));
  }

  /** Takes the key that a record says its source has, unless one is known. */
  public void suggestKey(List<String> names) {
    key = key.isEmpty() ? names : key;
  }

  /**
   * Makes the key's columns required in a table's first schema, and returns their names if they can
   * identify its rows.
   */
  Set<String> requireKey() {
    List<NestedField> columns =
        root.fields(
            member -> isColumn(member) && key.stream().anyMatch(member.name::equalsIgnoreCase),
            () -> 0);
    if (!isFirst()
        || columns.size() != key.size()
        || !columns.stream().map(NestedField::type).allMatch(Keys::canIdentify)) {
      return Set.of();
    }
    columns.forEach(column -> root.find(column.name()).required = true);
    return columns.stream().map(NestedField::name).collect(Collectors.toSet());
  }

  /** Refuses to infer a column at the top level, unless another of its values allows that. */
  public void refuseInference(String name, String why) {
    if (!hidden.hides(name)) {
      refusals.putIfAbsent(name.toLowerCase(Locale.ROOT), why);
    }
  }

  public void allowInference(String name) {
    refusals.put(name.toLowerCase(Locale.ROOT), "");
  }

  void checkInference() {
    refusals.forEach(
        (name, why) -> {
          FieldDraft column = root.members.get(name);
          if (!why.isEmpty() && column != null && column.given == null) {
            throw new BadOptionException(why);
          }
        });
  }

  boolean hasColumns() {
    return !root.fields(this::isColumn, () -> 0).isEmpty();
  }

  /** Leaves out new columns with Iceberg's reserved names. A query's input may have them. */
  void reserveNames() {
    isReserved = ReservedNames::has;
  }

  /** Takes the columns that a write mode adds, except one whose substitute the table has. */
  void declareAdded(List<NestedField> fields) {
    declarations.declare(
        StructType.of(fields.stream().filter(field -> !hasSubstitute(field.name())).toList()));
  }

  private boolean hasSubstitute(String name) {
    return ReservedNames.has(name) && root.members.containsKey(ReservedNames.substitute(name));
  }

  void allowIfSoftDeleteColumn(String asked) {
    if (ReservedNames.isSoftDeleteColumn(asked) && isReserved.test(asked)) {
      isReserved = isReserved.and(name -> !ReservedNames.isSoftDeleteColumn(name));
    }
  }

  private boolean isColumn(FieldDraft column) {
    return column.id != FieldDraft.NEW || !isReserved.test(column.path);
  }

  public void request(SchemaRequests wanted) {
    wanted.widenings().forEach(this::widen);
    wanted
        .replacements()
        .forEach(
            (id, type) -> {
              // Another worker may have replaced the column already.
              if (existing.findType(id) != null
                  && TypeChange.isPossible(existing.findType(id), type)) {
                requests.replace(id, type);
              }
            });
    for (int id : wanted.optional()) {
      if (existing.findField(id) != null && existing.findField(id).isRequired()) {
        requests.optional().add(id);
      }
    }
  }

  /** A new column of dates in which day and month cannot be told apart, if there is one. */
  public Optional<String> ambiguousDates() {
    return root.all().filter(FieldDraft::hasAmbiguousDates).map(column -> column.path).findFirst();
  }

  /** From here on, a name that a column once had stands for that column, or for its absence. */
  void useFormerNames(FormerNames names) {
    former = names;
  }

  Map<String, Integer> formerNames(int structId) {
    return former.in(structId);
  }

  /** Makes room for a type that the input declares, unless an option names the column's. */
  void widen(FieldDraft column, Type had, Type type) {
    if (keepsType.test(column.path)) {
      return;
    }
    if (column.id != FieldDraft.NEW) {
      widen(column.id, type);
    } else if (TypeUtil.isPromotionAllowed(had, type.asPrimitiveType())) {
      column.given = type;
    }
  }

  void widen(int id, Type type) {
    Type now = existing.findType(id);
    if (now != null
        && !now.equals(type)
        && TypeUtil.isPromotionAllowed(now, type.asPrimitiveType())) {
      requests.widen(id, type);
    }
  }

  /** The schema of a table that is yet to be made. */
  Schema toSchema() {
    AtomicInteger ids = new AtomicInteger();
    return TypeUtil.assignIncreasingFreshIds(
        new Schema(root.fields(this::isColumn, ids::incrementAndGet)));
  }

  /**
   * Takes note of the names that a table's replacements have for now, and of the types that they
   * had.
   */
  void knowReplacements(Table table) {
    Replacements replacements = Replacements.of(table);
    if (!replacements.isEmpty()) {
      TypeUtil.indexNameById(table.schema().asStruct())
          .values()
          .forEach(path -> paths.add(path.toLowerCase(Locale.ROOT)));
      declarations.knowEarlier(
          table.schemas().values().stream().map(replacements::finished).toList());
    }
  }

  /**
   * Adds to an update all that the table lacks, and says whether there was anything.
   *
   * @param stored has the names by which the update knows the columns
   */
  boolean applyTo(UpdateSchema update, Schema stored) {
    AtomicInteger ids = new AtomicInteger();
    boolean changed = !requests.widenings().isEmpty() || !requests.optional().isEmpty();
    requests.optional().forEach(id -> update.makeColumnOptional(stored.findColumnName(id)));
    requests
        .widenings()
        .forEach(
            (id, type) -> update.updateColumn(stored.findColumnName(id), type.asPrimitiveType()));
    for (FieldDraft parent :
        root.all().filter(s -> s.id != FieldDraft.NEW && s.given instanceof StructType).toList()) {
      for (NestedField field :
          parent.fields(
              member -> member.id == FieldDraft.NEW && isColumn(member), ids::incrementAndGet)) {
        String parentName = parent == root ? null : stored.findColumnName(parent.id);
        // Existing rows would lack a value, so only a table's first columns can be required.
        if (field.isRequired() && existing.columns().isEmpty()) {
          update
              .allowIncompatibleChanges()
              .addRequiredColumn(parentName, field.name(), field.type(), field.doc());
        } else {
          update.addColumn(parentName, field.name(), field.type(), field.doc());
        }
        changed = true;
      }
    }
    return changed;
  }

  void onUndo(Runnable step) {
    undo.add(step);
  }

  boolean isObserving() {
    return isObserving;
  }

  int nextRank() {
    return rank++;
  }

  FieldDraft add(FieldDraft parent, String name, Runnable remove) {
    String path = parent == root ? name : parent.path + "." + name;
    String key = path.toLowerCase(Locale.ROOT);
    if (isObserving
        && (name.isEmpty()
            || name.length() > Limits.NAME_LENGTH
            || paths.size() >= Limits.COLUMNS)) {
      throw new UnusableRecord();
    }
    String parquetName = parent.path + "\0" + AvroSchemaUtil.makeCompatibleName(name);
    // Iceberg also knows a field of a list's element by a short path, without "element".
    if (checksNewNames
        && (paths.contains(key)
            || parquetNames.contains(parquetName)
            || existing.findField(path) != null)) {
      throw isObserving
          ? new UnusableRecord()
          : new BadOptionException(
              "Cannot add the column '"
                  + path
                  + "': Iceberg or Parquet could not tell it from another column or partition"
                  + " field. Give it another name.");
    }
    paths.add(key);
    parquetNames.add(parquetName);
    parent.grow(1);
    onUndo(
        () -> {
          parent.grow(-1);
          paths.remove(key);
          parquetNames.remove(parquetName);
          remove.run();
        });
    return new FieldDraft(this, parent, name, path);
  }

  static final class UnusableRecord extends RuntimeException {
    private static final long serialVersionUID = 1L;

    UnusableRecord() {
      super(null, null, false, false);
    }
  }
}
