package dev.calve.internal.schema;

import dev.calve.internal.schema.convert.FieldLookup;
import dev.calve.internal.schema.convert.ReservedNames;
import dev.calve.option.ChangeMode;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** The options that choose a table's {@link WriteMode}, as the user gave them. */
public record Keys(
    List<String> primaryKey,
    @Nullable String versionColumn,
    ChangeMode mode,
    @Nullable Dedupe dedupe)
    implements Serializable {
  public static final Keys NONE = new Keys(List.of(), null, ChangeMode.MIRROR, null);

  /** The column that marks a soft-deleted row. */
  public static final String DELETED = "_deleted";

  private static final Set<TypeID> VERSION_TYPES =
      Set.of(TypeID.INTEGER, TypeID.LONG, TypeID.DATE, TypeID.TIMESTAMP);

  public Keys {
    primaryKey = List.copyOf(primaryKey);
  }

  /** Iceberg's rule for identifier fields. */
  public static boolean canIdentify(Type type) {
    return type.isPrimitiveType()
        && type.typeId() != TypeID.FLOAT
        && type.typeId() != TypeID.DOUBLE;
  }

  public static boolean canBeVersion(Type type) {
    return VERSION_TYPES.contains(type.typeId());
  }

  /** The column that marks soft deletes, under its own name or its substitute. */
  public static Optional<NestedField> deletedColumn(Schema table) {
    return Stream.of(ReservedNames.substitute(DELETED), DELETED)
        .flatMap(name -> Stream.ofNullable(FieldLookup.find(table.asStruct(), name)))
        .findFirst();
  }

  /** The columns that these options name. */
  Stream<String> named() {
    Stream<String> ofDedupe =
        dedupe == null
            ? Stream.empty()
            : Stream.concat(dedupe.columns().stream(), Stream.ofNullable(dedupe.time()));
    return Stream.of(primaryKey.stream(), Stream.ofNullable(versionColumn), ofDedupe)
        .flatMap(names -> names);
  }
}
