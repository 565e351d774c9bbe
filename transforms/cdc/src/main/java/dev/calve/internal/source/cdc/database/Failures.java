package dev.calve.internal.source.cdc.database;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.Causes;
import dev.calve.internal.config.GaveUpException;
import dev.calve.internal.config.Secrets;
import java.io.IOException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.Set;
import java.util.regex.Pattern;

/** Tells a database's transient failures from its permanent ones. */
public final class Failures {
  /** No connection, no room for one, a shutdown, a timeout, or a slot that is still held. */
  private static final Pattern TRANSIENT_STATE =
      Pattern.compile("08...|53300|57P0[1235]|57014|55006|70100");

  private static final Pattern LOGIN_STATE = Pattern.compile("28...|3D000");

  /** A lock's timeout, a deadlock, or a table or a column that is gone. */
  private static final Pattern BUSY_STATE =
      Pattern.compile("55P03|40P01|40001|42P01|3F000|42703|42S02|42S22");

  /** MySQL's codes for a lock's timeout, and for a table that is newer than the snapshot. */
  private static final Set<Integer> BUSY_CODES = Set.of(1205, 1412);

  private Failures() {}

  /** {@code action} stands between "Cannot" and the database's name. */
  static RuntimeException explain(String action, SourceUrl url, Throwable error) {
    String message =
        "Cannot %s %s: %s.".formatted(action, url, Causes.describe(error).replaceFirst("\\.$", ""));
    if (hasState(error, LOGIN_STATE)) {
      return new BadOptionException(
          message + " Check the user, the password and the database in --sourceUrl.");
    } else if (Causes.of(error)
        .anyMatch(
            cause -> cause instanceof ConnectException || cause instanceof UnknownHostException)) {
      return transientFailure(
          message + " Check that it runs, and the host and the port in --sourceUrl.");
    } else if (hasState(error, BUSY_STATE)
        || (error instanceof SQLException sql && BUSY_CODES.contains(sql.getErrorCode()))) {
      return new TableBusyException(message);
    }
    return hasState(error, TRANSIENT_STATE)
            || Causes.of(error).anyMatch(IOException.class::isInstance)
        ? transientFailure(message)
        : new GaveUpException(message, error);
  }

  public static GaveUpException transientFailure(String message) {
    return new GaveUpException(message, new SQLTransientException(Secrets.redact(message)));
  }

  public static boolean isTransient(GaveUpException error) {
    return error.getCause() instanceof SQLTransientException;
  }

  private static boolean hasState(Throwable error, Pattern states) {
    return Causes.of(error)
        .anyMatch(
            cause ->
                cause instanceof SQLException sql
                    && sql.getSQLState() != null
                    && states.matcher(sql.getSQLState()).matches());
  }
}
