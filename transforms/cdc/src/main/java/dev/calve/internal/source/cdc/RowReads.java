package dev.calve.internal.source.cdc;

import dev.calve.internal.format.mirror.Cells;
import dev.calve.internal.ledger.mirror.Definition;
import dev.calve.internal.ledger.mirror.SourceColumn;
import dev.calve.internal.ledger.mirror.TableName;
import dev.calve.internal.source.cdc.database.Session;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Reads single rows from the database by their keys, on a connection of its own. */
final class RowReads implements AutoCloseable {
  private final TableChoice choice;
  private final Session session;

  RowReads(TableChoice choice) {
    this.choice = choice;
    this.session = choice.database().session();
  }

  static List<String> keyOf(Cells row, Definition definition) {
    List<SourceColumn> columns = definition.mirrored();
    return Arrays.stream(definition.keyIndexes())
        .mapToObj(i -> row.text(i, columns.get(i).type()))
        .toList();
  }

  /** A row that has only its key. */
  static Cells rowOf(List<String> key, Definition definition) {
    Cells row = new Cells();
    for (SourceColumn column : definition.mirrored()) {
      int index = definition.key().indexOf(column.name());
      if (index < 0) {
        row.addNull();
      } else {
        row.add(key.get(index), column.type());
      }
    }
    return row;
  }

  /** The rows that the database has now. */
  List<Cells> read(TableName table, Definition definition, List<List<String>> keys) {
    Session.Rows rows = choice.read(session, table, definition, new Session.ByKey(keys));
    List<Cells> found = new ArrayList<>();
    for (Cells row = new Cells(); rows.next(row); row = new Cells()) {
      found.add(row);
    }
    return found;
  }

  @Override
  public void close() {
    session.close();
  }
}
