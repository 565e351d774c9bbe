package dev.calve.internal.schema.query;

import dev.calve.internal.config.BadOptionException;
import java.util.List;
import java.util.function.Supplier;

/**
 * Refuses deletes under a lookup or a user's function, unless they can go by a key of the events.
 * The row that was looked up or the function's result may have changed since, so a delete could not
 * work out again what its insert had added.
 */
public final class Retractions {
  private Retractions() {}

  /** {@code key} gives the columns of the target's key, if it has one. */
  public static void check(Query query, String target, Supplier<List<String>> key) {
    if (query.isRepeatable()) {
      return;
    }
    if (!(query instanceof Projection rows)
        || query.from().unnests()
        || key.get().isEmpty()
        || !key.get().stream().allMatch(rows::keeps)) {
      throw new BadOptionException(
          ((query.callsUsersCode()
                      ? "Cannot call --functions on changes or deletes for %s: a result may have"
                          + " changed, so a"
                      : "Cannot join a table to changes or deletes for %s: the joined row may have"
                          + " changed, so a")
                  + " delete could not find what was added. Write the query's rows to one table,"
                  + " with no UNNEST and with a --primaryKey that the query selects unchanged."
                  + " Another job can sum that table up.")
              .formatted(target));
    }
  }
}
