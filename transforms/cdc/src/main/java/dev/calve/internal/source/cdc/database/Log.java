package dev.calve.internal.source.cdc.database;

import dev.calve.internal.format.Change.Operation;
import dev.calve.internal.format.mirror.Cells;
import dev.calve.internal.ledger.LogPoint;
import dev.calve.internal.ledger.mirror.Definition;
import dev.calve.internal.ledger.mirror.SourceColumn;
import dev.calve.internal.ledger.mirror.TableName;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A database's committed transactions, in their order. Not thread-safe. */
public interface Log extends AutoCloseable {
  /** It is valid until the next one is read. */
  sealed interface Event {}

  /**
   * A transaction's start.
   *
   * @param at it came before a head if this point does
   * @param position what the log says of it, for a log of changes
   */
  record Begin(LogPoint at, long id, Instant time, Supplier<Map<String, Object>> position)
      implements Event {}

  record Commit(LogPoint end) implements Event {}

  /** The log has moved on between two transactions. */
  record Idle(LogPoint point) implements Event {}

  record Truncate(String table) implements Event {}

  /** Something may have changed these tables, and the log does not say how. */
  record Statement(Predicate<TableName> touches) implements Event {}

  /** An insert, an update or a delete. */
  non-sealed interface Row extends Event {
    Operation operation();

    /** It is the same object until the log describes the table anew. */
    Shape shape();

    /** Whether the log has the old row, or at least its key. */
    boolean hasBefore();

    /** Adds the values of the columns that a shape has located. Those that it lacks are null. */
    void read(boolean isBefore, Located columns, Cells to);

    /** Whether an update changes one of the columns with these numbers. */
    default boolean changes(Set<Integer> numbers) {
      return true;
    }
  }

  /** The columns that the log has for a table. */
  interface Shape {
    /** See {@link Database#logId}. */
    String table();

    /**
     * Empty unless its rows are sure to be of this definition.
     *
     * @param proven an earlier one, from which columns were only added, or only dropped, or renamed
     */
    Optional<Located> locate(Definition definition, @Nullable Definition proven);

    /** Finds the columns that have the same name and type, if the log has names. */
    default Optional<Located> locateByName(Definition definition) {
      return Optional.empty();
    }
  }

  /** For each mirrored column its index in the log's rows, or -1. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Located(List<SourceColumn> columns, int[] indexes) {}

  /** Opens a log once. */
  interface Tap extends AutoCloseable {
    Log open(LogPoint from, Predicate<String> wanted);

    @Override
    default void close() {}
  }

  /** Null if nothing has arrived. It waits only briefly. */
  @Nullable Event next();

  /**
   * Whether a query would now see all transactions that have begun here. A server logs them first.
   */
  boolean isSettled();

  /** Lets the server drop its log up to here. */
  default void acknowledge(LogPoint point) {}

  @Override
  void close();
}
