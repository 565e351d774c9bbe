package dev.calve.internal.source.cdc;

import static java.util.function.Predicate.not;

import dev.calve.internal.ledger.mirror.Definition;
import dev.calve.internal.ledger.mirror.SourceColumn;
import dev.calve.internal.ledger.mirror.SourceType;
import dev.calve.internal.ledger.mirror.TableLayout;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.schema.convert.FieldLookup;
import dev.calve.internal.source.cdc.database.FoundTable;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/**
 * Judges a change of a table's definition. The catalog shows only the present, and the reader may
 * be far behind. So a change is one of the schema alone only where that is proven.
 */
final class Migration {
  private Migration() {}

  /** Why rows may have changed with no trace in the log, as a clause. */
  static Optional<String> whyCopied(Definition before, FoundTable now) {
    Set<String> facts = now.definition().facts();
    return facts.containsAll(before.facts())
            && facts.stream().filter(not(before.facts()::contains)).allMatch(now.isHarmless())
        ? whyColumnsAreCopied(before, now)
        : Optional.of("it was rewritten or truncated, or its partitions or types have changed");
  }

  static Optional<String> whyColumnsAreCopied(Definition before, FoundTable table) {
    Definition now = table.definition();
    if (before.columns().equals(now.columns()) && before.lastNumber() == now.lastNumber()) {
      return Optional.empty();
    } else if (now.lastNumber() == 0) {
      return Optional.of("its columns have changed");
    }
    int added = 0;
    for (SourceColumn column : now.columns()) {
      SourceColumn old = before.numbered(column.number()).orElse(null);
      added += old == null ? 1 : 0;
      if (old == null
          ? column.number() <= before.lastNumber() || table.filled().contains(column.number())
          : !keepsValues(old, column)) {
        return Optional.of(
            "its column " + BadRecord.quote(column.name()) + " has values that the log lacks");
      }
    }
    // The log has columns by their place, which is certain only if they have all come or all gone.
    boolean hasDropped = now.columns().size() - added < before.columns().size();
    return now.lastNumber() - before.lastNumber() != added || (added > 0 && hasDropped)
        ? Optional.of("columns were both added and dropped")
        : Optional.empty();
  }

  /** Whether each column that stays has kept its field, and each new one has got a new field. */
  static boolean keepsFields(TableLayout before, TableLayout now) {
    StructType had = SchemaParser.fromJson(before.target().schema()).asStruct();
    StructType has = SchemaParser.fromJson(now.target().schema()).asStruct();
    for (SourceColumn column : now.definition().mirrored()) {
      NestedField field = FieldLookup.find(has, column.name());
      NestedField old =
          before
              .definition()
              .numbered(column.number())
              .map(was -> FieldLookup.find(had, was.name()))
              .orElse(null);
      boolean isNew = before.definition().numbered(column.number()).isEmpty();
      if (field != null
          && (isNew
              ? field.fieldId() <= before.target().lastColumnId()
              : old == null || old.fieldId() != field.fieldId())) {
        return false;
      }
    }
    return true;
  }

  /** The table was not rewritten, so the same kind of type can only have got more room. */
  private static boolean keepsValues(SourceColumn old, SourceColumn now) {
    SourceType had = old.type();
    SourceType has = now.type();
    boolean isSameHash = old.masking().isEmpty() || had.equals(has);
    return old.masking().equals(now.masking())
        && isSameHash
        && had.kind() == has.kind()
        && had.scale() == has.scale()
        && Objects.equals(had.element(), has.element())
        && (old.declared().equals(now.declared())
            || had.kind() == SourceType.Kind.TEXT
            || had.kind() == SourceType.Kind.DECIMAL)
        && Objects.equals(old.charset(), now.charset());
  }
}
