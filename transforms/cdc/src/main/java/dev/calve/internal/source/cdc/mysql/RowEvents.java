package dev.calve.internal.source.cdc.mysql;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.format.Change.Operation;
import dev.calve.internal.format.mirror.Cells;
import dev.calve.internal.ledger.mirror.TableName;
import dev.calve.internal.source.cdc.database.Log;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Turns the events within a transaction into what they do to tables. */
final class RowEvents {
  private static final int TABLE_ID_BYTES = 6;
  private static final int MOST_SHAPES = 10_000;

  private final Function<TableName, String> logIds;
  private final Predicate<String> wanted;
  private final CellText cells;

  /** By the event's bytes. Each transaction describes its tables again, mostly in the same way. */
  private final Map<ByteBuffer, TableMap> shapes = new HashMap<>();

  /** The tables of this transaction, by their ids in it. */
  private final Map<Long, TableMap> tables = new HashMap<>();

  RowEvents(Function<TableName, String> logIds, Predicate<String> wanted, CellText cells) {
    this.logIds = logIds;
    this.wanted = wanted;
    this.cells = cells;
  }

  void forgetTables() {
    tables.clear();
  }

  void read(BinlogEvent event, Consumer<Log.Event> out) {
    switch (event.type()) {
      case BinlogEvent.TABLE_MAP -> describe(event.read());
      case BinlogEvent.WRITE_ROWS, BinlogEvent.WRITE_ROWS_V1 -> rows(event, Operation.INSERT, out);
      case BinlogEvent.UPDATE_ROWS, BinlogEvent.UPDATE_ROWS_V1, BinlogEvent.PARTIAL_UPDATE_ROWS ->
          rows(event, Operation.UPDATE, out);
      case BinlogEvent.DELETE_ROWS, BinlogEvent.DELETE_ROWS_V1 ->
          rows(event, Operation.DELETE, out);
      case BinlogEvent.QUERY, BinlogEvent.LOAD_QUERY -> statement(LoggedStatement.of(event), out);
      default -> {
        // It changes no rows.
      }
    }
  }

  private void statement(LoggedStatement statement, Consumer<Log.Event> out) {
    Optional<TableName> truncated = statement.truncated();
    if (truncated.isPresent()) {
      out.accept(new Log.Truncate(logIds.apply(truncated.get())));
    } else if (statement.text().startsWith("ROLLBACK")) {
      // Logged when the transaction has also written to a table that cannot roll back.
      tables.values().forEach(table -> doubt(table, out));
    } else {
      statement.touched().map(Log.Statement::new).ifPresent(out);
    }
  }

  private void describe(ByteBuffer body) {
    if (shapes.size() >= MOST_SHAPES) {
      shapes.clear();
    }
    long id = BinlogEvent.unsigned(body, TABLE_ID_BYTES);
    body.getShort();
    tables.put(id, shapes.computeIfAbsent(body.slice(), any -> TableMap.parse(body, logIds)));
  }

  private void rows(BinlogEvent event, Operation operation, Consumer<Log.Event> out) {
    ByteBuffer body = event.read();
    TableMap table = tables.get(BinlogEvent.unsigned(body, TABLE_ID_BYTES));
    if (table == null || !wanted.test(table.table())) {
      return;
    }
    body.getShort();
    if (event.type() >= BinlogEvent.WRITE_ROWS) {
      BinlogEvent.skip(body, (body.getShort() & 0xFFFF) - (long) Short.BYTES);
    }
    int columns = (int) BinlogEvent.packed(body);
    boolean isWhole = event.type() != BinlogEvent.PARTIAL_UPDATE_ROWS && table.isReadable();
    for (int image = operation == Operation.UPDATE ? 2 : 1; image > 0; image--) {
      isWhole &=
          BitSet.valueOf(BinlogEvent.bytes(body, (columns + 7) / Byte.SIZE)).nextClearBit(0)
              >= columns;
    }
    if (!isWhole) {
      // A session can choose to log less than the server's settings say.
      doubt(table, out);
    }
    while (isWhole && body.hasRemaining()) {
      int[] before = operation == Operation.INSERT ? null : table.findCells(body);
      out.accept(
          new Change(
              operation,
              table,
              body,
              before,
              operation == Operation.DELETE ? null : table.findCells(body)));
    }
  }

  private void doubt(TableMap table, Consumer<Log.Event> out) {
    out.accept(new Log.Statement(name -> logIds.apply(name).equals(table.table())));
  }

  private final class Change implements Log.Row {
    private final Operation operation;
    private final TableMap table;
    private final ByteBuffer body;

    // As TableMap finds them.
    private final int @Nullable [] before;
    private final int @Nullable [] after;

    Change(
        Operation operation,
        TableMap table,
        ByteBuffer body,
        int @Nullable [] before,
        int @Nullable [] after) {
      this.operation = operation;
      this.table = table;
      this.body = body;
      this.before = before;
      this.after = after;
    }

    @Override
    public Operation operation() {
      return operation;
    }

    @Override
    public Log.Shape shape() {
      return table;
    }

    @Override
    public boolean hasBefore() {
      return before != null;
    }

    @Override
    public void read(boolean isBefore, Log.Located columns, Cells to) {
      for (int i = 0; i < columns.indexes().length; i++) {
        int index = columns.indexes()[i];
        ByteBuffer value = cell(requireNonNull(isBefore ? before : after), index);
        if (value == null) {
          to.addNull();
        } else {
          cells.add(table.name(), columns.columns().get(i), table.columns().get(index), value, to);
        }
      }
    }

    @Override
    public boolean changes(Set<Integer> numbers) {
      return numbers.stream()
          .anyMatch(
              number ->
                  number < 1
                      || number > table.columns().size()
                      || !Objects.equals(
                          cell(requireNonNull(before), number - 1),
                          cell(requireNonNull(after), number - 1)));
    }

    private @Nullable ByteBuffer cell(int[] row, int index) {
      int start = row[2 * index];
      return start == TableMap.NULL
          ? null
          : body.slice(start, row[2 * index + 1]).order(ByteOrder.LITTLE_ENDIAN);
    }
  }
}
