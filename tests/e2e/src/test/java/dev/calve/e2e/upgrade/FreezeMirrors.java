package dev.calve.e2e.upgrade;

import static java.util.stream.Collectors.joining;

import dev.calve.internal.ledger.Bookmark;
import dev.calve.internal.ledger.Held;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Writes the archives that {@link StoredMirrorsIT} opens, with a {@link Release}. */
class FreezeMirrors extends MirrorScenario {
  private static final String COMMAND = "cdc-to-iceberg";

  private static final String POSTGRES_KINDS =
      """
      CREATE TABLE kinds (id bigint PRIMARY KEY, b bool DEFAULT true, s smallint DEFAULT -2, \
      r real DEFAULT 1.5, d float8 DEFAULT 2.25, n numeric DEFAULT 3.125, day date DEFAULT '2025-03-01', \
      t time DEFAULT '10:00:01.5', ts timestamp DEFAULT '2025-03-01 10:00:01.5', \
      tz timestamptz DEFAULT '2025-03-01 10:00:01.5+02', span interval DEFAULT '1 day 2 hours', \
      u uuid DEFAULT '123e4567-e89b-12d3-a456-426614174000', j jsonb DEFAULT '{"a": 1}', \
      bytes bytea DEFAULT 'ab', list int[] DEFAULT '{1,2}', bits varbit DEFAULT '101', c char(3) DEFAULT 'a')\
      """;

  private static final String MYSQL_KINDS =
      """
      CREATE TABLE kinds (id bigint PRIMARY KEY, b bool DEFAULT true, s smallint DEFAULT -2, \
      r float DEFAULT 1.5, d double DEFAULT 2.25, n bigint unsigned DEFAULT 3, day date DEFAULT '2025-03-01', \
      t time(3) DEFAULT '10:00:01.5', ts datetime(6) DEFAULT '2025-03-01 10:00:01.5', \
      tz timestamp DEFAULT '2025-03-01 10:00:01', y year DEFAULT 2025, e enum('a','b') DEFAULT 'b', \
      j json DEFAULT ('{"a": 1}'), bytes varbinary(9) DEFAULT 'ab', list set('a','b') DEFAULT 'a,b', \
      bits bit(3) DEFAULT 5, c char(3) DEFAULT 'a')\
      """;

  private final String version = Frozen.versionToFreeze();

  @Test
  void postgres() throws Exception {
    freeze("postgresql");
  }

  @Test
  void mySql() throws Exception {
    freeze("mysql");
  }

  private void freeze(String system) throws Exception {
    db = new FrozenDatabase(system);
    createTables();
    db.shrink();
    db.execute("INSERT INTO visits VALUES (1)");

    runToEnd(STOPPED);
    db.execute(
        "UPDATE orders SET price = 2.75 WHERE id = 2",
        "ALTER TABLE trimmed DROP COLUMN a",
        "INSERT INTO trimmed VALUES (2, 2)",
        "INSERT INTO kinds (id) VALUES (2)",
        "INSERT INTO visits VALUES (1), (2)");
    runToEnd(STOPPED);
    if (!version.equals("v1")) {
      launch("resync", source(STOPPED), "--sourceTables=trimmed").awaitEnd();
    }
    db.execute("INSERT INTO visits VALUES (2), (3)", "DELETE FROM orders WHERE id = 1");

    runToEnd(CUT);
    db.execute("INSERT INTO pages VALUES " + largeRows(40));
    kill(CUT, () -> Bookmark.in(ledger(CUT.anchor(), CUT.pipelineId())).orElseThrow().index() > 0);

    kill(COPYING, this::isCopyUnderWay);
    db.execute("DELETE FROM big WHERE id IN (1, 39)");

    db.freeze();
    Frozen.freeze(version, system);
  }

  private void createTables() throws Exception {
    String text = db.isPostgres ? "text" : "mediumtext";
    db.execute(
        "CREATE TABLE orders (id int PRIMARY KEY, item varchar(20), price decimal(9,2))",
        "INSERT INTO orders VALUES (1, 'tea', 1.25), (2, 'café', 2.51), (3, 'ice', 3.75)",
        "CREATE TABLE visits (id int)",
        db.isPostgres ? POSTGRES_KINDS : MYSQL_KINDS,
        "INSERT INTO kinds (id) VALUES (1)",
        "CREATE TABLE trimmed (id int PRIMARY KEY, a int, b int)",
        "INSERT INTO trimmed VALUES (1, 1, 1)",
        "CREATE TABLE pages (id int, note " + text + ")",
        "INSERT INTO pages VALUES (0, 'x')",
        "CREATE TABLE big (id int PRIMARY KEY, note " + text + ")",
        "INSERT INTO big VALUES " + largeRows(wantsHeldLists() ? 900 : 40));
    if (db.isPostgres) {
      db.execute(
          "ALTER TABLE visits REPLICA IDENTITY FULL", "ALTER TABLE pages REPLICA IDENTITY FULL");
    }
  }

  /** It takes some 70 MB to move held files out of the ledger, so that is done only once. */
  private boolean wantsHeldLists() {
    return db.isPostgres && !version.equals("v1");
  }

  private boolean isCopyUnderWay() throws IOException {
    Held held = ledger(COPYING.anchor(), COPYING.pipelineId()).held();
    if (held == null) {
      return table.handle("copying.big").find().isPresent() && !table.rows("copying.big").isEmpty();
    }
    return wantsHeldLists()
        ? !held.stored().lists().isEmpty()
        : held.files().stream().anyMatch(staged -> staged.manifest().rows() > 0);
  }

  private static String largeRows(int count) {
    return IntStream.rangeClosed(1, count)
        .mapToObj(id -> "(" + id + ", repeat('x', 100000))")
        .collect(joining(", "));
  }

  private void runToEnd(MirrorJob job) throws Exception {
    launch(COMMAND, source(job), "--stopAtEnd").awaitEnd();
  }

  private void kill(MirrorJob job, Callable<Boolean> when) throws IOException {
    killWhen(job.anchor(), when, COMMAND, source(job), "--commitBytes=1KB");
  }
}
