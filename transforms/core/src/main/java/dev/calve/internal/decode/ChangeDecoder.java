package dev.calve.internal.decode;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.batch.Changes;
import dev.calve.internal.batch.Changes.Step;
import dev.calve.internal.batch.KeyBytes;
import dev.calve.internal.batch.RowKey;
import dev.calve.internal.column.StructColumn;
import dev.calve.internal.format.Change;
import dev.calve.internal.format.Change.Operation;
import dev.calve.internal.ledger.rejects.Reason;
import dev.calve.internal.schema.Keys;
import dev.calve.internal.schema.WriteMode;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.schema.convert.Conversion;
import dev.calve.internal.schema.convert.StructSlot;
import dev.calve.internal.table.ResettableProperties;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Decodes upserts and deletes into new rows, and the steps by which a commit applies them. */
final class ChangeDecoder implements IntPredicate {
  private static final RowKey ANY_KEY = new RowKey(List.of(), true, null);

  private static final byte[] NO_KEY = new byte[0];

  private final Input input;
  private final String table;
  private final Schema schema;
  private final WriteMode.Upsert mode;
  private final StructSlot row;
  private final Conversion conversion;
  private final IntPredicate rows;
  private final List<String> tableKey;
  private final Map<List<String>, Optional<KeyReader>> uniqueKeys = new HashMap<>();
  private final Map<List<String>, Optional<KeyReader>> wholeRowKeys = new HashMap<>();
  private final List<Changes> changes;
  private final ChangeOrigins origins;
  private @Nullable EarlyTombstone early;

  ChangeDecoder(
      Input input,
      String table,
      Schema schema,
      WriteMode.Upsert mode,
      StructSlot row,
      Conversion conversion,
      List<Changes> changes) {
    this.input = input;
    this.table = table;
    this.schema = schema;
    this.mode = mode;
    this.row = row;
    this.conversion = conversion;
    this.changes = changes;
    this.rows = input.decoder(row);
    this.tableKey = mode.keyIn(schema);
    this.origins = new ChangeOrigins(input);
  }

  /** A step is added only after the record's last check, as a rejected record must leave none. */
  @Override
  public boolean test(int index) {
    Change change = input.change(index);
    if (change == null) {
      input.requireOwnKey(index, tableKey);
      return !input.hasChanges() && rows.test(index) && writeRow();
    }
    origins.startRecord(change);
    if (input.isReplayed()
        && (change.operation() == Operation.TRUNCATE || !change.unchanged().isEmpty())) {
      throw new BadRecord(
          Reason.MISSING_VALUE,
          "Cannot replay a truncate, or a change that leaves unchanged values out: the rows that"
              + " it was for may have changed since. Snapshot them again.");
    }
    switch (change.operation()) {
      case TRUNCATE -> truncate(index);
      case DELETE, TOMBSTONE -> delete(index, change);
      default -> {
        try {
          return rows.test(index) && writeChange(index, change);
        } catch (BadRecord bad) {
          removeOldRow(change);
          throw bad;
        }
      }
    }
    return false;
  }

  /** A mirror must not go on showing the old values of a row whose new ones are rejected. */
  private void removeOldRow(Change change) {
    KeyReader key = input.mirror() == null ? null : reader(keyNames(change), change).orElse(null);
    Change.Image image = change.before() != null ? change.before() : change.after();
    if (key != null && image != null && (key.definition.unique() || change.before() != null)) {
      KeyReader.Found old = readOld(key, image);
      if (old != null) {
        runFor(key.definition).add(Step.DELETE, old.bytes(), old.bytes().length, RowKey.NO_VERSION);
      }
    }
  }

  /** Null also if a mirror's old row does not fit the table, which therefore never got it. */
  private KeyReader.@Nullable Found readOld(KeyReader key, Change.Image image) {
    try {
      return key.read(image);
    } catch (BadRecord bad) {
      if (input.mirror() == null || bad.reason() == Reason.MISSING_VALUE) {
        throw bad;
      }
      return null;
    }
  }

  private void truncate(int index) {
    askForColumns(index);
    if (conversion.needsSchemaChange()) {
      return;
    }
    Changes run = runFor(ANY_KEY);
    if (origins.isNoted) {
      run.addChecked(
          Step.TRUNCATE_SOURCE, NO_KEY, NO_KEY, input.reject(index, table, unsafeTruncate()));
    } else {
      run.add(Step.TRUNCATE, NO_KEY, 0, RowKey.NO_VERSION);
    }
  }

  private boolean writeRow() {
    if (!conversion.needsSchemaChange()) {
      KeyReader key = uniqueKey(tableKey).orElseThrow(() -> noKey(tableKey));
      KeyBytes bytes = keyOfNewRow(key, tableKey);
      long version = versionOfNewRow(key);
      markNotDeleted();
      runFor(key.definition).add(writeStep(key), bytes.array(), bytes.length(), version);
    }
    return true;
  }

  private boolean writeChange(int index, Change change) {
    if (conversion.needsSchemaChange()) {
      return true;
    }
    List<String> names = keyNames(change);
    KeyReader key = reader(names, change).orElseThrow(() -> noKey(names));
    KeyBytes bytes = keyOfNewRow(key, names);
    long version = versionOfNewRow(key);
    markNotDeleted();
    Change.Image before = change.operation() == Operation.UPDATE ? change.before() : null;
    KeyReader.Found old = before == null ? null : readOld(key, before);
    // With no schema, the column of an unchanged value may not exist yet. The old row still
    // must, so the change is a patch unless unknown columns are ignored.
    boolean isPatch =
        !change.unchanged().isEmpty()
            && !(row.ignoresUnknown() && ids(change.unchanged()).isEmpty());
    if (!key.definition.unique()
        && (isPatch
            || (change.operation() == Operation.UPDATE && old == null && !isMirrored(before)))) {
      throw noKey(names);
    }
    if (isPatch) {
      byte[] own = bytes.copy();
      List<Integer> kept = ids(change.unchanged());
      int last = row.rows().size() - 1;
      Changes.Patch patch =
          new Changes.Patch(
              kept,
              kept.size() < change.unchanged().size(),
              old != null ? old.bytes() : isNewKey(change) ? NO_KEY : own,
              input.reject(index, table, noOldRow()));
      runFor(key.definition).addPatch(Step.PATCH, own, version, patch, row.rows(), last);
      row.rows().truncate(last);
    } else if (old != null && !key.definition.unique()) {
      runFor(key.definition)
          .addChecked(
              Step.UPDATE_EQUAL,
              bytes.copy(),
              old.bytes(),
              input.reject(index, table, noEqualRow()));
    } else {
      runFor(key.definition).add(writeStep(key, change), bytes.array(), bytes.length(), version);
    }
    if (old != null && key.definition.unique() && !old.is(bytes)) {
      remove(key, old);
    }
    return true;
  }

  private KeyBytes keyOfNewRow(KeyReader key, List<String> names) {
    KeyBytes bytes = key.ofRows.encode(row.rows(), row.rows().size() - 1);
    if (bytes == null) {
      throw noKey(names);
    }
    return bytes;
  }

  private long versionOfNewRow(KeyReader key) {
    long version = key.ofRows.version(row.rows(), row.rows().size() - 1);
    if (version == RowKey.NO_VERSION && mode.versionColumn() != null && key.definition.unique()) {
      throw new BadRecord(
          Reason.MISSING_VALUE,
          "Cannot apply a record with no whole number or time in the version column "
              + BadRecord.quote(mode.versionColumn())
              + ".");
    }
    return version;
  }

  /** A record's own value stays, as the source may be another table with soft deletes. */
  private void markNotDeleted() {
    if (mode.softDeletes()) {
      int flag = row.indexOf(Keys.DELETED);
      if (flag < 0 || row.rows().field(flag).isNull(row.rows().size() - 1)) {
        row.amend(Keys.DELETED, false);
      }
    }
  }

  /**
   * Debezium sends a change of key as a delete and an insert. No other insert leaves values out.
   */
  private static boolean isNewKey(Change change) {
    return change.operation() == Operation.INSERT;
  }

  private Step writeStep(KeyReader key) {
    boolean mayBeLate = key.definition.versionField() != null && input.span() == null;
    return mayBeLate ? Step.LATE_WRITE : Step.WRITE;
  }

  private Step writeStep(KeyReader key, Change change) {
    if (key.definition.versionField() == null || !origins.isInOrder) {
      return writeStep(key);
    }
    // A key that is used again may start its versions again.
    return change.operation() == Operation.INSERT ? Step.INSERT : Step.ORDERED_WRITE;
  }

  private void delete(int index, Change change) {
    List<String> names = keyNames(change);
    boolean isTombstone = change.operation() == Operation.TOMBSTONE;
    KeyReader key = reader(names, change).orElse(null);
    if (key == null && isTombstone) {
      // A Debezium tombstone is skipped: it follows a delete, which brings the columns.
      if (!input.hasChanges()) {
        early = early != null ? early : new EarlyTombstone(names, mode);
        early.addTo(
            changes, requireNonNull(change.key()), input.reject(index, table, noKey(names)));
      }
      return;
    }
    if (key == null) {
      // The key's columns come from the old row. The delete must not be skipped, as an earlier
      // record with its key may still be decoded.
      askForColumns(index);
      if (!conversion.needsSchemaChange()) {
        throw noKey(names);
      }
      return;
    }
    KeyReader.Found old = change.before() == null ? null : readOld(key, change.before());
    if (old == null
        && isMirrored(change.before())
        && (!key.definition.unique() || mode.primaryKey().isEmpty())) {
      return;
    }
    if (old == null && change.key() != null && key.definition.unique()) {
      old = key.read(change.key());
    }
    // A delete that finds no equal row is rejected, except from an Iceberg table: read from a
    // later start, that has deletes of rows which it never gave.
    if (old != null && !key.definition.unique() && !input.hasWholeRows()) {
      runFor(key.definition)
          .addChecked(
              Step.DELETE_EQUAL,
              old.bytes(),
              old.bytes(),
              input.reject(index, table, noEqualRow()));
    } else if (old != null) {
      remove(key, old);
    } else if (!(isTombstone && input.hasChanges())) {
      // Debezium's tombstones follow a delete, which has the columns that their key may lack.
      throw noKey(names);
    }
  }

  private boolean isMirrored(Change.@Nullable Image oldRow) {
    return oldRow != null && input.mirror() != null;
  }

  /** Lets a record that adds no row say which columns the table should have. */
  private void askForColumns(int index) {
    if (rows.test(index)) {
      row.rows().truncate(row.rows().size() - 1);
    }
  }

  private void remove(KeyReader key, KeyReader.Found old) {
    if (!mode.softDeletes() || !key.definition.unique()) {
      runFor(key.definition).add(Step.DELETE, old.bytes(), old.bytes().length, old.version());
      return;
    }
    StructColumn values = row.rows();
    int next = values.size();
    List<Integer> kept = new ArrayList<>();
    for (int i = 0; i < row.fieldCount(); i++) {
      NestedField field = schema.columns().get(i);
      if (!key.copy(field, old, values.field(i))) {
        values.field(i).addNull();
        kept.add(field.fieldId());
      }
    }
    values.endRow();
    row.amend(Keys.DELETED, true);
    kept.removeAll(ids(List.of(Keys.DELETED)));
    runFor(key.definition)
        .addPatch(
            Step.PATCH,
            old.bytes(),
            old.version(),
            new Changes.Patch(kept, true, old.bytes(), null),
            values,
            next);
    values.truncate(next);
  }

  /** Empty for a source table with no key. */
  private List<String> keyNames(Change change) {
    Change.Image key = input.hasChanges() ? change.key() : null;
    return key != null && mode.primaryKey().isEmpty() ? key.names() : tableKey;
  }

  /** Empty if the table lacks one of the key's columns. */
  private Optional<KeyReader> reader(List<String> names, Change change) {
    return names.isEmpty() ? wholeRowKey(change) : uniqueKey(names);
  }

  private Optional<KeyReader> uniqueKey(List<String> names) {
    return uniqueKeys.computeIfAbsent(
        names,
        any -> {
          List<Integer> ids = ids(names);
          Integer version =
              ids(Stream.ofNullable(mode.versionColumn()).toList()).stream()
                  .filter(id -> Keys.canBeVersion(schema.findType(id)))
                  .findFirst()
                  .orElse(null);
          return ids.size() < names.size()
              ? Optional.empty()
              : Optional.of(new KeyReader(new RowKey(ids, true, version), schema, conversion));
        });
  }

  /** Where the source table has no key, all of a row's columns stand in for one. */
  private Optional<KeyReader> wholeRowKey(Change change) {
    Change.Image image = change.before() != null ? change.before() : change.after();
    return image == null
        ? Optional.empty()
        : wholeRowKeys.computeIfAbsent(
            image.names(),
            all ->
                Optional.of(ids(all))
                    .filter(ids -> !ids.isEmpty())
                    .map(ids -> new KeyReader(new RowKey(ids, false, null), schema, conversion)));
  }

  private List<Integer> ids(Collection<String> names) {
    return row.fieldsNamed(names).stream().map(NestedField::fieldId).toList();
  }

  private Changes runFor(RowKey key) {
    Changes run = changes.isEmpty() ? null : changes.get(changes.size() - 1);
    if (run == null || !run.key().equals(key)) {
      run = new Changes(key, schema);
      changes.add(run);
    }
    origins.noteIn(run);
    return run;
  }

  private static BadRecord unsafeTruncate() {
    return new BadRecord(
        Reason.UNROUTABLE,
        "Cannot apply a truncate: the table also has rows of another source table, or later changes"
            + " from another partition. Route by {table} from topics of one partition, and snapshot"
            + " the source table again. If it was only renamed, start the job once with "
            + ResettableProperties.flag(ResettableProperties.ORIGINS, "")
            + " before its next truncate.");
  }

  private BadRecord noEqualRow() {
    if (input.mirror() != null) {
      return lacksRow();
    }
    return new BadRecord(
        Reason.MISSING_VALUE,
        "Cannot apply a change to a table with no key: no row equals its old one. If that row came"
            + " later, from another partition, replay this with --replaceNewer. If not, give the"
            + " source table a primary key, and snapshot it again.");
  }

  private BadRecord noOldRow() {
    if (input.mirror() != null) {
      return lacksRow();
    }
    return new BadRecord(
        Reason.MISSING_VALUE,
        "Cannot apply a change that leaves unchanged values out: the table has no row to take"
            + " them from. Snapshot the source table again, or give it REPLICA IDENTITY FULL.");
  }

  private static BadRecord lacksRow() {
    return new BadRecord(
        Reason.MISSING_VALUE,
        "Cannot apply a change to a row that the mirror lacks. Run calve replay, which has it read"
            + " again.");
  }

  private static BadRecord noKey(List<String> names) {
    return new BadRecord(
        Reason.MISSING_VALUE,
        names.isEmpty()
            ? "Cannot apply a change that has neither a key nor its whole old row. Name a key with"
                + " --primaryKey, or give the source table REPLICA IDENTITY FULL."
            : "Cannot apply a record that lacks a value for its key, "
                + BadRecord.quote(String.join(",", names))
                + ".");
  }
}
