package dev.calve.e2e.upgrade;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.calve.e2e.LineSource;
import dev.calve.internal.column.PlainJson;
import dev.calve.internal.faults.Faults;
import dev.calve.internal.fixtures.Envelopes;
import dev.calve.internal.fixtures.ScratchCopy;
import dev.calve.internal.fixtures.ScratchJob;
import dev.calve.internal.ledger.Ledger;
import dev.calve.internal.source.Subscriber;
import dev.calve.internal.table.Replacements;
import dev.calve.testing.EmbeddedRun;
import dev.calve.testing.Run;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.avro.DataWriter;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;

/**
 * Writes the archives that {@link StoredTablesTest} and {@link StoredJobsIT} open. Its name keeps
 * it out of a build: run it with {@code -Dtest=FreezeFormats -Dcalve.freeze=vN}.
 */
class FreezeFormats extends FrozenScenario {
  private static final Schema AMOUNTS =
      new Schema(
          NestedField.required(1, "id", Types.LongType.get()),
          NestedField.required(2, "amount", Types.DoubleType.get()));

  private final String version = Frozen.versionToFreeze();

  /** An archive of positions, a ledger in parts, rejects of each kind of file, and a savepoint. */
  @Test
  void files() throws Exception {
    String[] strict = {"--columnTypes=id:long", "--schemaChanges=reject", "--metadataColumns=path"};
    for (int id = 0; id <= 170; id++) {
      append(INPUT + id + ".jsonl", "{'id':" + id + "}");
      if (id == 100) {
        loadFiles(strict).awaitEnd();
      }
    }
    append(INPUT + "packed.jsonl.gz", "{'id':171}");
    append(INPUT + "more.jsonl", "{'id':172,'amount':1.5}", "bad");
    append(INPUT + "more.csv", "id;amount", "173;2,5");
    try (FileAppender<Record> avro =
            Avro.write(input("more.avro"))
                .schema(AMOUNTS)
                .createWriterFunc(DataWriter::create)
                .build();
        FileAppender<Record> parquet =
            Parquet.write(input("more.parquet"))
                .schema(AMOUNTS)
                .createWriterFunc(GenericParquetWriter::create)
                .build()) {
      avro.add(GenericRecord.create(AMOUNTS).copy("id", 174L, "amount", 3.5));
      parquet.add(GenericRecord.create(AMOUNTS).copy("id", 175L, "amount", 4.5));
    }
    loadFiles(strict).awaitEnd();

    append(INPUT + "last.jsonl", "{'id':176}");
    EmbeddedRun run =
        loadFiles("--watch", "--commitInterval=1d", "--metadataColumns=path", AS_USERS_RUN_IT);
    run.until("rows in flight", this::hasStagedFiles);
    keep(run.stop(false, folder));

    assertThat(table.ids(TABLE)).hasSize(173);
    assertThat(table.rejectRows()).hasSize(5);
    assertThat(table.rows(TABLE + "_calve_streams")).hasSize(101);
    assertThat(load(TABLE).properties()).containsKey("calve.ledger.db.events.calve-part-2");
    Frozen.freeze(version, "files");
  }

  /** Input with no positions, and a savepoint that alone knows of some rows and a reject. */
  @Test
  void lines() throws Exception {
    append(LineSource.FILE, "{'id':0}", "{'id':1}");
    EmbeddedRun first = loadLines("--columnTypes=id:long", AS_USERS_RUN_IT);
    first.until("two rows", () -> table.ids(TABLE).size() == 2);
    String committed = first.stop(false, folder);

    append(LineSource.FILE, "{'id':2}", "bad", "{'id':3}");
    try (EmbeddedRun second =
        loadLines("--commitInterval=1d", "--savepointPath=" + committed, AS_USERS_RUN_IT)) {
      second.until("all lines", () -> LineSource.PASSED.get() == 5);
      // Flink does not announce a savepoint's completion, so rows that wait for it stay pending.
      keep(
          await("a job whose tasks all run")
              .atMost(Run.TIMEOUT)
              .ignoreExceptionsInstanceOf(ExecutionException.class)
              .until(() -> second.savepoint(folder), Objects::nonNull));
    }

    assertThat(table.ids(TABLE)).hasSize(2);
    assertThat(hasStagedFiles()).isTrue();
    Files.writeString(store.resolve("subscriber"), Subscriber.of(table.destination()).id());
    Frozen.freeze(version, "lines");
  }

  /** A closed window, one replay that ended, and one that still owes its totals. */
  @Test
  void totals() throws Exception {
    String[] flags = {
      "--sql=" + TOTALS,
      "--inputTypes=region:string,ts:timestamptz,n:long,x:double,price:decimal(9,2),tag:string",
      "--eventTime=ts"
    };
    table.eventTime("ts").sql(TOTALS, "");
    append(
        INPUT + "a.jsonl",
        sale("eu", "10:05", 1, 0.5, "1.25", "m"),
        sale("eu", "12:05", 2, 1.5, "2.50", "c"),
        sale("eu", "12:10", 3, 2.5, "7.75", "d"),
        sale("us", "12:15", 4, 4.0, "4.00", "u"));
    loadFiles(flags).awaitEnd();
    append(INPUT + "b.jsonl", sale("eu", "10:10", 5, 1.5, "0.75", "n"));
    loadFiles(flags).awaitEnd();
    assertThat(job.replay().moved()).isEqualTo(1);
    append(INPUT + "c.jsonl", sale("eu", "10:15", 5, 4.0, "3.00", "k"));
    loadFiles(flags).awaitEnd();
    assertThat(table.rejectReasons()).containsExactly("late");

    FrozenFileIO.crashCommitsTo(Frozen.ROOT + "lake/db/events");
    assertThatThrownBy(job::replay).isInstanceOf(Faults.Crash.class);
    assertThat(table.rejectRows()).isEmpty();
    Frozen.freeze(version, "totals");
  }

  /** Upserts, of which the last commit is paid to one table and owed to the other. */
  @Test
  void routed() throws IOException {
    table.routeTo("db.{kind}").primaryKey("id").versionColumn("v");
    job.send("{'kind':'a','id':1,'v':1}", "{'kind':'b','id':1,'v':1}", "{'kind':'b','id':2,'v':5}")
        .run();
    job.send("{'kind':'a','id':2,'v':1}", "{'kind':'b','id':1,'v':2}", "{'kind':'b','id':2,'v':4}")
        .send("{'kind':'b','id':3,'v':1}", "bad");

    FrozenFileIO.crashCommitsTo(Frozen.ROOT + "lake/db/b");
    assertThatThrownBy(job::run).isInstanceOf(Faults.Crash.class);
    assertThat(table.ids("db.a")).containsExactly(1L, 2L);
    assertThat(table.ids("db.b")).containsExactly(1L, 2L);
    Frozen.freeze(version, "routed");
  }

  @Test
  void branch() throws IOException {
    job.send("{'id':1}").run();
    table.branch("audit");
    job.send("{'id':2}", "bad").run();

    Frozen.freeze(version, "branch");
  }

  /**
   * A copy of a table, stopped after its backfill and in the middle of the next snapshot's file.
   */
  @Test
  void copy() throws IOException {
    ScratchJob writer = new ScratchJob(source.columnTypes("id:long,padding:string"));
    writer.send("{'id':0}", "{'id':1}").run();
    new ScratchCopy(source, table).run();
    for (int id = 2; id < 20; id++) {
      writer.send("{'id':%d,'padding':'%s'}".formatted(id, "x".repeat(100_000)));
    }
    writer.run();
    new ScratchCopy(source, table).run(1);

    assertThat(table.ids(TABLE)).hasSizeBetween(3, 19);
    Frozen.freeze(version, "copy");
  }

  /** A column that has its replacement, and a file that lacks that. */
  @Test
  void retyping() throws IOException {
    job.send("{'id':0,'price':1}").run();
    job.send("{'id':1,'price':2.5}").run();

    assertThat(Replacements.of(load(TABLE)).unfinished()).hasSize(1);
    Frozen.freeze(version, "retyping");
  }

  /** Changes, with their origins and the version of a deleted row. */
  @Test
  void changes() throws IOException {
    table.format(Envelopes.FORMAT).primaryKey("id").versionColumn("v");
    Envelopes events = new Envelopes("events");
    job.send(events.insert("{'id':1,'v':5}"), events.insert("{'id':2,'v':5}")).run();
    job.send(events.delete("{'id':1,'v':6}")).run();

    assertThat(load(TABLE).properties()).containsKeys("calve.deleted-versions", "calve.origins");
    Frozen.freeze(version, "changes");
  }

  /** A list with a lookup and a sketch, whose last table has a ledger of its own. */
  @Test
  void list() throws Exception {
    append(Frozen.ROOT + "users/a.jsonl", "{'id':1,'tier':'pro'}", "{'id':2,'tier':'free'}");
    loadFiles(DIRECT, "--input=" + Frozen.ROOT + "users/", "--table=db.users", "--primaryKey=id")
        .awaitEnd();
    append(INPUT + "a.jsonl", order(0, 1, "a"), order(1, 2, "a"), order(2, 1, "b"));
    loadList("db.items");
    loadList("db.items", "db.sold");

    assertThat(Ledger.pipelines(load("db.calve_rejects").properties())).hasSize(2);
    Frozen.freeze(version, "list");
  }

  /** A job that was killed inside a file's array, after it had rejected an element. */
  @Test
  void array() throws Exception {
    String elements =
        IntStream.range(1, 40)
            .mapToObj(id -> "{'id':%d,'padding':'%s'}".formatted(id, "x".repeat(100_000)))
            .collect(joining(","));
    append(INPUT + "a.json", "{'data':[{'id':0,'amount':1.5}," + elements + "]}");
    table.create("id:long,padding:string");

    killWhen(
        TABLE,
        () -> !table.ids(TABLE).isEmpty(),
        "files-to-iceberg",
        "--input=" + INPUT,
        "--recordPath=data",
        "--schemaChanges=reject",
        "--commitBytes=1KB");

    assertThat(table.ids(TABLE)).hasSizeBetween(1, 38);
    assertThat(table.rejectReasons()).containsExactly("unknown_column");
    Frozen.freeze(version, "array");
  }

  /** A copy of a table that has since lost rows to retention, before a purge and after it. */
  @Test
  void purged() throws Exception {
    source.columnTypes("id:long,ts:timestamptz");
    ScratchJob writer = new ScratchJob(source);
    writer
        .send("{'id':0,'ts':'2000-01-01T00:00:00Z'}", "{'id':1,'ts':'2200-01-01T00:00:00Z'}")
        .run();
    new ScratchCopy(source, table).run();
    String catalog =
        "--catalogProperties=" + PlainJson.write(source.destination().catalog().properties());
    launch("maintain", catalog, "jobName", "--eventTime=ts", "--retention=30d").awaitEnd();
    launch("delete", catalog, "jobName", "--where=FALSE", "--purge").awaitEnd();
    writer.send("{'id':2,'ts':'2000-01-01T00:00:00Z'}").run();
    launch("maintain", catalog, "jobName", "--eventTime=ts", "--retention=30d").awaitEnd();

    assertThat(source.ids(TABLE)).containsExactly(1L);
    assertThat(source.iceberg().properties()).containsKey("calve.purge");
    assertThat(source.iceberg().snapshots())
        .anyMatch(snapshot -> snapshot.summary().containsKey("calve.unchanged-since"))
        .anyMatch(snapshot -> snapshot.summary().containsValue("retention"));
    Frozen.freeze(version, "purged");
  }

  private static OutputFile input(String name) {
    return new FrozenFileIO().newOutputFile(INPUT + name);
  }

  private boolean hasStagedFiles() throws IOException {
    try (Stream<Path> files = Files.list(store.resolve("lake/db/events/metadata"))) {
      return files.anyMatch(file -> file.getFileName().toString().startsWith("calve-staged-"));
    }
  }

  private void keep(String savepoint) throws IOException {
    Frozen.hidePath(Files.move(Path.of(URI.create(savepoint)), store.resolve("savepoint")), folder);
  }
}
