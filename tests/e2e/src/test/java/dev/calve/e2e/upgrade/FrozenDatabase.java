package dev.calve.e2e.upgrade;

import dev.calve.testing.servers.DatabaseServer;
import dev.calve.testing.servers.SourceDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A real server whose log goes into an archive and comes back byte for byte, so that frozen
 * positions are places in it. PostgreSQL's whole data folder is kept. MySQL's is too large, so its
 * id and binlogs are kept, with the statements that make its tables.
 */
final class FrozenDatabase implements AutoCloseable {
  private static final String FILES = Frozen.ROOT + "database";
  private static final String STATEMENTS = Frozen.ROOT + "statements.sql";

  final boolean isPostgres;

  private final DatabaseServer server;
  private final String name;
  private final List<String> statements = new ArrayList<>();

  FrozenDatabase(String system) throws Exception {
    isPostgres = system.equals("postgresql");
    server = isPostgres ? DatabaseServer.postgres("logical") : DatabaseServer.mySql();
    name = isPostgres ? "postgres" : "shop";
    if (!isPostgres) {
      run("", "CREATE DATABASE " + name);
    }
  }

  String url() {
    return "%s://root@127.0.0.1:%d/%s"
        .formatted(isPostgres ? "postgresql" : "mysql", server.port, name);
  }

  /** Each statement is one line. */
  void execute(String... more) throws SQLException {
    run(name, more);
    statements.addAll(List.of(more));
  }

  List<Map<String, String>> query(String query) throws SQLException {
    return SourceDatabase.existing(server, name).query(query);
  }

  /** Drops what the archive can do without, and the log so far. */
  void shrink() throws SQLException {
    if (!isPostgres) {
      run(name, "RESET BINARY LOGS AND GTIDS");
      return;
    }
    for (String template : List.of("template0", "template1")) {
      run(name, "ALTER DATABASE " + template + " IS_TEMPLATE false", "DROP DATABASE " + template);
    }
    run(
        name,
        "DELETE FROM pg_description",
        "VACUUM FULL pg_description",
        "ALTER SYSTEM SET wal_recycle = off",
        "ALTER SYSTEM SET full_page_writes = off",
        "SELECT pg_reload_conf()",
        "SELECT pg_switch_wal()",
        "CHECKPOINT");
  }

  /** Copies the server's files to the mounted folder. */
  void freeze() throws Exception {
    if (isPostgres) {
      run(name, "CHECKPOINT");
    } else {
      Files.write(Frozen.path(STATEMENTS), statements);
    }
    server.stop();
    copy(server.data(), Frozen.path(FILES));
    server.start();
  }

  /** Makes this new server the one that is in the mounted folder. */
  void thaw() throws Exception {
    if (!isPostgres) {
      run(name, Files.readAllLines(Frozen.path(STATEMENTS)).toArray(String[]::new));
      shrink();
    }
    server.stop();
    for (Path file : keptIn(server.data())) {
      Files.delete(file);
    }
    copy(Frozen.path(FILES), server.data());
    try (Stream<Path> all = Files.walk(server.data())) {
      for (Path each : all.toList()) {
        Files.setOwner(each, Files.getOwner(server.data()));
      }
    }
    server.start();
  }

  @Override
  public void close() throws IOException, InterruptedException {
    server.close();
  }

  private void copy(Path from, Path to) throws IOException {
    for (Path file : keptIn(from)) {
      Path copy = to.resolve(from.relativize(file));
      Files.createDirectories(copy.getParent());
      Files.copy(file, copy);
    }
  }

  private List<Path> keptIn(Path folder) throws IOException {
    String names =
        isPostgres ? "(?!postmaster|pg_internal)(?!.*\\.conf$).*" : "auto\\.cnf|binlog\\..*";
    try (Stream<Path> all = Files.walk(folder)) {
      return all.filter(Files::isRegularFile)
          .filter(file -> file.getFileName().toString().matches(names))
          .toList();
    }
  }

  private void run(String database, String... all) throws SQLException {
    try (Connection connection = server.connect(database);
        Statement statement = connection.createStatement()) {
      for (String each : all) {
        statement.execute(each);
      }
    }
  }
}
