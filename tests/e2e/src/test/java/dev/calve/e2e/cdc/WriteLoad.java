package dev.calve.e2e.cdc;

import dev.calve.testing.servers.SourceDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/** Writers whose transactions overlap, and change a table with a key and one without. */
public final class WriteLoad implements AutoCloseable {
  private static final int WRITERS = 3;
  private static final int KEYS = 300;

  private final SourceDatabase database;
  private final List<String> suffixes = new java.util.concurrent.CopyOnWriteArrayList<>();
  private final List<Future<?>> writers = new ArrayList<>();
  private final AtomicInteger commits = new AtomicInteger();
  private volatile boolean stopped;

  public WriteLoad(SourceDatabase database) throws SQLException {
    this.database = database;
    addTables("");
    reopen();
  }

  /** Goes on after {@link #close}, on new connections. */
  public void reopen() {
    stopped = false;
    ExecutorService threads = Executors.newFixedThreadPool(WRITERS);
    for (int i = 0; i < WRITERS; i++) {
      int writer = i;
      Random random = new Random(writers.size());
      writers.add(threads.submit(() -> write(writer, random)));
    }
    threads.shutdown();
  }

  /** Creates {@code orders} and {@code visits} with this suffix, and writes to them too. */
  void addTables(String suffix) throws SQLException {
    database.execute(
        "CREATE TABLE orders%s (id int PRIMARY KEY, total decimal(12,2), note text)"
            .formatted(suffix),
        "CREATE TABLE visits%1$s (page int, n int)%2$s"
            .formatted(
                suffix,
                database.server.isPostgres
                    ? "; ALTER TABLE visits" + suffix + " REPLICA IDENTITY FULL"
                    : ""));
    if (!database.server.isPostgres) {
      database.execute("CREATE INDEX page ON visits" + suffix + " (page)");
    }
    suffixes.add(suffix);
  }

  public int commits() {
    return commits.get();
  }

  @Override
  public void close() throws InterruptedException, ExecutionException {
    stopped = true;
    for (Future<?> writer : writers) {
      writer.get();
    }
  }

  private Void write(int writer, Random random) throws Exception {
    try (Connection connection = database.connect();
        Statement statement = connection.createStatement()) {
      connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
      connection.setAutoCommit(false);
      while (!stopped) {
        try {
          for (int left = 1 + random.nextInt(6); left > 0; left--) {
            statement.execute(change(random, writer));
            // The pause leaves the other writers time to overlap, and the job time to run.
            Thread.sleep(10);
          }
          if (random.nextInt(10) == 0) {
            connection.rollback();
          } else {
            connection.commit();
            commits.incrementAndGet();
          }
        } catch (SQLException e) {
          // A key that exists, or a deadlock.
          if (!e.getSQLState().matches("23...|40...")) {
            throw e;
          }
          connection.rollback();
        }
      }
    }
    return null;
  }

  /** Each writer has keys of its own, so that few wait for a lock. */
  private String change(Random random, int writer) {
    String suffix = suffixes.get(random.nextInt(suffixes.size()));
    int id = random.nextInt(KEYS) * WRITERS + writer;
    int page = id % (100 * WRITERS);
    return switch (random.nextInt(9)) {
      case 0, 1 ->
          "INSERT INTO orders%s VALUES (%d, %d.25, 'naïve %d')"
              .formatted(suffix, id, random.nextInt(999), id);
      case 2 ->
          "UPDATE orders%s SET total = total + 1, note = NULL WHERE id = %d".formatted(suffix, id);
      case 3 ->
          "UPDATE orders%s SET id = %d WHERE id = %d"
              .formatted(suffix, random.nextInt(KEYS) * WRITERS + writer, id);
      case 4 -> "DELETE FROM orders%s WHERE id = %d".formatted(suffix, id);
      case 5, 6 ->
          "INSERT INTO visits%1$s VALUES (%2$d, 0), (%2$d, 0), (%2$d, NULL)"
              .formatted(suffix, page);
      case 7 -> "UPDATE visits%s SET n = n + 1 WHERE page = %d".formatted(suffix, page);
      default ->
          "DELETE FROM visits%s WHERE page = %d AND (n > 1 OR n IS NULL)".formatted(suffix, page);
    };
  }
}
