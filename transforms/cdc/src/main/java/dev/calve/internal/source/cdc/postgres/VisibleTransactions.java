package dev.calve.internal.source.cdc.postgres;

import static java.util.stream.Collectors.toSet;

import dev.calve.internal.config.CommaList;
import dev.calve.internal.source.cdc.database.Sql;
import java.util.Set;
import java.util.function.LongPredicate;

/**
 * Which transactions a query sees. The log has only the lower 32 bits of their ids, so these are
 * compared in a circle.
 */
record VisibleTransactions(int firstUnseen, Set<Integer> running) implements LongPredicate {
  static VisibleTransactions of(Sql sql) {
    String[] parts =
        sql.one("take a snapshot of", "SELECT pg_current_snapshot()", row -> row.getString(1))
            .split(":", -1);
    return new VisibleTransactions(
        (int) Long.parseLong(parts[1]),
        CommaList.split(parts[2]).stream().map(id -> (int) Long.parseLong(id)).collect(toSet()));
  }

  @Override
  public boolean test(long id) {
    return (int) id - firstUnseen < 0 && !running.contains((int) id);
  }
}
