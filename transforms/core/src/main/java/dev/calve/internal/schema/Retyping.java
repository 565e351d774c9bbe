package dev.calve.internal.schema;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.column.Columns;
import dev.calve.internal.column.Containers;
import dev.calve.internal.column.TypeChange;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.schema.convert.FixedTypes;
import dev.calve.internal.schema.convert.TypeText;
import dev.calve.internal.table.ColumnMapping;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.Replacements;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortField;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The schema changes that begin and finish a {@linkplain Replacements change of a column's type}.
 */
public final class Retyping {
  private static final Logger LOG = LoggerFactory.getLogger(Retyping.class);

  private Retyping() {}

  /**
   * Begins those of a draft's changes of type that the table allows, and says whether there were
   * any.
   */
  static boolean beginAll(Draft draft, Transaction transaction, Table table, FixedTypes fixed) {
    boolean changed = false;
    for (Map.Entry<Integer, Type> request : draft.requests.replacements().entrySet()) {
      NestedField column = draft.existing.findField(request.getKey());
      Type type = request.getValue();
      Optional<String> obstacle = fixed.reason(column.fieldId());
      if (obstacle.isEmpty()) {
        obstacle = obstacle(table, column, type);
        if (obstacle.isPresent()
            && type.typeId() == TypeID.DOUBLE
            && !draft.declarations.asked.contains(column.fieldId())) {
          type = TypeChange.roomier(type);
          obstacle = obstacle(table, column, type);
        }
      }
      if (obstacle.isEmpty()) {
        begin(transaction, column.fieldId(), type);
        changed = true;
      } else if (draft.declarations.asked.contains(column.fieldId())) {
        throw new BadOptionException(
            "Cannot make column '%s' of %s a %s: %s. Leave it out of --columnTypes, or start the job on a new --table."
                .formatted(
                    draft.existing.findColumnName(column.fieldId()),
                    table.name(),
                    TypeText.print(type),
                    obstacle.get()));
      }
    }
    return changed;
  }

  /**
   * Adds the column that is to replace one. The contents of a list or map cannot be replaced alone,
   * so for them it adds the whole list or map.
   *
   * @param id in {@link Replacements#schema}
   */
  private static void begin(Transaction transaction, int id, Type type) {
    Replacements replacements = Replacements.of(transaction.table());
    Schema schema = replacements.schema();
    Integer parent = TypeUtil.indexParents(schema.asStruct()).get(id);
    if (parent != null && !schema.findType(parent).isStructType()) {
      begin(transaction, parent, Containers.withContents(schema.findType(parent), any -> type));
      return;
    }
    Schema stored = transaction.table().schema();
    NestedField old = replacements.unfinished().getOrDefault(id, stored.findField(id));
    UpdateSchema update = transaction.updateSchema();
    if (old.fieldId() != id) {
      update.deleteColumn(stored.findColumnName(id));
    }
    int newId =
        ((HasTableOperations) transaction.table()).operations().current().lastColumnId() + 1;
    AtomicInteger ids = new AtomicInteger();
    update
        .makeColumnOptional(stored.findColumnName(old.fieldId()))
        .addColumn(
            parent == null ? null : stored.findColumnName(parent),
            old.name() + "__calve_" + newId,
            TypeUtil.assignFreshIds(type, ids::incrementAndGet),
            old.doc())
        .commit();
    requireNonNull(transaction.table().schema().findField(newId), "the new column");
    Map.Entry<String, String> link = Replacements.property(newId, id);
    transaction.updateProperties().set(link.getKey(), link.getValue()).commit();
  }

  /** Has a replacement that cannot hold one of its column's values replaced in turn. */
  public static void makeRoom(PinnedTable table, ColumnMapping.TooNarrowException cause) {
    NestedField column = Replacements.of(table.table()).schema().findField(cause.columnId);
    if (column == null) {
      // Another job has been first.
      return;
    }
    Type roomier = TypeChange.roomier(column.type());
    if (roomier.equals(column.type())) {
      throw new RefusedException(
          cause.getMessage() + " Give it the type string in --columnTypes.", cause);
    }
    Transaction transaction = table.table().newTransaction();
    begin(transaction, column.fieldId(), roomier);
    transaction.commitTransaction();
    LOG.warn(
        "{} It becomes a {} in {}.", cause.getMessage(), TypeText.print(roomier), table.name());
  }

  /**
   * Drops each old column, and gives its replacement its name and place. All files must be filled.
   */
  public static void finish(Transaction transaction) {
    oldColumnInUse(transaction.table())
        .ifPresent(
            column -> {
              throw new RefusedException(
                  "Cannot finish changing the type of column %s: the table has since been partitioned or sorted by the old one. Start the job with --evolveLayout, and a --partitionBy and --sortBy without it."
                      .formatted(column));
            });
    Map<String, String> before = transaction.table().properties();
    Replacements.of(transaction.table())
        .unfinished()
        .forEach(
            (id, old) -> {
              Schema stored = transaction.table().schema();
              String from = stored.findColumnName(id);
              String to = stored.findColumnName(old.fieldId());
              // Iceberg cannot move a column next to one that the same update drops.
              transaction.updateSchema().moveAfter(from, to).commit();
              transaction
                  .updateSchema()
                  .deleteColumn(to)
                  .renameColumn(from, old.name())
                  .updateColumnDoc(from, old.doc())
                  .commit();
            });
    // Iceberg removes the write properties of a column that it drops, though the name lives on.
    Map<String, String> lost = new HashMap<>(before);
    lost.keySet().removeAll(transaction.table().properties().keySet());
    if (!lost.isEmpty()) {
      UpdateProperties update = transaction.updateProperties();
      lost.forEach(update::set);
      update.commit();
    }
  }

  /** The name of an old column that the table's layout would keep from being dropped. */
  static Optional<String> oldColumnInUse(Table table) {
    Set<Integer> old = Containers.ids(Replacements.of(table).unfinished().values().stream());
    return Stream.concat(
            table.spec().fields().stream().map(PartitionField::sourceId),
            table.sortOrder().fields().stream().map(SortField::sourceId))
        .filter(old::contains)
        .findFirst()
        .map(id -> BadRecord.quote(table.schema().findColumnName(id)));
  }

  /** Why the table's files show that a column cannot get a type. Their bounds do not show all. */
  private static Optional<String> obstacle(Table table, NestedField column, Type type) {
    if (table.currentSnapshot() == null) {
      return Optional.empty();
    }
    try (CloseableIterable<FileScanTask> tasks = table.newScan().includeColumnStats().planFiles()) {
      for (FileScanTask task : tasks) {
        DataFile file = task.file();
        if (file.format() != FileFormat.PARQUET) {
          return Optional.of("not all of the table's files are Parquet");
        }
        if (!(holds(file.lowerBounds(), column, type) && holds(file.upperBounds(), column, type))) {
          return Optional.of("that type cannot hold all of its values");
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Optional.empty();
  }

  private static boolean holds(
      @Nullable Map<Integer, ByteBuffer> bounds, NestedField column, Type type) {
    ByteBuffer bound = bounds == null ? null : bounds.get(column.fieldId());
    if (bound == null || (type.typeId() != TypeID.DOUBLE && type.typeId() != TypeID.DECIMAL)) {
      return true;
    }
    try {
      TypeChange.convert(
          Columns.repeat(column.type(), Conversions.fromByteBuffer(column.type(), bound), 1),
          column.type(),
          type);
      return true;
    } catch (ArithmeticException e) {
      return false;
    }
  }
}
