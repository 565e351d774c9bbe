package dev.calve.internal.launcher;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.calve.internal.column.PlainJson;
import dev.calve.internal.config.GapException;
import dev.calve.internal.faults.Faults;
import dev.calve.internal.faults.OtherEngine;
import dev.calve.internal.fixtures.ScratchCopy;
import dev.calve.internal.fixtures.ScratchJob;
import dev.calve.internal.fixtures.ScratchTable;
import dev.calve.internal.ledger.Bundle;
import dev.calve.internal.maintain.FullPass;
import dev.calve.internal.maintain.MaintenanceSettings;
import dev.calve.internal.maintain.MaintenanceTotals;
import dev.calve.internal.maintain.Purge;
import dev.calve.internal.table.SharedCatalog;
import dev.calve.internal.table.TableHandle;
import dev.calve.option.Maintenance;
import dev.calve.option.SchemaChanges;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a purge must not break, and how it ends after a crash. */
class PurgeBesideJobsTest extends PurgeScenario {
  private static final MaintenanceSettings AUTO =
      new MaintenanceSettings(
          Maintenance.AUTO,
          null,
          null,
          500,
          Duration.ofDays(3),
          Duration.ofMinutes(5),
          1,
          Map.of());

  private final AtomicBoolean hasRaced = new AtomicBoolean();

  @RegisterExtension
  final ScratchTable copy = new ScratchTable(any -> table.destination().catalog());

  @Test
  void stagedFilesAreLeftToTheirJob() throws IOException {
    table.primaryKey("id");
    job.send(person(1), other(2)).run();
    try (ScratchJob.Running running = job.new Running()) {
      job.send(person(3), other(4));
      List<Bundle> staged = running.write(10);

      assertNames("a job may yet commit it");
      running.commit(staged);
    }

    assertThat(table.ids(NAME)).containsExactly(2L, 3L, 4L);
    assertPurges();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void abandonedStagedFilesGoAndTheirRecordsAreReadAgain(boolean isOld) throws IOException {
    table.primaryKey("id");
    job.send(other(1)).run();
    try (ScratchJob.Running running = job.new Running()) {
      job.send(person(2), other(3));
      List<Bundle> staged = running.write(10);
      if (isOld) {
        ageFiles();
      }

      assertPurges(isOld ? "--writersStopped=false" : "--writersStopped");
      assertThatThrownBy(() -> running.commit(staged)).isInstanceOf(GapException.class);
    }
    job.run();

    assertThat(table.ids(NAME)).containsExactly(1L, 2L, 3L);
  }

  @Test
  void filesThatAreOwedStayWhateverTheirAge() throws IOException {
    table.routeTo("db.{kind}");
    job.send("{'kind':'events','id':1}").run();
    job.send("{'kind':'events','id':2,'mail':'%s'}".formatted(GONE));
    table.faults(Faults.crashAt(1, false));
    assertThatThrownBy(job::run).hasStackTraceContaining("Crash");
    table.faults(Faults.NONE);
    ageFiles();

    assertNames("Let that job commit", "--writersStopped");
    job.run();

    assertThat(table.ids(NAME)).containsExactly(1L, 2L);
    assertPurges();
  }

  @Test
  void compactionThatBeganBeforeNeverLands() throws IOException {
    table.primaryKey("id");
    job.send(person(1), other(2)).run();
    job.send(other(3), other(4), other(5)).run();
    onFirstMaintenance(
        () -> {
          assertThat(purge().exit()).isZero();
          // In a table with delete files, a copy's rows can be hidden as it is added.
          job.send(other(3)).run();
        });

    compact();

    assertThat(traces()).isEmpty();
    assertThat(table.ids(NAME)).containsExactly(2L, 3L, 4L, 5L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void copyThatLosesItsRaceToTheSweepIsNotOfferedAgain(boolean isOnBranch) throws Exception {
    job.send(other(1)).run();
    job.send(other(2)).run();
    if (isOnBranch) {
      table.branch("trial");
      job.send(other(3)).run();
      OtherEngine.append(live(), 4);
    }
    try (Purge purge = new Purge(table.catalog()::get, AUTO, NAME, List.of())) {
      purge.expireBefore(purge.clean(any -> {}, any -> Map.of()));
      onFirstMaintenance(() -> assertThat(purge.sweep(any -> false, false).run()).isEmpty());
      compact();
    }

    try (SharedCatalog catalog = new SharedCatalog(table.destination().catalog())) {
      assertThat(OtherEngine.rows(new TableHandle(catalog::get, NAME).load().table()))
          .hasSize(isOnBranch ? 3 : 2);
    }
  }

  @Test
  void replayThatLosesItsRaceToAPurgeWritesItsRejectsAgain() throws IOException {
    table.changes(SchemaChanges.REJECT);
    job.send("{'id':1,'late':1}", "broken").run();
    table.changes(SchemaChanges.EVOLVE);
    AtomicBoolean isFirst = new AtomicBoolean(true);
    table.faults(
        new Faults() {
          @Override
          public void commit(String name, Runnable land) {
            if (name.endsWith("_rejects") && isFirst.getAndSet(false)) {
              assertThat(DeleteTest.run(table, name, "--where=FALSE", "--purge").exit()).isZero();
            }
            land.run();
          }
        });

    job.replay();

    assertThat(isFirst).isFalse();
    assertThat(table.ids(NAME)).containsExactly(1L);
    assertThat(table.rejectRows()).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"0,true", "1,true", "2,false", "2,true", "3,true", "4,true", "5,false", "5,true"})
  void purgeThatWasKilledFinishesWhenItIsRunAgain(int commit, boolean lands) throws IOException {
    table.partitionBy("mail");
    job.send(person(1), other(2)).run();
    job.send(person(3), "{'id':4,'mail':'%s','n':1}".formatted(GONE)).run();
    OtherEngine.compact(live());
    DeleteTest.run(table, NAME, "--where=id = 1");
    OtherEngine.deleteByEquality(live(), "mail", "nobody");
    table.faults(Faults.crashAt(commit, lands));

    assertThat(
            purge(
                    "--catalogProperties="
                        + PlainJson.write(table.destination().catalog().properties()))
                .err())
        .contains("Crash");
    table.faults(Faults.NONE);

    assertPurges();
    job.send(other(5)).run();
    assertThat(table.ids(NAME)).containsExactly(2L, 5L);
  }

  @Test
  void chainIsWaitedForAndGoesOnFromWhereItStopped() throws IOException {
    job.send(person(1), other(2)).run();
    ScratchCopy chain = new ScratchCopy(table, copy.routeTo("far.away.copy"));
    chain.run(0);
    assertNames("the job that fills far.away.copy has yet to read it");
    chain.run();
    job.send(other(3)).run();
    assertNames("far.away.copy");
    chain.run();

    assertThat(purge().exit()).isZero();
    assertThat(purge().exit()).isZero();
    assertThat(DeleteTest.run(table, "far.away.copy", WHERE, "--purge").exit()).isZero();
    job.send(other(4)).run();
    chain.run();

    assertThat(traces()).isEmpty();
    assertThat(table.ids("far.away.copy")).containsExactly(2L, 3L, 4L);
  }

  @Test
  void retiredChainCanBeLeftBehind() throws IOException {
    job.send(other(1)).run();
    ScratchCopy chain = new ScratchCopy(table, copy.routeTo("db.copy"));
    chain.run();
    job.send(person(2)).run();

    assertPurges("--breakChains");

    assertThat(purge().exit()).isZero();
    assertThatThrownBy(chain::run).hasMessageContaining("that history has expired");
  }

  /** Runs once the first commit's files are written, and before it is sent. */
  private void onFirstMaintenance(Runnable race) {
    table.faults(
        new Faults() {
          @Override
          public void maintenanceCommit(String name, Runnable land) {
            if (!hasRaced.getAndSet(true)) {
              race.run();
            }
            land.run();
          }
        });
  }

  private void compact() {
    try (SharedCatalog catalog = new SharedCatalog(table.destination().catalog());
        FullPass pass = FullPass.asked(catalog::get, AUTO, List.of(), Clock.systemUTC())) {
      pass.compact(NAME, any -> true);
      assertThat(pass.totals().of(MaintenanceTotals.Count.FAILURES)).isZero();
    }
    assertThat(hasRaced).isTrue();
  }

  private void ageFiles() throws IOException {
    try (Stream<Path> files = Files.walk(table.folder().resolve("db"))) {
      for (Path file : files.toList()) {
        Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofMinutes(20))));
      }
    }
  }
}
