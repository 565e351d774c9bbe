package dev.calve.internal.schema;

import static java.util.stream.Collectors.toSet;

import dev.calve.internal.schema.convert.FieldLookup;
import dev.calve.internal.schema.convert.TypeText;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Works out a mirror's next schema. A column keeps its field id wherever its old values still mean
 * the same, so that files of the last schema can be read with the next.
 *
 * @param before the last schema that was planned, or else the table's own
 * @param fixed the ids of the columns that the table is partitioned or sorted by
 * @param keepsRows whether rows of earlier schemas stay, and so must their columns
 */
public record MirrorSchema(Schema before, Set<Integer> fixed, boolean keepsRows) {
  /**
   * What is known of a column that the next schema must have.
   *
   * @param formerName its name in the schema before; null if it is new
   * @param keepsType whether it may keep the type that it has there
   */
  public record Lineage(@Nullable String formerName, Predicate<Type> keepsType) {}

  /**
   * The schema that has the wanted columns.
   *
   * @param wanted its ids mean nothing
   * @param isDropped whether a column that is no longer wanted came from the source
   * @param ids gives those of new fields
   */
  public Schema next(
      Schema wanted,
      Function<NestedField, Lineage> lineage,
      Predicate<NestedField> isDropped,
      IntSupplier ids) {
    List<NestedField> columns = new ArrayList<>();
    Set<Integer> key = new HashSet<>();
    for (NestedField field : wanted.columns()) {
      Lineage known = lineage.apply(field);
      NestedField old =
          known.formerName == null ? null : FieldLookup.find(before.asStruct(), known.formerName);
      NestedField next = old == null ? null : continued(old, field, known);
      if (next == null) {
        next =
            NestedField.optional(
                ids.getAsInt(),
                field.name(),
                TypeUtil.assignFreshIds(field.type(), ids::getAsInt),
                field.doc());
      }
      columns.add(next);
      if (wanted.identifierFieldIds().contains(field.fieldId()) && Keys.canIdentify(next.type())) {
        key.add(next.fieldId());
      }
    }
    Set<Integer> taken = columns.stream().map(NestedField::fieldId).collect(toSet());
    for (NestedField old : before.columns()) {
      if (!taken.contains(old.fieldId())
          && (keepsRows || fixed.contains(old.fieldId()) || !isDropped.test(old))) {
        boolean isNameTaken = FieldLookup.find(StructType.of(columns), old.name()) != null;
        columns.add(
            NestedField.from(old)
                .asOptional()
                .withName(isNameTaken ? old.name() + "_" + old.fieldId() : old.name())
                .build());
      }
    }
    columns.replaceAll(
        field ->
            key.contains(field.fieldId())
                ? field.asRequired()
                : before.identifierFieldIds().contains(field.fieldId())
                    ? field.asOptional()
                    : field);
    return new Schema(columns, key);
  }

  /** The old field under its new name, or null if another must take its place. */
  private @Nullable NestedField continued(NestedField old, NestedField wanted, Lineage lineage) {
    NestedField.Builder next = NestedField.from(old).withName(wanted.name());
    if (isSame(old.type(), wanted.type()) || lineage.keepsType.test(old.type())) {
      return next.build();
    } else if (widens(old.type(), wanted.type())) {
      return next.ofType(wanted.type()).build();
    }
    return fixed.contains(old.fieldId()) ? next.build() : null;
  }

  /** Whether they differ at most in their ids. */
  static boolean isSame(Type one, Type other) {
    return TypeText.print(one).equals(TypeText.print(other));
  }

  public static boolean widens(Type from, Type to) {
    return from.isPrimitiveType()
        && to.isPrimitiveType()
        && TypeUtil.isPromotionAllowed(from, to.asPrimitiveType());
  }
}
