package dev.calve.e2e.cdc;

import static java.util.stream.Collectors.joining;

import dev.calve.testing.servers.SourceDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.iceberg.relocated.com.google.common.collect.Maps;

/** Writes random values to some tables and migrates them, from one seed, until it is closed. */
public final class RandomUse implements AutoCloseable {
  /** Its copy takes several commits. */
  static final String LARGE = "large";

  private static final String KEYLESS = "bare";
  private static final int KEYS = 200;

  private final SourceDatabase database;
  private final boolean isPostgres;
  private final List<RandomType> types;
  private final Random random;

  /** Each table's columns, but for {@code id}. */
  private final Map<String, Map<String, RandomType>> tables = new LinkedHashMap<>();

  private final AtomicLong migrations = new AtomicLong();
  private Connection connection;
  private FutureTask<Void> writer;
  private int names;
  private volatile boolean isStopped;

  public RandomUse(SourceDatabase database, long seed) throws SQLException {
    this.database = database;
    isPostgres = database.server.isPostgres;
    types = isPostgres ? RandomType.POSTGRES : RandomType.MYSQL;
    random = new Random(seed);
    connect();
    if (isPostgres) {
      run(
          "CREATE TYPE mood AS ENUM ('ok', 'it''s sad'); CREATE TYPE pair AS (n int, s text);"
              + " CREATE DOMAIN price AS numeric(21,2)");
    }
    create("every", types);
    create("steady", types);
    create("few", List.of(pick(types), pick(types)));
    create(KEYLESS, List.of(pick(types), pick(types), pick(types)));
    create(LARGE, List.of(pick(types)));
    run(
        "ALTER TABLE large ADD filler text; INSERT INTO large (id, filler) SELECT -n, repeat('x',"
            + " 400) FROM "
            + Mirroring.numbers(database.server, 20_000));
    for (int i = 0; i < 500; i++) {
      transaction();
    }
    startWriter();
  }

  /** Goes on after {@link #close}, on a new connection. */
  public void reopen() throws SQLException {
    connect();
    startWriter();
  }

  public long migrations() throws Exception {
    if (writer.isDone()) {
      writer.get();
    }
    return migrations.get();
  }

  /** For each table, a query for what its mirror should hold. */
  public Map<String, String> queries() {
    return Maps.transformEntries(
        tables,
        (table, columns) ->
            columns.entrySet().stream()
                .map(
                    column ->
                        ", "
                            + column.getValue().asMirrored().replace("$", column.getKey())
                            + " AS "
                            + column.getKey())
                .collect(
                    joining(
                        "",
                        table.equals(LARGE) ? "SELECT id, filler" : "SELECT id",
                        " FROM " + table)));
  }

  @Override
  public void close() throws InterruptedException, ExecutionException, SQLException {
    isStopped = true;
    try {
      writer.get();
    } finally {
      connection.close();
    }
  }

  private void connect() throws SQLException {
    connection = database.connect();
    if (!isPostgres) {
      run("SET sql_mode = 'NO_BACKSLASH_ESCAPES'");
    }
  }

  private void startWriter() {
    isStopped = false;
    writer = new FutureTask<>(this::write);
    new Thread(writer).start();
  }

  private Void write() throws Exception {
    while (!isStopped) {
      if (random.nextInt(40) == 0) {
        migrate(pick(List.of("every", "few", "few", KEYLESS, LARGE)));
        migrations.incrementAndGet();
      } else {
        transaction();
      }
      // Leaves the job time to run.
      Thread.sleep(15);
    }
    return null;
  }

  private void create(String table, List<RandomType> columns) throws SQLException {
    Map<String, RandomType> named = new LinkedHashMap<>();
    columns.forEach(type -> named.put("c" + names++, type));
    tables.put(table, named);
    String declared =
        named.entrySet().stream()
            .map(each -> ", " + each.getKey() + " " + each.getValue().declared())
            .collect(joining());
    run(
        table.equals(KEYLESS)
            ? Mirroring.keyless(database.server, table, "id int" + declared)
            : "CREATE TABLE " + table + " (id int PRIMARY KEY" + declared + ")");
  }

  private void transaction() throws SQLException {
    run("BEGIN");
    for (int left = 1 + random.nextInt(5); left > 0; left--) {
      change(pick(tables.keySet()));
    }
    run(random.nextInt(10) == 0 ? "ROLLBACK" : "COMMIT");
  }

  private void change(String table) throws SQLException {
    Map<String, RandomType> columns = tables.get(table);
    String column = pick(columns.keySet());
    int id = random.nextInt(KEYS);
    int other = table.equals(LARGE) ? -random.nextInt(20_000) : random.nextInt(KEYS);
    String delete = "DELETE FROM " + table + " WHERE id = " + id + "; ";
    run(
        switch (random.nextInt(6)) {
          case 0 -> delete;
          case 1 -> delete + "UPDATE %s SET id = %d WHERE id = %d".formatted(table, id, other);
          case 2, 3 ->
              "UPDATE %s SET %s = %s WHERE id = %d"
                  .formatted(table, column, value(columns.get(column)), other);
          default ->
              (table.equals(KEYLESS) ? "" : delete)
                  + "INSERT INTO %s (id, %s) VALUES (%d, %s)"
                      .formatted(
                          table,
                          String.join(", ", columns.keySet()),
                          id,
                          columns.values().stream().map(this::value).collect(joining(", ")));
        });
  }

  private void migrate(String table) throws SQLException {
    Map<String, RandomType> columns = tables.get(table);
    String alter = "ALTER TABLE " + table;
    String old = pick(columns.keySet());
    String name = "c" + names++;
    RandomType type = pick(types);
    switch (random.nextInt(columns.size() > 1 ? 10 : 8)) {
      case 0, 1 -> {
        run(
            alter
                + " ADD "
                + name
                + " "
                + type.declared()
                + (isPostgres || random.nextBoolean() ? "" : " FIRST"));
        columns.put(name, type);
      }
      case 2 -> {
        run(
            alter
                + " ADD "
                + name
                + " int NOT NULL DEFAULT 7; "
                + alter
                + (isPostgres ? " ALTER " + name + " DROP NOT NULL" : " MODIFY " + name + " int"));
        columns.put(name, new RandomType("int", "$", each -> String.valueOf(each.nextInt())));
      }
      case 3 -> {
        run(alter + " RENAME COLUMN " + old + " TO " + name);
        columns.put(name, columns.remove(old));
      }
      case 4 -> {
        run(
            isPostgres
                ? "%s ALTER %s DROP DEFAULT, ALTER %<s TYPE %s USING %s"
                    .formatted(alter, old, type.declared(), type.literal().apply(random))
                : "UPDATE %s SET %s = NULL; %s MODIFY %2$s %s"
                    .formatted(table, old, alter, type.declared()));
        columns.put(old, type);
      }
      case 5 -> {
        // Another column takes its name.
        run(
            "%1$s ADD %2$s %3$s; %1$s DROP %4$s; %1$s RENAME COLUMN %2$s TO %4$s"
                .formatted(alter, name, type.declared(), old));
        columns.put(old, type);
      }
      case 6 ->
          run(
              table.equals("few")
                  ? "TRUNCATE few"
                  : (isPostgres ? "VACUUM FULL " : "OPTIMIZE TABLE ") + table);
      case 7 ->
          run(
              (isPostgres
                      ? "CREATE TABLE aside.%1$s (LIKE %1$s INCLUDING ALL); INSERT INTO aside.%1$s"
                          + " SELECT * FROM %1$s WHERE id %% 9 <> 1; DROP TABLE %1$s; ALTER TABLE"
                          + " aside.%1$s REPLICA IDENTITY "
                          + (table.equals(KEYLESS) ? "FULL" : "DEFAULT")
                          + "; ALTER TABLE aside.%1$s SET SCHEMA public"
                      : "CREATE TABLE aside.t LIKE %1$s; INSERT INTO aside.t SELECT * FROM %1$s"
                          + " WHERE id %% 9 <> 1; RENAME TABLE %1$s TO aside.old, aside.t TO"
                          + " %1$s; DROP TABLE aside.old")
                  .formatted(table)
                  .replaceFirst("^", "CREATE SCHEMA IF NOT EXISTS aside; "));
      default -> {
        run(alter + " DROP " + old);
        columns.remove(old);
      }
    }
  }

  private String value(RandomType type) {
    return random.nextInt(8) == 0 ? "NULL" : type.literal().apply(random);
  }

  private <T> T pick(Collection<T> from) {
    return List.copyOf(from).get(random.nextInt(from.size()));
  }

  private void run(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.execute(sql);
    }
  }
}
