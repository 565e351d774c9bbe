package dev.calve.internal.datafile;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.calve.internal.batch.TableRows;
import dev.calve.internal.ledger.CopyPart;
import dev.calve.internal.ledger.Staged;
import dev.calve.internal.table.CurrentTable;
import dev.calve.internal.table.Destination;
import dev.calve.internal.table.PinnedTable;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.commons.io.IOUtils;
import org.apache.iceberg.io.CloseableGroup;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows to any number of tables within one budget of memory. A few busy tables have files
 * open. The rows of the others wait, in memory or on disk, and are written at the end.
 */
public final class TablesWriter implements Closeable {
  /** All the writers of a process share this part of its heap. */
  private static final double HEAP_SHARE = 0.3;

  public static final long LEAST_MEMORY = 16L << 20;
  private static final int MOST_BUSY = 3;
  private static final long BUSY_BYTES = 4L << 20;
  private static final AtomicInteger OPEN = new AtomicInteger();

  private final WriteSettings settings;
  private final Function<String, CurrentTable> tables;
  private final Map<String, TableWriter> writers = new LinkedHashMap<>();

  /** The bytes that each table with no open files holds in memory. */
  private final Map<String, Long> waiting = new HashMap<>();

  private final List<Staged> staged = new ArrayList<>();
  private long waitingBytes;
  private boolean closed;

  public TablesWriter(WriteSettings settings, Function<String, CurrentTable> tables) {
    this.settings = settings;
    this.tables = tables;
    OPEN.incrementAndGet();
  }

  /** Returns false, and writes nothing, if the table is no longer the one that the rows are for. */
  public boolean write(TableRows rows) throws IOException {
    // A copy's rows have no order among the table's changes, so neither ends the other's files.
    boolean isCopied = rows.part() != null && rows.part().kind() == CopyPart.Kind.ROWS;
    String name = isCopied ? rows.table() + "/copy" : rows.table();
    TableWriter writer = writers.get(name);
    if (writer == null || !writer.takes(rows)) {
      finish(name);
      writer = open(name, rows);
      if (writer == null) {
        return false;
      }
    }
    writer.write(rows.values(), rows.changes());
    if (waiting.containsKey(name)) {
      balance(name, writer);
    }
    return true;
  }

  /** Closes all files, and returns their manifests. */
  public List<Staged> finish() throws IOException {
    // The memory that one busy table has.
    try (Uploads<Staged> uploads = new Uploads<>(memory() / (MOST_BUSY + 1), staged::add)) {
      writers.values().forEach(writer -> writer.shareThreads(writers.size()));
      for (String name : List.copyOf(writers.keySet())) {
        TableWriter writer = requireNonNull(writers.remove(name));
        uploads.add(writer.heapToFinish(), () -> finishOrClose(writer));
      }
      uploads.finish();
    }
    close();
    return staged;
  }

  @Override
  public void close() throws IOException {
    if (!closed) {
      closed = true;
      OPEN.decrementAndGet();
      try (CloseableGroup all = new CloseableGroup()) {
        all.setSuppressCloseFailure(true);
        writers.values().forEach(all::addCloseable);
      }
    }
  }

  private @Nullable TableWriter open(String name, TableRows rows) {
    CurrentTable current = tables.apply(rows.table());
    Predicate<PinnedTable> knowsRows =
        table ->
            table.uuid().equals(rows.uuid())
                && table.table().schemas().containsKey(rows.schema().schemaId());
    PinnedTable table = current.recent();
    if (!knowsRows.test(table)) {
      table = current.reload();
    }
    if (!table.uuid().equals(rows.uuid())) {
      return null;
    }
    boolean routed = settings.destination() instanceof Destination.Many;
    TableWriter writer =
        new TableWriter(
            table,
            rows.schema(),
            settings.fileSize(table.table()),
            routed ? memory() / (MOST_BUSY + 1) : memory());
    writer.belongTo(rows.part());
    writers.put(name, writer);
    if (routed) {
      writer.mayOpenFiles(false);
      waiting.put(name, 0L);
    }
    return writer;
  }

  private void balance(String name, TableWriter writer) throws IOException {
    stopWaiting(name);
    if (writer.bytesGiven() >= BUSY_BYTES && writers.size() - waiting.size() <= MOST_BUSY) {
      writer.mayOpenFiles(true);
      return;
    }
    waiting.put(name, writer.held());
    waitingBytes += writer.held();
    // Columns grow by doubling, so they can take twice what they hold.
    while (waitingBytes > memory() / (2 * (MOST_BUSY + 1))) {
      String largest = Collections.max(waiting.entrySet(), Map.Entry.comparingByValue()).getKey();
      requireNonNull(writers.get(largest)).spill();
      stopWaiting(largest);
      waiting.put(largest, 0L);
    }
  }

  private void stopWaiting(String name) {
    waitingBytes -= requireNonNullElse(waiting.remove(name), 0L);
  }

  private void finish(String name) throws IOException {
    TableWriter writer = writers.get(name);
    if (writer != null) {
      staged.add(writer.finish());
      writers.remove(name);
      stopWaiting(name);
    }
  }

  private static Staged finishOrClose(TableWriter writer) throws IOException {
    try {
      return writer.finish();
    } catch (IOException | RuntimeException e) {
      IOUtils.closeQuietly(writer, e::addSuppressed);
      throw e;
    }
  }

  private static long memory() {
    // Bundles open at about the same time, so the first must leave memory for the others.
    int sharers = Math.max(OPEN.get(), Math.min(4, Runtime.getRuntime().availableProcessors()));
    return Math.max(LEAST_MEMORY, (long) (Runtime.getRuntime().maxMemory() * HEAP_SHARE / sharers));
  }
}
