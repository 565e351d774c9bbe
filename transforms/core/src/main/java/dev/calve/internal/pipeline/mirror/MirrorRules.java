package dev.calve.internal.pipeline.mirror;

import static java.util.stream.Collectors.toSet;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.format.mirror.ColumnTypes;
import dev.calve.internal.ledger.mirror.Definition;
import dev.calve.internal.ledger.mirror.NumberSize;
import dev.calve.internal.ledger.mirror.SourceColumn;
import dev.calve.internal.ledger.mirror.SourceType;
import dev.calve.internal.ledger.mirror.TableLayout;
import dev.calve.internal.schema.Keys;
import dev.calve.internal.schema.MirrorSchema;
import dev.calve.internal.schema.TableRules;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.schema.convert.FieldLookup;
import dev.calve.internal.schema.convert.ReservedNames;
import dev.calve.internal.schema.query.Projection;
import dev.calve.internal.schema.query.Query;
import dev.calve.internal.schema.query.SourceColumns;
import dev.calve.internal.source.MirrorTargets;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.Replacements;
import dev.calve.internal.table.TableHandle;
import dev.calve.option.ChangeMode;
import dev.calve.option.SchemaChanges;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.jspecify.annotations.Nullable;

/** What the options make of a database's table, whatever the catalog has. */
public record MirrorRules(TableRules rules, @Nullable Query query, MirrorTargets.Wanted wanted) {
  /** All the columns that are read, with the types that they get by default. */
  public static StructType sourceColumns(Definition definition, Map<Integer, NumberSize> numbers) {
    AtomicInteger ids = new AtomicInteger();
    return StructType.of(
        definition.mirrored().stream()
            .map(
                column ->
                    NestedField.optional(
                        ids.incrementAndGet(),
                        column.name(),
                        ColumnTypes.of(
                            column.type(),
                            numbers.getOrDefault(column.number(), NumberSize.UNKNOWN),
                            ids::incrementAndGet)))
            .toList());
  }

  /** The table as it would be created. */
  public TableRules.Planned plan() {
    StructType source = sourceColumns(wanted.definition(), wanted.numbers());
    List<NestedField> columns = new ArrayList<>();
    if (query != null) {
      SourceColumns.refusal(query, source)
          .ifPresent(
              why -> {
                throw new RefusedException(why);
              });
    }
    if (keepsRecord()) {
      (query instanceof Projection projection ? projection.hidden().removeFrom(source) : source)
          .fields()
          .forEach(
              field -> columns.add(NestedField.from(field).withName(nameOf(field.name())).build()));
    }
    if (query != null) {
      columns.addAll(query.output().fields());
    }
    requireDistinct(columns);
    AtomicInteger ids = new AtomicInteger();
    List<String> key =
        keepsKey()
            ? wanted.definition().key().stream().map(MirrorRules::nameOf).toList()
            : List.of();
    return rules.planMirror(
        wanted.table(),
        TypeUtil.assignFreshIds(StructType.of(columns), ids::incrementAndGet).asStructType(),
        key);
  }

  /** A table that exists, as a new copy would leave it. */
  public TableRules.Planned plan(PinnedTable existing) {
    Table table = existing.table();
    return new TableRules.Planned(
        next(table, null, existing.metadata().lastColumnId()), table.spec(), table.sortOrder());
  }

  /**
   * The schema that follows the last one that was planned, or else the table's own.
   *
   * @param lastId the highest field id that the table has given out
   */
  Schema next(Table table, @Nullable TableLayout last, int lastId) {
    // The launch makes a table with the source's types of that moment, which may have changed.
    boolean isBlank =
        last == null
            && table.currentSnapshot() == null
            && table.properties().containsKey(TableHandle.CREATED);
    return next(
        table,
        last,
        lastId,
        field ->
            isBlank ? new MirrorSchema.Lineage(field.name(), had -> false) : lineage(field, last));
  }

  /** The schema for a mirror with no planned one, in which each type that will do stays. */
  Schema adopted(PinnedTable table) {
    return next(
        table.table(), null, table.metadata().lastColumnId(), field -> lineage(field, null));
  }

  private Schema next(
      Table table,
      @Nullable TableLayout last,
      int lastId,
      Function<NestedField, MirrorSchema.Lineage> lineage) {
    Schema current = Replacements.of(table).schema();
    if (rules.changes() != SchemaChanges.EVOLVE && !current.columns().isEmpty()) {
      return current;
    }
    Schema before = last == null ? current : withAddedSince(last.target(), current);
    Set<Integer> fixed = new HashSet<>();
    table
        .specs()
        .values()
        .forEach(spec -> spec.fields().forEach(field -> fixed.add(field.sourceId())));
    table.sortOrder().fields().forEach(field -> fixed.add(field.sourceId()));
    Map<Integer, Integer> parents = TypeUtil.indexParents(before.asStruct());
    List.copyOf(fixed)
        .forEach(id -> Stream.iterate(id, Objects::nonNull, parents::get).forEach(fixed::add));
    Predicate<NestedField> cameFromSource =
        last == null
            ? any -> table.properties().containsKey(TableHandle.CREATED)
            : field -> columnFor(field, last.definition()).isPresent();
    return new MirrorSchema(before, fixed, mode() != TableLayout.Mode.REPLACE)
        .next(plan().schema(), lineage, cameFromSource, new AtomicInteger(lastId)::incrementAndGet);
  }

  /** Whether the options would still give each column the type that it was planned with. */
  boolean areMetBy(PinnedTable table, TableLayout last) {
    Schema planned = SchemaParser.fromJson(last.target().schema());
    Schema next = next(table.table(), last, table.metadata().lastColumnId());
    TableLayout.Target now = target(table, planned);
    return now.mode() == last.target().mode()
        && now.keyed() == last.target().keyed()
        && now.appendsCopies() == last.target().appendsCopies()
        && plan().schema().columns().stream()
            .flatMap(field -> Stream.ofNullable(next.asStruct().field(field.name())))
            .allMatch(field -> field.type().equals(planned.findType(field.fieldId())));
  }

  TableLayout.Target target(PinnedTable table, Schema schema) {
    Keys keys = rules.keys();
    List<String> own = wanted.definition().key();
    boolean bySourceKey =
        !own.isEmpty()
            && keepsKey()
            && (keys.primaryKey().isEmpty() || lowerCase(keys.primaryKey()).equals(lowerCase(own)));
    StructType source = sourceColumns(wanted.definition(), wanted.numbers());
    boolean sameTypes =
        own.stream()
            .allMatch(
                name -> {
                  NestedField field = FieldLookup.find(schema.asStruct(), nameOf(name));
                  return field != null
                      && field.type().equals(source.fieldType(name))
                      && wanted.definition().named(name).orElseThrow().type().kind()
                          != SourceType.Kind.BITS;
                });
    return new TableLayout.Target(
        wanted.table(),
        table.uuid(),
        SchemaParser.toJson(schema),
        table.metadata().lastColumnId(),
        mode(),
        !own.isEmpty() && (bySourceKey || !keys.primaryKey().isEmpty()),
        keys.mode() == ChangeMode.MIRROR
            && keys.versionColumn() == null
            && (bySourceKey || keys.primaryKey().isEmpty()),
        bySourceKey
            && sameTypes
            && query == null
            && wanted.definition().keyColumns().stream()
                .allMatch(column -> column.masking().isEmpty()));
  }

  /** In a table with no key, deletes are never soft. */
  private TableLayout.Mode mode() {
    return switch (rules.keys().mode()) {
      case MIRROR -> TableLayout.Mode.REPLACE;
      case SOFT_DELETE ->
          wanted.definition().key().isEmpty() && rules.keys().primaryKey().isEmpty()
              ? TableLayout.Mode.REPLACE
              : TableLayout.Mode.MERGE;
      case LOG -> TableLayout.Mode.APPEND;
    };
  }

  private MirrorSchema.Lineage lineage(NestedField field, @Nullable TableLayout last) {
    boolean isNamed = rules.namesTypeOf(field.name());
    SourceColumn column =
        keepsRecord()
                && !(query instanceof Projection projection
                    && projection.hidden().hides(field.name()))
            ? columnFor(field, wanted.definition()).orElse(null)
            : null;
    if (last == null || column == null) {
      return new MirrorSchema.Lineage(
          field.name(),
          had ->
              (!isNamed && holds(had, field.type(), column))
                  || MirrorSchema.widens(field.type(), had));
    }
    SourceColumn old =
        (wanted.keepsNumbers()
                ? last.definition().numbered(column.number())
                : last.definition().named(column.name()))
            .filter(SourceColumn::mirrored)
            .orElse(null);
    if (old == null) {
      // A column of another engine's, or one that stayed, goes on under its name. One that was just
      // dropped does not.
      return new MirrorSchema.Lineage(
          columnFor(field, last.definition()).isPresent() ? null : field.name(), had -> false);
    }
    boolean isUnchanged =
        old.type().equals(column.type())
            && Objects.equals(
                last.numbers().get(old.number()), wanted.numbers().get(column.number()));
    return new MirrorSchema.Lineage(
        nameOf(old.name()),
        had -> isUnchanged && (!isNamed || MirrorSchema.widens(field.type(), had)));
  }

  /** Whether a column that Calve has not planned takes all of a source's values. */
  private static boolean holds(Type had, Type wanted, @Nullable SourceColumn column) {
    SourceType.Kind kind = column == null ? null : column.type().leaf().kind();
    if (had.isListType() && wanted.isListType()) {
      return holds(had.asListType().elementType(), wanted.asListType().elementType(), column);
    }
    return had.typeId() == TypeID.STRING
        ? wanted.typeId() != TypeID.BINARY
        : (kind == SourceType.Kind.VARYING_BITS && had.typeId() == TypeID.BINARY)
            || (kind == SourceType.Kind.JSON && had.isVariantType())
            || (kind == SourceType.Kind.HSTORE && had.isMapType())
            || (kind == SourceType.Kind.TIME && had.typeId() == TypeID.LONG);
  }

  /** Columns that another engine has added stay. */
  private static Schema withAddedSince(TableLayout.Target last, Schema current) {
    Schema planned = SchemaParser.fromJson(last.schema());
    return new Schema(
        Stream.concat(
                planned.columns().stream(),
                current.columns().stream()
                    .filter(
                        field ->
                            field.fieldId() > last.lastColumnId()
                                && FieldLookup.find(planned.asStruct(), field.name()) == null))
            .toList(),
        planned.identifierFieldIds());
  }

  private boolean keepsRecord() {
    return !(query instanceof Projection projection) || projection.keepsRecord();
  }

  private boolean keepsKey() {
    return !(query instanceof Projection projection)
        || wanted.definition().key().stream().allMatch(projection::keeps);
  }

  private static Optional<SourceColumn> columnFor(NestedField field, Definition definition) {
    return definition.mirrored().stream()
        .filter(column -> nameOf(column.name()).equalsIgnoreCase(field.name()))
        .findFirst();
  }

  static String nameOf(String column) {
    return ReservedNames.has(column) ? ReservedNames.substitute(column) : column;
  }

  private static Set<String> lowerCase(List<String> names) {
    return names.stream().map(name -> name.toLowerCase(Locale.ROOT)).collect(toSet());
  }

  private void requireDistinct(List<NestedField> columns) {
    Set<String> seen = new HashSet<>();
    for (NestedField column : columns) {
      if (!seen.add(column.name().toLowerCase(Locale.ROOT))) {
        throw new BadOptionException(
            ("Cannot give %s two columns named %s, as engines match names without regard to case."
                 + " Rename one, or leave it out with column.exclude.list in --debeziumProperties.")
                .formatted(wanted.table(), BadRecord.quote(column.name())));
      }
    }
  }
}
