package dev.calve.internal.source.cdc;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.calve.internal.format.Change.Operation;
import dev.calve.internal.format.mirror.Cells;
import dev.calve.internal.format.mirror.ChangeKey;
import dev.calve.internal.ledger.LogPoint;
import dev.calve.internal.ledger.mirror.Definition;
import dev.calve.internal.ledger.mirror.Mirror;
import dev.calve.internal.ledger.mirror.NumberSize;
import dev.calve.internal.ledger.mirror.TableLayout;
import dev.calve.internal.ledger.mirror.TableName;
import dev.calve.internal.source.cdc.database.Log;
import dev.calve.internal.source.cdc.database.TableBusyException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads rows again that a mirror has wrong or lacks, and writes them between two transactions. It
 * waits until the log is at its head, so that they are about as new as the rest.
 */
final class Rereads {
  private static final int MOST_BATCH = 500;
  private static final long BATCH_BYTES = 8L << 20;

  private final TableChoice choice;
  private final Mirrors mirrors;
  private final TableWatcher watcher;
  private final LogOutput output;
  private final RowReads reads;
  private final List<Task> tasks = new ArrayList<>();

  private static final class Task {
    final TableName table;
    final Deque<List<String>> keys;
    final Runnable onDone;
    @Nullable BooleanSupplier isReady;

    /** Rows can be large, so it begins small. */
    int batch = 4;

    Task(TableName table, Collection<List<String>> keys, Runnable onDone) {
      this.table = table;
      this.keys = new ArrayDeque<>(keys);
      this.onDone = onDone;
    }
  }

  Rereads(
      TableChoice choice, Mirrors mirrors, TableWatcher watcher, LogOutput output, RowReads reads) {
    this.choice = choice;
    this.mirrors = mirrors;
    this.watcher = watcher;
    this.output = output;
    this.reads = reads;
  }

  void add(TableName table, Collection<List<String>> keys, Runnable onDone) {
    tasks.add(new Task(table, keys, onDone));
  }

  boolean isIdle() {
    return tasks.isEmpty();
  }

  void advance(Log log) {
    for (Task task : List.copyOf(tasks)) {
      Mirror mirror = mirrors.find(task.table).orElse(null);
      // A copy that is yet to begin reads all rows.
      if (mirror == null || mirror.outdated() != null || task.keys.isEmpty()) {
        tasks.remove(task);
        task.onDone.run();
      } else if (mirror.followsLog() && isReady(task) && log.isSettled()) {
        read(task, requireNonNull(mirror.layout()));
      }
    }
  }

  private boolean isReady(Task task) {
    if (task.isReady == null) {
      LogPoint head = choice.database().reachableHead();
      BooleanSupplier barrier = choice.database().barrier(task.table);
      task.isReady = () -> output.hasReached(head) && barrier.getAsBoolean();
    }
    return task.isReady.getAsBoolean();
  }

  private void read(Task task, TableLayout layout) {
    Definition definition = layout.definition();
    if (!layout.target().sameKey() || task.keys.element().size() != definition.key().size()) {
      mirrors.outdate(
          task.table, "some of its rows must be read again, and cannot be found by their key");
      task.keys.clear();
      return;
    }
    RowFormat format = new RowFormat(task.table, layout, choice.columns(), false, null);
    ChangeKey.Note note =
        layout.target().mode() == TableLayout.Mode.APPEND
            ? ChangeNotes.of(
                choice.database().url(), task.table, Instant.now(), Map.of("snapshot", "true"))
            : null;
    while (!task.keys.isEmpty() && !output.isFull()) {
      List<List<String>> keys = task.keys.stream().limit(task.batch).toList();
      List<Cells> rows;
      try {
        rows = reads.read(task.table, definition, keys);
      } catch (TableBusyException later) {
        return;
      }
      Optional<Map<Integer, NumberSize>> wider =
          rows.stream().flatMap(row -> Stream.ofNullable(format.outgrownBy(row))).findFirst();
      if (wider.isPresent()) {
        watcher.widen(task.table, wider.get());
        return;
      }
      // Deletes come first: the database may find a row by a key that is spelled otherwise.
      Set<List<String>> found =
          rows.stream().map(row -> RowReads.keyOf(row, definition)).collect(toSet());
      keys.stream()
          .filter(key -> !found.contains(key))
          .forEach(
              key ->
                  output.add(
                      format, Operation.DELETE, note, RowReads.rowOf(key, definition), null));
      rows.forEach(row -> output.add(format, Operation.SNAPSHOT, note, null, row));
      keys.forEach(any -> task.keys.remove());
      long largest = 1 + rows.stream().mapToLong(Cells::limit).max().orElse(0);
      task.batch =
          (int) Math.max(1, Math.min(Math.min(MOST_BATCH, 4L * task.batch), BATCH_BYTES / largest));
    }
  }
}
