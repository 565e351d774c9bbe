package dev.calve.internal.sql;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.GaveUpException;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.schema.query.FunctionCode;
import dev.calve.internal.schema.query.Query;
import dev.calve.internal.schema.query.QueryPlanner;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes a query from its text to its plan. */
public final class CalcitePlanner implements QueryPlanner {
  private static final Logger LOG = LoggerFactory.getLogger(CalcitePlanner.class);
  private static final int MAX_LENGTH = 100_000;

  @Override
  public Query plan(
      String sql,
      Schema events,
      @Nullable String eventTime,
      boolean deletes,
      Function<String, Schema> catalog,
      FunctionCode functions) {
    List<UserFunction> users = UserFunctions.load(functions);
    try {
      if (sql.length() > MAX_LENGTH) {
        throw new BadQuery(
            String.format(Locale.ROOT, "A query may have at most %,d characters.", MAX_LENGTH));
      }
      Statement statement = Statement.parse(sql, users);
      Map<String, Schema> tables = new HashMap<>();
      for (SqlIdentifier name : statement.tables()) {
        try {
          tables.computeIfAbsent(String.join(".", name.names), catalog);
        } catch (BadOptionException e) {
          throw new BadQuery(name, String.valueOf(e.getMessage()));
        }
      }
      return new Plan(
              events,
              tables,
              statement,
              new Validation(events, tables, users).toRelation(statement.query()))
          .toQuery(eventTime, deletes);
    } catch (BadQuery e) {
      throw new BadOptionException(e.explain(sql));
    } catch (StackOverflowError e) {
      throw new BadOptionException(BadQuery.tooDeep().explain(sql));
    } catch (GaveUpException | RefusedException ofCatalog) {
      throw ofCatalog;
    } catch (BadRecord failure) {
      throw new BadOptionException(new BadQuery(failure.message()).explain(sql));
    } catch (RuntimeException | AssertionError e) {
      LOG.debug("Cannot plan a query.", e);
      throw new BadOptionException(
          "Cannot use --sql. It has a clause or a value that is not supported. See docs/sql.md for"
              + " those that are.");
    }
  }
}
