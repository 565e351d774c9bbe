package dev.calve.internal.ledger.mirror;

import dev.calve.internal.ledger.LogPoint;
import dev.calve.internal.ledger.Positions;
import dev.calve.internal.ledger.StreamKind;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A copy of a database's table that is under way. Its ranges are streams of their own. Each is read
 * at some moment after {@code from}, and the log's changes since then are applied over them.
 *
 * @param from the log's head when it was planned
 * @param splits the last row of each range but the last, by {@code order}
 * @param rows an estimate
 * @param open whether its ranges may be read, which they may once all that came before {@code from}
 *     can be seen
 * @param startedAt in epoch milliseconds
 */
public record TableCopy(
    String id,
    LogPoint from,
    Order order,
    List<List<String>> splits,
    long rows,
    boolean open,
    long startedAt) {
  /** How the rows are read. The names are stored. */
  public enum Order {
    /** By their place in PostgreSQL's file. */
    PAGE,
    KEY,
    /** All as of one moment, by the log's own reader. If that stops, the copy starts again. */
    SNAPSHOT
  }

  public TableCopy opened(LogPoint since) {
    return new TableCopy(id, since, order, splits, rows, true, startedAt);
  }

  /** The streams of its ranges. */
  public List<String> streams() {
    return IntStream.rangeClosed(0, splits.size())
        .mapToObj(i -> StreamKind.COPY.stream(id + "/" + i))
        .toList();
  }

  /** How many rows the ledger has of it. */
  public long rowsIn(Positions ledger) {
    return streams().stream().map(ledger::of).mapToLong(at -> RangePosition.of(at).rows()).sum();
  }
}
