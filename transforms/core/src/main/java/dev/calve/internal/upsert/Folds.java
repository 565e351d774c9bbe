package dev.calve.internal.upsert;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.batch.BytesColumn;
import dev.calve.internal.batch.Changes;
import dev.calve.internal.batch.RowKey;
import dev.calve.internal.batch.StructColumn;
import dev.calve.internal.catalog.ChangeList;
import dev.calve.internal.catalog.Manifest;
import dev.calve.internal.catalog.PinnedTable;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.convert.Conversion;
import dev.calve.internal.convert.Misfit;
import dev.calve.internal.convert.StructSlot;
import dev.calve.internal.convert.TypedColumns;
import dev.calve.internal.query.Aggregation;
import dev.calve.internal.write.TableWriter;
import dev.calve.internal.write.TablesWriter;
import dev.calve.internal.write.WriteSettings;
import dev.calve.option.SchemaChanges;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntConsumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ByteBuffers;

/** Adds what records brought to their groups' rows, and writes those rows anew. */
final class Folds {
  private static final long BATCH_BYTES = 32L << 20;

  private final PinnedTable pinned;
  private final Table table;
  private final Aggregation query;
  private final Map<String, Target> targets;
  private final Deletions deletions;
  private final KeyIndex index;
  private final NestedField groupColumn;
  private Aggregation.Groups groups;
  private long rowsWritten;

  private record OldRow(int position, byte[] group) {}

  /**
   * The files that it writes join {@code targets}, where the rows that they replace are removed.
   */
  Folds(
      PinnedTable pinned,
      Aggregation query,
      Map<String, Target> targets,
      Deletions deletions,
      Function<RowKey, KeyIndex> indexes) {
    this.pinned = pinned;
    this.table = pinned.table();
    this.query = query;
    this.targets = targets;
    this.deletions = deletions;
    this.groupColumn = Aggregation.column(table, Aggregation.GROUP);
    this.index = indexes.apply(new RowKey(List.of(groupColumn.fieldId()), true, null));
    this.groups = query.newGroups();
  }

  /** Returns how many rows it wrote. */
  long play(List<Incoming> incoming) throws IOException {
    for (Incoming each : incoming) {
      ChangeList list = each.staged().changes();
      if (list == null || list.folds() == 0) {
        throw new RefusedException(
            "Cannot add plain rows to the totals in "
                + table.name()
                + ". Start the job without its state.");
      }
      try (ChangeReader reader = new ChangeReader(table, list, targets)) {
        for (Changes run = reader.next(); run != null; run = reader.next()) {
          for (int i = 0; i < run.size(); i++) {
            groups.merge(requireNonNull(run.keys().copy(i)), requireNonNull(run.states().copy(i)));
          }
          if (groups.bytes() >= BATCH_BYTES) {
            flush();
          }
        }
      }
    }
    flush();
    return rowsWritten;
  }

  private void flush() throws IOException {
    if (groups.keys().isEmpty()) {
      return;
    }
    NestedField stateColumn = Aggregation.column(table, Aggregation.STATE);
    for (Map.Entry<Target, List<OldRow>> file : findOldRows().entrySet()) {
      List<OldRow> rows =
          file.getValue().stream().sorted(Comparator.comparingInt(OldRow::position)).toList();
      try (OldValues old =
          new OldValues(table, file.getKey(), rows.stream().mapToInt(OldRow::position).toArray())) {
        for (OldRow row : rows) {
          groups.merge(
              row.group(),
              old.get(stateColumn, row.position()) instanceof ByteBuffer state
                  ? ByteBuffers.toByteArray(state)
                  : new byte[0]);
          file.getKey().removed.add(row.position());
        }
      }
    }
    write(new TypedColumns(query.output(), groups.finish()));
    groups = query.newGroups();
  }

  private Map<Target, List<OldRow>> findOldRows() throws IOException {
    List<byte[]> keys = groups.keys();
    RowKey.Encoder encoder = index.key.encoder(List.of(groupColumn));
    StructColumn row = StructColumn.of(List.of(groupColumn));
    BytesColumn encoded = new BytesColumn();
    for (byte[] key : keys) {
      row.truncate(0);
      ((BytesColumn) row.field(0)).add(key);
      row.endRow();
      encoded.add(requireNonNull(encoder.encode(row, 0)).copy());
    }
    Wanted wanted = new Wanted(encoded);
    Map<Target, List<OldRow>> found = new LinkedHashMap<>();
    index.find(
        table,
        targets.values(),
        wanted,
        any -> true,
        (distinct, file, position, version) ->
            found
                .computeIfAbsent(file, any -> new ArrayList<>())
                .add(new OldRow(position, keys.get(wanted.entries[distinct]))));
    return found;
  }

  private void write(TypedColumns totals) throws IOException {
    Conversion conversion = new Conversion(SchemaChanges.IGNORE);
    conversion.partitionBy(table.spec());
    StructSlot row = StructSlot.forRows(table.schema(), conversion);
    IntConsumer fill = totals.filler(row);
    try {
      for (int i = 0; i < totals.columns().get(0).size(); i++) {
        fill.accept(i);
        row.endRow();
      }
    } catch (Misfit misfit) {
      throw new RefusedException(
          "Cannot write the totals of " + table.name() + ". " + misfit.message());
    }
    Manifest list;
    try (TableWriter writer =
        new TableWriter(
            pinned,
            table.schema(),
            WriteSettings.fileSize(null, table),
            4 * TablesWriter.LEAST_MEMORY)) {
      writer.write(row.rows(), List.of());
      list = writer.finish().manifest();
    }
    for (DataFile file : list.read(table).orElseThrow()) {
      Target target = new Target(file, null, deletions);
      target.addAll();
      targets.put(file.location(), target);
    }
    table.io().deleteFile(list.location());
    rowsWritten += list.rows();
  }
}
