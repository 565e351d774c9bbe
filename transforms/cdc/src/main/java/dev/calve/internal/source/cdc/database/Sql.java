package dev.calve.internal.source.cdc.database;

import dev.calve.internal.config.Causes;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One connection, which is opened when it is needed and given up on any failure. In each method,
 * {@code action} stands between "Cannot" and the database's name. Not thread-safe.
 */
public final class Sql implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Sql.class);

  private final SourceUrl url;
  private final Opener opener;
  private @Nullable Connection connection;

  public interface Opener {
    Connection open() throws SQLException;
  }

  public interface Work<T> {
    T run(Connection connection) throws SQLException, IOException;
  }

  /** Makes a value of a result's current row. */
  public interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  public Sql(SourceUrl url, Opener opener) {
    this.url = url;
    this.opener = opener;
  }

  public <T> T with(String action, Work<T> work) {
    try {
      if (connection == null) {
        connection = opener.open();
      }
      return work.run(connection);
    } catch (SQLException | IOException e) {
      close();
      throw Failures.explain(action, url, e);
    }
  }

  public <T> List<T> query(
      String action, String statement, RowReader<T> reader, @Nullable Object... parameters) {
    return with(
        action,
        open -> {
          try (PreparedStatement prepared = open.prepareStatement(statement)) {
            for (int i = 0; i < parameters.length; i++) {
              prepared.setObject(i + 1, parameters[i]);
            }
            List<T> values = new ArrayList<>();
            ResultSet rows = prepared.executeQuery();
            while (rows.next()) {
              values.add(reader.read(rows));
            }
            return values;
          }
        });
  }

  public <T> Optional<T> first(
      String action, String statement, RowReader<T> reader, @Nullable Object... parameters) {
    return query(action, statement, reader, parameters).stream().findFirst();
  }

  public <T> T one(
      String action, String statement, RowReader<T> reader, @Nullable Object... parameters) {
    return query(action, statement, reader, parameters).get(0);
  }

  /** Runs statements that have no parameters. */
  public void execute(String action, String... statements) {
    with(action, open -> execute(open, statements));
  }

  /** Returns the connection. */
  public static Connection execute(Connection connection, String... statements)
      throws SQLException {
    try (Statement plain = connection.createStatement()) {
      plain.setEscapeProcessing(false);
      for (String statement : statements) {
        plain.execute(statement);
      }
    }
    return connection;
  }

  /** It does not wait for a result that is still being sent. */
  @Override
  public void close() {
    Connection open = connection;
    connection = null;
    try {
      if (open != null) {
        open.abort(Runnable::run);
      }
    } catch (SQLException e) {
      LOG.debug("Cannot close a connection to {}: {}", url, Causes.describe(e));
    }
  }

  /** Says goodbye first, so that the server logs no broken connection. */
  public void closeIdle() {
    if (connection != null) {
      try (Connection unused = connection) {
        connection = null;
      } catch (SQLException e) {
        LOG.debug("Cannot close a connection to {}: {}", url, Causes.describe(e));
      }
    }
  }
}
