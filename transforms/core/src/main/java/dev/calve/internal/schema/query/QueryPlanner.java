package dev.calve.internal.schema.query;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.OptionalModule;
import java.util.ServiceLoader;
import java.util.function.Function;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/** What the SQL module offers through {@link ServiceLoader}. */
public interface QueryPlanner {
  /**
   * Checks a query and plans it.
   *
   * @param events the columns that the query may read
   * @param eventTime the path of one of those columns, which is read even if the query does not
   *     name it
   * @param deletes whether rows are expected to be taken out of the input again
   * @param tables gives the columns and the key of a table that it joins, or throws the reason why
   *     it cannot be joined
   * @throws BadOptionException that points into the query
   */
  Query plan(
      String sql,
      Schema events,
      @Nullable String eventTime,
      boolean deletes,
      Function<String, Schema> tables,
      FunctionCode functions);

  /** The same, for a query that may look nothing up, and has no functions of the user's. */
  default Query plan(String sql, Schema events, @Nullable String eventTime, boolean deletes) {
    return plan(
        sql,
        events,
        eventTime,
        deletes,
        table -> {
          throw new BadOptionException("No table can be joined here.");
        },
        FunctionCode.NONE);
  }

  static QueryPlanner find() {
    return ServiceLoader.load(QueryPlanner.class, QueryPlanner.class.getClassLoader())
        .findFirst()
        .orElseThrow(
            () -> new BadOptionException("Cannot use --sql. " + OptionalModule.SQL.remedy()));
  }
}
