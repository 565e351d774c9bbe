package dev.calve.internal.source.cdc.database;

import dev.calve.internal.format.mirror.Cells;
import dev.calve.internal.ledger.LogPoint;
import dev.calve.internal.ledger.mirror.Definition;
import dev.calve.internal.ledger.mirror.TableCopy;
import dev.calve.internal.ledger.mirror.TableName;
import java.util.List;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A connection that reads tables' rows, one query at a time. Each method throws {@link
 * TableBusyException} rather than wait for a table. Not thread-safe.
 */
public interface Session extends AutoCloseable {
  /** Which rows to read. */
  sealed interface Selection {}

  record All() implements Selection {}

  /** Rows in order. A bound of the key may have only its first columns. */
  record Slice(
      TableCopy.Order order, @Nullable List<String> after, @Nullable List<String> upTo, int limit)
      implements Selection {}

  record ByKey(List<List<String>> keys) implements Selection {}

  /**
   * One moment of the database.
   *
   * @param from it has all transactions before this point
   * @param has and beyond it, those with these ids
   */
  record Moment(LogPoint from, LongPredicate has) {}

  /** A query's result. Once it is read to its end, its table is no longer locked. */
  interface Rows {
    /** Replaces the cells with the next row's mirrored columns. At the end it leaves them alone. */
    boolean next(Cells to);

    /** Where the last row is, if they are read by page. */
    default List<String> place() {
      return List.of();
    }
  }

  /** Makes all later queries of these tables see them as they are now. */
  Moment freeze(List<TableName> tables);

  /** Keeps the table's definition from changing, until the next query has been read. */
  void lock(TableName table);

  Rows read(TableName table, Definition definition, Selection selection);

  /** Gives up the lock without a query. */
  void unlock();

  @Override
  void close();
}
