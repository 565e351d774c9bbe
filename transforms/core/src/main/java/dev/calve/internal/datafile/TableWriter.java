package dev.calve.internal.datafile;

import dev.calve.internal.batch.Changes;
import dev.calve.internal.batch.KeyBytes;
import dev.calve.internal.batch.TableRows;
import dev.calve.internal.column.StructColumn;
import dev.calve.internal.config.Parallel;
import dev.calve.internal.datafile.pages.ParquetFile;
import dev.calve.internal.ledger.CopyPart;
import dev.calve.internal.ledger.Staged;
import dev.calve.internal.table.Manifest;
import dev.calve.internal.table.PinnedTable;
import java.io.Closeable;
import java.io.IOException;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.io.IOUtils;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.Schema;
import org.apache.iceberg.io.CloseableGroup;
import org.apache.iceberg.types.TypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows of one schema to one table, in bounded memory and few files. The partitions that get
 * most rows have a file open. The other rows, and all rows of a sorted table, are sorted first.
 */
public final class TableWriter implements Closeable {
  private static final int MOST_OPEN = 16;

  /** With a change list, each row's file and position stay in memory, so the rows are limited. */
  private static final int MOST_PLACES = 2_000_000;

  private static final long MOST_SORT_BYTES = 256L << 20;

  /** A partition that got none of the last this many rows gives up its open file to a busy one. */
  private static final long IDLE_ROWS = 100_000;

  private final PinnedTable table;
  private final Schema schema;
  private final long fileSize;
  private final long memory;
  private final int mostOpen;
  private final ParquetFiles files;
  private final Partitions partitions;
  private final List<KeyField> order;
  private final Sorter sorter;
  private final Uploads<DataFile> uploads;
  private final KeyBytes key = new KeyBytes();
  private final Map<Integer, PartitionWriter> open = new HashMap<>();
  private @Nullable ManifestWriter<DataFile> manifest;
  private @Nullable ChangeWriter changes;
  private @Nullable CopyPart part;
  private long rowsGiven;
  private long bytesGiven;
  private boolean mayOpenFiles = true;

  public TableWriter(PinnedTable table, Schema rows, long fileSize, long memory) {
    this.table = table;
    this.fileSize = fileSize;
    this.memory = memory;
    this.files = new ParquetFiles(table.table(), table.table().spec(), rows, memory / 2);
    this.schema = files.schema();
    this.uploads = new Uploads<>(memory / 4, file -> manifest().add(file));
    this.partitions = new Partitions(table.table(), schema);
    this.order = KeyField.sorts(table.table(), schema);
    // Columns grow by doubling, so a buffer can take twice what it holds.
    this.sorter = new Sorter(schema, Math.min(MOST_SORT_BYTES, memory / 4));
    // A table with no columns yet can be given deletes.
    long columns = Math.max(1, TypeUtil.getProjectedIds(schema).size());
    this.mostOpen =
        order.isEmpty()
            ? (int) Math.max(1, Math.min(MOST_OPEN, memory / (columns * ParquetFile.COLUMN_BYTES)))
            : 0;
  }

  /** Whether rows that were decoded for this table and schema can go into the same files. */
  boolean takes(String tableUuid, Schema other) {
    return table.uuid().equals(tableUuid) && schema.schemaId() == other.schemaId();
  }

  /** Whether these rows can be added. Plain appends and rows with changes do not mix. */
  boolean takes(TableRows rows) {
    return takes(rows.uuid(), rows.schema())
        && Objects.equals(part, rows.part())
        && (changes == null
            ? rows.changes().isEmpty()
            : !rows.changes().isEmpty() && rowsGiven < MOST_PLACES);
  }

  /** Says which copy all its rows belong to. */
  void belongTo(@Nullable CopyPart copy) {
    part = copy;
  }

  /** While this is off, rows wait in the sorter, which takes far less room than an open file. */
  void mayOpenFiles(boolean may) {
    mayOpenFiles = may;
  }

  long bytesGiven() {
    return bytesGiven;
  }

  /** Leaves most threads to other tables that finish at the same time. */
  void shareThreads(int tables) {
    uploads.limit(Math.max(2, Parallel.IO_THREADS / tables));
  }

  /** Roughly the heap that {@link #finish} takes. */
  long heapToFinish() {
    long rows = 4 * bytesGiven + files.dictionaryBytes((int) Math.min(rowsGiven, MOST_PLACES));
    // The list is open beside the files.
    return Math.min(memory, files.heapToFinish(rows) * (partitions.count() + 1L));
  }

  /** The bytes of the rows that wait in memory. */
  long held() {
    return sorter.held();
  }

  /** Moves the rows that wait in memory to disk. */
  void spill() throws IOException {
    sorter.spill();
    keepWithinMemory();
  }

  public void write(StructColumn given, List<Changes> runs) throws IOException {
    StructColumn rows = files.stored(given);
    for (Changes run : runs) {
      changes = changes != null ? changes : new ChangeWriter(table);
      changes.write(run);
    }
    int first = (int) rowsGiven;
    int[] assigned = partitions.assign(rows);
    rowsGiven += assigned.length;
    bytesGiven += rows.bytes();
    if (mayOpenFiles) {
      // At once, so that a store that takes no files is noticed at the first row.
      manifest();
      openBusy(assigned);
    }
    for (int start = 0, end = 1; start < assigned.length; end++) {
      if (end == assigned.length || assigned[end] != assigned[start]) {
        write(assigned[start], rows, start, end, first);
        start = end;
      }
    }
    keepWithinMemory();
  }

  /** Closes all files, and returns their manifest. */
  public Staged finish() throws IOException {
    drain();
    for (int partition : List.copyOf(open.keySet())) {
      closePartition(partition);
    }
    uploads.finish();
    return new Staged(
        table.name(),
        table.uuid(),
        Manifest.finish(manifest()),
        changes == null ? null : changes.finish((int) rowsGiven),
        part);
  }

  /** Releases everything after a failure. What was written is left as orphans. */
  @Override
  public void close() throws IOException {
    ChangeWriter list = changes;
    ManifestWriter<DataFile> written = manifest;
    try (sorter;
        written;
        list;
        uploads;
        CloseableGroup all = new CloseableGroup()) {
      all.setSuppressCloseFailure(true);
      for (PartitionWriter writer : open.values()) {
        all.addCloseable(writer::abandon);
      }
    }
  }

  /** {@code first} counts the rows that this writer was given before {@code rows}. */
  private void write(int partition, StructColumn rows, int from, int to, int first)
      throws IOException {
    PartitionWriter writer = open.get(partition);
    if (writer != null) {
      writer.write(rows, from, to, first + from);
      return;
    }
    for (int row = from; row < to; row++) {
      key.clear();
      key.addLong(partition);
      KeyField.encode(order, rows, row, key);
      if (changes != null) {
        key.addLong(first + row);
      }
      sorter.add(key, rows, row);
    }
  }

  private void openBusy(int[] assigned) throws IOException {
    Map<Integer, Integer> counts = new LinkedHashMap<>();
    for (int start = 0, end = 1; start < assigned.length; end++) {
      if (end == assigned.length || assigned[end] != assigned[start]) {
        counts.merge(assigned[start], end - start, Integer::sum);
        start = end;
      }
    }
    open.forEach(
        (partition, writer) ->
            writer.usedAt = counts.containsKey(partition) ? rowsGiven : writer.usedAt);
    for (Map.Entry<Integer, Integer> count : counts.entrySet()) {
      boolean busy = count.getValue() * 2L * MOST_OPEN >= assigned.length;
      if (busy && !open.containsKey(count.getKey()) && (open.size() < mostOpen || closeIdle())) {
        writerOf(count.getKey());
      }
    }
  }

  private boolean closeIdle() throws IOException {
    for (Map.Entry<Integer, PartitionWriter> entry : open.entrySet()) {
      if (rowsGiven - entry.getValue().usedAt >= IDLE_ROWS) {
        closePartition(entry.getKey());
        return true;
      }
    }
    return false;
  }

  private void keepWithinMemory() throws IOException {
    for (PartitionWriter writer : open.values()) {
      writer.rollIfFull();
    }
    while (open.values().stream().mapToLong(PartitionWriter::buffered).sum() > memory) {
      Collections.max(open.values(), Comparator.comparingLong(PartitionWriter::buffered)).close();
    }
    if (sorter.spillIfFull()) {
      drain();
    }
  }

  private void drain() throws IOException {
    int[] last = {-1};
    sorter.drain(
        (keys, rows, row) -> {
          int partition = (int) KeyBytes.longAt(keys, keys.start(row));
          if (partition != last[0]) {
            closePartition(last[0]);
            last[0] = partition;
          }
          writerOf(partition)
              .write(rows, row, row + 1, (int) KeyBytes.longAt(keys, keys.end(row) - Long.BYTES));
        });
    closePartition(last[0]);
  }

  /** Opened late, as its buffers are too large to have for each of a thousand waiting tables. */
  private ManifestWriter<DataFile> manifest() {
    manifest = manifest != null ? manifest : Manifest.writer(table);
    return manifest;
  }

  private PartitionWriter writerOf(int partition) {
    PartitionWriter writer = open.get(partition);
    if (writer == null) {
      writer = new PartitionWriter(files, partitions.value(partition), fileSize, uploads, changes);
      writer.usedAt = rowsGiven;
      open.put(partition, writer);
    }
    return writer;
  }

  private void closePartition(int partition) throws IOException {
    IOUtils.close(open.remove(partition));
  }
}
