package dev.calve.internal.schema;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.schema.convert.TypeText;
import dev.calve.option.ChangeMode;
import java.util.List;
import java.util.TreeSet;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * How records take effect in a table. {@link #of} gives the mode that the options ask for, and
 * {@link #resolve} the one that holds for a given table and input.
 */
public sealed interface WriteMode {

  /** The mode of rows that are not summed up. */
  static WriteMode of(Keys keys) {
    if (keys.mode() == ChangeMode.LOG) {
      return new ChangeLog();
    }
    Upsert upsert =
        new Upsert(keys.primaryKey(), keys.versionColumn(), keys.mode() == ChangeMode.SOFT_DELETE);
    return keys.dedupe() == null ? upsert : new DropDuplicates(keys.dedupe(), upsert);
  }

  /** {@code hasChanges} says whether the records are changes, and not plain rows. */
  default WriteMode resolve(Schema table, boolean hasChanges) {
    return this;
  }

  /** The columns that the table needs besides those of the records. Their ids mean nothing. */
  default List<NestedField> addedColumns() {
    return List.of();
  }

  /** Whether a record is compared with the table's rows, to replace one or to be dropped. */
  default boolean matchesRows() {
    return this instanceof Upsert || this instanceof DropDuplicates;
  }

  /** Whether records must be committed in the order of their source. */
  default boolean needsOrder() {
    return this instanceof Upsert || this instanceof ChangeLog;
  }

  /** Refuses what cannot be done without a key, for a source that brings no key of its own. */
  default void requireKey(String table, Schema schema, boolean hasChanges) {}

  /** Each record adds a row. */
  record Append() implements WriteMode {}

  /**
   * A record replaces the row with its key. A change from a source table with no key is matched by
   * its whole old row instead, which only each change can tell. Plain rows with no key are
   * appended.
   *
   * @param primaryKey empty if no option names the key
   * @param softDeletes whether a deleted row stays, with {@link Keys#DELETED} set
   */
  record Upsert(List<String> primaryKey, @Nullable String versionColumn, boolean softDeletes)
      implements WriteMode {
    /** The key's columns: those of the option, or else the table's identifier fields. */
    public List<String> keyIn(Schema table) {
      return primaryKey.isEmpty()
          ? List.copyOf(new TreeSet<>(table.identifierFieldNames()))
          : primaryKey;
    }

    @Override
    public WriteMode resolve(Schema table, boolean hasChanges) {
      return hasChanges || !keyIn(table).isEmpty() ? this : new Append();
    }

    @Override
    public List<NestedField> addedColumns() {
      return softDeletes ? TypeText.fields(Keys.DELETED + ":boolean") : List.of();
    }

    @Override
    public void requireKey(String table, Schema schema, boolean hasChanges) {
      if ((hasChanges || versionColumn != null || softDeletes) && keyIn(schema).isEmpty()) {
        String action =
            hasChanges
                ? "apply changes from files"
                : versionColumn != null ? "use --versionColumn" : "use --changeMode=soft-delete";
        throw new BadOptionException(
            "Cannot " + action + " without a key for " + table + ": name one with --primaryKey.");
      }
    }
  }

  /** Each change adds a row, with columns that say what it did. */
  record ChangeLog() implements WriteMode {
    public static final String OPERATION = "_op";
    public static final String TIME = "_changed_at";
    public static final String BEFORE = "_before";
    public static final String SOURCE = "_source";
    public static final String UNCHANGED = "_unchanged";

    @Override
    public WriteMode resolve(Schema table, boolean hasChanges) {
      return hasChanges ? this : new Append();
    }

    @Override
    public List<NestedField> addedColumns() {
      return TypeText.fields(
          "%s:string,%s:timestamptz,%s:string,%s:string,%s:list<string>"
              .formatted(OPERATION, TIME, BEFORE, SOURCE, UNCHANGED));
    }
  }

  /**
   * A record adds a row unless it repeats one.
   *
   * @param keyOptions the options for a key. They change no row, but are checked all the same
   */
  record DropDuplicates(Dedupe by, Upsert keyOptions) implements WriteMode {
    @Override
    public List<NestedField> addedColumns() {
      return keyOptions.addedColumns();
    }

    @Override
    public void requireKey(String table, Schema schema, boolean hasChanges) {
      keyOptions.requireKey(table, schema, hasChanges);
    }
  }
}
