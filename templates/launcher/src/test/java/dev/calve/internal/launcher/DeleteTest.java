package dev.calve.internal.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.internal.command.delete.Deletion;
import dev.calve.internal.faults.Faults;
import dev.calve.internal.faults.OtherEngine;
import dev.calve.internal.fixtures.ScratchCopy;
import dev.calve.internal.fixtures.ScratchJob;
import dev.calve.internal.fixtures.ScratchTable;
import dev.calve.internal.fixtures.Storage;
import dev.calve.internal.launcher.StatusLake.Outcome;
import dev.calve.internal.table.SharedCatalog;
import dev.calve.option.DeleteMode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class DeleteTest {
  private static final String NAME = "db.events";

  @RegisterExtension
  final ScratchTable table = new ScratchTable().columnTypes("id:long,mail:string");

  @RegisterExtension final ScratchTable copy = new ScratchTable();

  private final ScratchJob job = new ScratchJob(table);

  @ParameterizedTest
  @EnumSource(Storage.class)
  void rowsGoFromTheTableAndItsChainAndTheJobGoesOn(Storage storage) throws IOException {
    storage.applyTo(table);
    job.send("{'id':1,'mail':'a','who':{'age':7,'name':'x'}}", "{'id':2,'mail':'b'}", "{'id':3}")
        .run();
    job.send("{'id':4,'mail':'a'}").run();
    ScratchCopy chain = new ScratchCopy(table, copy).ignoringDeletes();
    chain.run();
    Snapshot before = table.iceberg().currentSnapshot();

    assertThat(delete("mail = 'a'", "--dryRun").out())
        .isEqualTo("Would delete 2 rows from db.events.\n");
    assertThat(table.iceberg().currentSnapshot()).isEqualTo(before);
    String mode = storage == Storage.COPIES ? "copy-on-write" : "merge-on-read";
    assertThat(delete("who.age = 7 OR mail <> 'b'", "--deleteMode=" + mode).out())
        .startsWith("Deleted 2 rows");
    assertThat(delete("mail = 'a'").out()).startsWith("Deleted 0 rows");
    job.send("{'id':5}").run();
    chain.run();

    assertThat(table.ids(NAME)).containsExactly(2L, 3L, 5L);
    assertThat(copy.ids(NAME)).containsExactly(2L, 3L, 5L);
    storage.checkDeleteFiles(table.iceberg());
    assertThat(delete("TRUE -- all").out()).startsWith("Deleted 3 rows");
  }

  @Test
  void groupLeavesItsTotalsAndStartsAgainFromNothing() throws IOException {
    job.send("{'id':1,'mail':'a'}", "{'id':2,'mail':'a'}", "{'id':3,'mail':'b'}").run();
    ScratchCopy chain =
        new ScratchCopy(
            table, copy.sql("SELECT mail, COUNT(*) AS n FROM events GROUP BY mail", ""));
    chain.run();

    assertThat(run(copy, NAME, "--where=mail = 'a'").exit()).isZero();
    delete("mail = 'b'");
    job.send("{'id':4,'mail':'a'}").run();
    chain.run();

    assertThat(copy.rows())
        .map(row -> row.getField("mail") + " " + row.getField("n"))
        .containsExactly("a 1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          id = 1) OR (id = 2                      | at line 1
          id = 1; SELECT 1 AS a FROM events       | at line 1
          id = 1;                                 | one condition
          id = 1 GROUP BY mail                    | one condition
          id = 1 UNION SELECT TRUE AS a FROM events | UNION
          id IN (SELECT id FROM events)           | Cannot use --where
          id                                      | Cannot use --where
          maill = 'a'                             | Did you mean 'mail'?
          """)
  void anythingButOneConditionIsRefused(String where, String why) throws IOException {
    job.send("{'id':1,'mail':'a'}").run();

    Outcome outcome = run(table, NAME, "--where=" + where);

    assertThat(outcome.exit()).isEqualTo(2);
    assertThat(outcome.err()).contains(why).doesNotContain("--sql", "--inputTypes");
    assertThat(table.ids(NAME)).containsExactly(1L);
  }

  @Test
  void liveRowOnWhichTheConditionFailsStopsIt() throws IOException {
    job.send("{'id':1,'mail':'7'}", "{'id':2,'mail':'secret'}").run();

    Outcome outcome = run(table, NAME, "--where=CAST(mail AS INT) = 7");

    assertThat(outcome.exit()).isOne();
    assertThat(outcome.err()).contains("nothing was deleted", "TRY_CAST").doesNotContain("secret");
    assertThat(table.ids(NAME)).containsExactly(1L, 2L);
    delete("id = 2");
    assertThat(delete("CAST(mail AS INT) = 7").out()).startsWith("Deleted 1 row ");
  }

  @Test
  void rejectsAreFoundByTextInTheirPayloadOrKey() throws IOException {
    job.send("{'id':'x',\n'mail':'gone@example.com'}", "{'id':'stays'}")
        .sendBytes(
            null, "\u00ff\u0000\u00e2gone@example.com\u00c3".getBytes(StandardCharsets.ISO_8859_1))
        .sendKeyed("42", "{'id':'y'}")
        .run();

    Outcome outcome =
        run(table, NAME + "_rejects", "--where=payload LIKE '%gone@example.com%' OR key = '42'");

    assertThat(outcome.out()).as(outcome.err()).startsWith("Deleted 3 rows");
    job.run();
    assertThat(table.rejectRows())
        .map(row -> StandardCharsets.UTF_8.decode((ByteBuffer) row.getField("payload")).toString())
        .containsExactly("{\"id\":\"stays\"}");
  }

  @Test
  void rowsThatACompactionMovesMeanwhileGoToo() throws IOException {
    job.send("{'id':1}", "{'id':2}").run();
    AtomicInteger commits = new AtomicInteger();
    table.faults(
        new Faults() {
          @Override
          public void commit(String name, Runnable land) {
            if (commits.incrementAndGet() == 1) {
              OtherEngine.compact(table.catalog().get().loadTable(TableIdentifier.parse(NAME)));
            }
            land.run();
            throw Faults.unknown();
          }
        });

    try (SharedCatalog catalog = new SharedCatalog(table.destination().catalog())) {
      assertThat(new Deletion(catalog::get, NAME, "id = 1").run(DeleteMode.MERGE_ON_READ)).isOne();
    }

    assertThat(commits).hasValue(2);
    assertThat(table.ids(NAME)).containsExactly(2L);
  }

  @Test
  void tableWithABranchToPublishIsChangedOnlyThere() throws IOException {
    job.send("{'id':1}", "{'id':2}").run();
    table.branch("audit");
    job.send("{'id':3}").run();

    assertThat(run(table, NAME, "--where=id = 1").err()).contains("Give --branch=audit");
    assertThat(run(table, NAME, "--where=id = 1", "--branch=adit").err())
        .contains("no branch adit");
    delete("id = 1", "--branch=audit");
    try (StatusLake lake = new StatusLake(table.folder())) {
      assertThat(lake.run("publish", NAME, "--branch=audit").exit()).isZero();
    }

    assertThat(table.ids(NAME)).containsExactly(2L, 3L);
  }

  @ParameterizedTest
  @EnumSource(names = {"AVRO", "ORC"})
  void tableWithAFileInAnotherFormatIsRefusedAndCanBeLoadedAgain(FileFormat format)
      throws IOException {
    job.send("{'id':1,'mail':'a'}").run();
    Table iceberg = table.iceberg();
    DataWriter<Record> writer =
        new GenericFileWriterFactory.Builder(iceberg)
            .dataFileFormat(format)
            .build()
            .newDataWriter(
                OutputFileFactory.builderFor(iceberg, 0, 0).format(format).build().newOutputFile(),
                iceberg.spec(),
                null);
    try (writer) {
      writer.write(GenericRecord.create(iceberg.schema()).copy("id", 2L, "mail", "b"));
    }
    iceberg.newAppend().appendFile(writer.toDataFile()).commit();

    assertThat(run(table, NAME, "--where=id = 2").err()).contains("calve scan --json");

    try (StatusLake lake = new StatusLake(table.folder())) {
      Path rows =
          Files.writeString(
              table.folder().resolve("rows.json"), lake.run("scan", NAME, "--json").out());
      Outcome load =
          lake.run("files-to-iceberg", "db.again", "--input=" + rows, "--runner=DirectRunner");
      assertThat(load.exit()).as(load.err()).isZero();
    }
    assertThat(run(table, "db.again", "--where=id = 2").out()).startsWith("Deleted 1 row ");
    assertThat(table.ids("db.again")).containsExactly(1L);
  }

  private Outcome delete(String where, String... flags) {
    Outcome outcome = run(table, NAME, ArrayUtils.add(flags, "--where=" + where));
    assertThat(outcome.exit()).as(outcome.err()).isZero();
    return outcome;
  }

  static Outcome run(ScratchTable in, String name, String... flags) {
    try (StatusLake lake = new StatusLake(in.folder())) {
      return lake.run("delete", name, flags);
    }
  }
}
