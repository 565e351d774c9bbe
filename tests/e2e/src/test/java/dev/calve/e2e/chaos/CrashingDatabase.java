package dev.calve.e2e.chaos;

import static org.awaitility.Awaitility.await;

import dev.calve.e2e.cdc.RandomUse;
import dev.calve.e2e.cdc.WriteLoad;
import dev.calve.testing.servers.SourceDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.ExecutionException;

/** A PostgreSQL database under a write load and random migrations. It begins paused. */
final class CrashingDatabase implements AutoCloseable {
  final SourceDatabase source;
  final RandomUse use;
  final WriteLoad load;

  CrashingDatabase(SourceDatabase source, long seed) throws Exception {
    this.source = source;
    use = new RandomUse(source, seed);
    load = new WriteLoad(source);
    pause();
  }

  void pause() throws ExecutionException, InterruptedException, SQLException {
    try (use;
        load) {
      // Each ends its transaction first.
    }
  }

  void resume() throws SQLException {
    use.reopen();
    load.reopen();
  }

  /**
   * The server stops with no checkpoint, and with rows in its log that will never commit. The load
   * waits meanwhile, as it has to know which of its migrations took place.
   */
  void crash(int millisDown) throws Exception {
    try (Connection connection = source.connect();
        Statement statement = connection.createStatement()) {
      statement.execute("BEGIN; INSERT INTO visits SELECT -1, n FROM generate_series(1, 500) n");
      int commits = load.commits();
      await("a commit that flushes those rows")
          .atMost(ChaosRun.PATIENCE)
          .until(() -> load.commits() > commits + 1);
      pause();
      source.server.stop();
    }
    Thread.sleep(millisDown);
    source.server.start();
    resume();
  }

  @Override
  public void close() throws ExecutionException, InterruptedException, SQLException {
    pause();
  }
}
