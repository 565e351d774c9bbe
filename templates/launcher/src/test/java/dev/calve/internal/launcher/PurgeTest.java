package dev.calve.internal.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.internal.faults.OtherEngine;
import dev.calve.internal.fixtures.Duck;
import dev.calve.internal.fixtures.Storage;
import dev.calve.internal.fixtures.Traces;
import dev.calve.internal.launcher.StatusLake.Outcome;
import dev.calve.internal.table.TableHandle;
import dev.calve.option.DeleteMode;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The places that can keep an erased value. */
class PurgeTest extends PurgeScenario {

  @ParameterizedTest
  @CsvSource({"POSITIONS,''", "VECTORS,''", "COPIES,''", "POSITIONS,mail", "VECTORS,mail"})
  void nothingIsLeftOfAnUpsertedRowAndTheJobGoesOn(Storage storage, String partitionBy)
      throws IOException {
    storage.applyTo(table).primaryKey("id").partitionBy(partitionBy);
    job.send(person(1), person(2), other(3), other(4), "{'id':9,'mail':'older'}").run();
    live()
        .manageSnapshots()
        .createTag("calve-hourly-2025-03-01T09", live().currentSnapshot().snapshotId())
        .commit();
    job.send(other(2), other(3), person(9)).run();
    job.send(person(5), other(6)).run();
    Snapshot before = live().currentSnapshot();

    assertThat(purge("--dryRun").out()).contains("Would delete 3 rows", "Would expire");
    assertThat(live().currentSnapshot()).isEqualTo(before);
    assertPurges();

    assertThat(Traces.of("older", table.folder())).isEmpty();
    assertThat(live().refs()).containsOnlyKeys("main");
    job.send(other(3), other(7)).run();
    assertThat(table.ids(NAME)).containsExactly(2L, 3L, 4L, 6L, 7L);
  }

  @Test
  void tablesWithNoRowsYetCanBePurged() throws IOException {
    table.start();

    assertThat(purge().exit()).isZero();
    assertThat(DeleteTest.run(table, NAME + "_rejects", "--where=key = 'k'", "--purge").exit())
        .isZero();
    job.send(other(1), "broken").run();

    assertThat(table.ids(NAME)).containsExactly(1L);
    assertThat(table.rejectRows()).hasSize(1);
  }

  @Test
  void tableWhoseRowsAllGoKeepsItsPositions() throws IOException {
    job.send(person(1)).run();

    assertPurges();
    try (StatusLake lake = new StatusLake(table.folder())) {
      assertThat(lake.verdict(NAME)).isEmpty();
    }
    job.send(other(2)).run();

    assertThat(table.ids(NAME)).containsExactly(2L);
  }

  @Test
  void otherEnginesFilesGoWithTheirSnapshotsAndTheirMarkersStay() throws IOException {
    job.send(person(1), other(2)).run();
    OtherEngine.compact(live());
    OtherEngine.deleteByEquality(live(), "mail", GONE);
    live()
        .newAppend()
        .set("flink.job-id", "j")
        .set("flink.max-committed-checkpoint-id", "7")
        .commit();
    Path sketch =
        Files.writeString(table.folder().resolve("db/events/metadata/sketch.stats"), GONE);
    live()
        .updateStatistics()
        .setStatistics(
            new GenericStatisticsFile(
                live().currentSnapshot().snapshotId(), sketch.toUri().toString(), 1, 1, List.of()))
        .commit();

    assertPurges();

    assertThat(table.ids(NAME)).containsExactly(2L);
    assertThat(SnapshotUtil.currentAncestors(live()))
        .anyMatch(each -> "7".equals(each.summary().get("flink.max-committed-checkpoint-id")));
  }

  @Test
  void filesOfSnapshotsThatHaveExpiredGoToo() throws IOException {
    table
        .primaryKey("id")
        .property("write.metadata.previous-versions-max", "1")
        .deleteMode(DeleteMode.COPY_ON_WRITE);
    job.send(person(1), other(2)).run();
    job.sendKeyed("{'id':1}", null).run();
    live()
        .expireSnapshots()
        .expireOlderThan(Long.MAX_VALUE)
        .cleanupLevel(ExpireSnapshots.CleanupLevel.NONE)
        .commit();

    assertPurges();
  }

  @Test
  void conditionOnOtherColumnsForgetsNoDeletedKey() throws IOException {
    table.columnTypes("id:long,mail:string,v:long").primaryKey("id").versionColumn("v");
    job.send("{'id':2,'mail':'kept','v':5}").sendKeyed("{'id':2}", null).run();

    Outcome outcome = DeleteTest.run(table, NAME, "--where=id = 1 OR mail IS NULL", "--purge");
    job.send("{'id':2,'mail':'kept','v':4}").run();

    assertThat(outcome.exit()).as(outcome.err()).isZero();
    assertThat(table.rows()).isEmpty();
  }

  @Test
  void secondRegistrationIsRefusedUntilItsFilesAreSaidToBeItsOwn() throws IOException {
    job.send(person(1), other(2)).run();
    table
        .catalog()
        .get()
        .registerTable(
            TableIdentifier.parse("db.copy"), table.pinned().metadata().metadataFileLocation());

    Outcome refused = DeleteTest.run(table, "db.copy", WHERE, "--purge");

    assertThat(refused.err()).contains("under another name or catalog");
    assertThat(table.ids(NAME)).containsExactly(1L, 2L);
    table.drop();
    Outcome outcome =
        DeleteTest.run(
            table, "db.copy", WHERE, "--purge", "--maintenance=full", "--writersStopped");
    assertThat(outcome.exit()).as(outcome.err()).isZero();
    assertThat(traces()).isEmpty();
  }

  @Test
  void deletedKeyIsForgottenAndOthersAreNot() throws IOException {
    table
        .columnTypes("id:long,mail:string,n:decimal(20,2)")
        .primaryKey("n", "mail")
        .versionColumn("id");
    for (String mail : List.of(GONE, "ke\\u0000pt")) {
      job.send("{'id':5,'n':-1.5,'mail':'%s'}".formatted(mail)).run();
      job.sendKeyed("{'n':-1.5,'mail':'%s'}".formatted(mail), null).run();
    }
    assertThat(traces()).anyMatch(file -> file.endsWith(".versions"));

    Outcome outcome = DeleteTest.run(table, NAME, WHERE + " AND n = -1.5", "--purge");
    job.send("{'id':4,'n':-1.5,'mail':'ke\\u0000pt'}").run();

    assertThat(outcome.exit()).as(outcome.err()).isZero();
    assertThat(traces()).isEmpty();
    assertThat(table.rows()).isEmpty();
    assertThat(table.rejectRows()).isEmpty();
  }

  @Test
  void rejectsTableKeepsItsReceiptsAndARoutingJobsPositions() throws IOException {
    table.routeTo("db.{kind}");
    job.send("broken " + GONE, "broken", "{'kind':'a','id':1}").run();

    Outcome outcome =
        DeleteTest.run(
            table, "db.calve_rejects", "--where=payload LIKE '%" + GONE + "%'", "--purge");
    job.send("{'kind':'a','id':2}").run();

    assertThat(outcome.exit()).as(outcome.err()).isZero();
    assertThat(traces()).isEmpty();
    assertThat(table.rejectRows()).hasSize(1);
    assertThat(table.ids("db.a")).containsExactly(1L, 2L);
  }

  @Test
  void usersTagsAndBranchesStayWholeAndAreNamedIfTheyHaveTheRows() throws IOException {
    job.send(other(1)).run();
    live().manageSnapshots().createTag("early", live().currentSnapshot().snapshotId()).commit();
    job.send(person(2), other(3)).run();
    long late = live().currentSnapshot().snapshotId();
    live().manageSnapshots().createTag("late", late).createBranch("trial", late).commit();

    Outcome outcome = purge();

    assertThat(outcome.exit()).isOne();
    assertThat(outcome.err()).contains("the tag late", "the branch trial").doesNotContain("early");
    assertThat(Duck.rowsOf(live(), live().snapshot(late))).hasSize(3);
    live().manageSnapshots().removeTag("late").removeBranch("trial").commit();
    assertPurges();
    assertThat(Duck.rowsOf(live(), live().snapshot("early"))).hasSize(1);
  }

  @Test
  void branchIsPurgedPublishedAndPurgedAgain() throws IOException {
    job.send(person(1), other(2)).run();
    table.branch("audit");
    job.send(person(3), other(4)).run();

    assertNames("stays for main. Publish the branch", "--branch=audit");
    publish();
    assertPurges("--branch=audit");
    job.send(other(5)).run();
    publish();

    assertThat(table.ids(NAME)).containsExactly(2L, 4L, 5L);
  }

  @Test
  void fileThatIsNotProvenToBeTheTablesIsNamed() throws IOException {
    job.send(person(1)).run();
    Path own = Path.of(URI.create(table.files().get(0).location()));
    Path stray = Files.copy(own, own.resolveSibling("stray.parquet"));

    assertNames("stray.parquet may have such rows", "--writersStopped");
    assertNames("stray.parquet may have such rows", "--maintenance=full");
    assertThat(stray).exists();
    assertPurges("--maintenance=full", "--writersStopped");
  }

  @Test
  void importedFileOutsideTheTableIsNamedAtEachRun() throws IOException {
    job.send(person(1)).run();
    DataFile own = table.files().get(0);
    Path outside =
        Files.copy(Path.of(URI.create(own.location())), table.folder().resolve("imported.parquet"));
    live()
        .newAppend()
        .appendFile(DataFiles.builder(live().spec()).copy(own).withPath(outside.toString()).build())
        .commit();

    assertNames("outside the table's folders");
    assertNames("outside the table's folders");
    Files.delete(outside);
    assertThat(purge().exit()).isZero();
    assertThat(traces()).isEmpty();
  }

  @Test
  void tableThatMayNotLoseFilesOrHistoryIsRefusedUntouched() throws IOException {
    job.send(person(1)).run();
    long first = live().currentSnapshot().snapshotId();
    job.send(other(2)).run();
    live().manageSnapshots().rollbackTo(first).commit();
    assertNames("has yet to notice its rollback");
    job.run();
    live().updateProperties().set("gc.enabled", "false").commit();
    assertNames("gc.enabled=false");
    live().updateProperties().remove("gc.enabled").remove(TableHandle.CREATED).commit();
    assertNames("--maintenance=full");

    assertThat(table.ids(NAME)).containsExactly(1L, 2L);
    assertPurges("--maintenance=full");
  }

  private void publish() {
    try (StatusLake lake = new StatusLake(table.folder())) {
      Outcome outcome = lake.run("publish", NAME, "--branch=audit");
      assertThat(outcome.exit()).as(outcome.err()).isZero();
    }
  }
}
