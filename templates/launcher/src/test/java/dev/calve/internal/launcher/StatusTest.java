package dev.calve.internal.launcher;

import static dev.calve.internal.launcher.StatusLake.file;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.calve.internal.config.StoredJson;
import dev.calve.internal.faults.OtherEngine;
import dev.calve.internal.ledger.Ledger;
import dev.calve.internal.ledger.OwedFiles;
import dev.calve.internal.maintain.FullPass;
import dev.calve.internal.maintain.MaintenanceSettings;
import dev.calve.internal.table.TableHandle;
import dev.calve.option.Maintenance;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StatusTest {
  private static final String ANCHOR = "db.calve_rejects";

  @AutoClose private StatusLake lake;

  @BeforeEach
  void open(@TempDir Path folder) {
    lake = new StatusLake(folder);
  }

  @Test
  void showsFreshnessPositionsAndRejects() {
    lake.commit("db.t", "db.t", 500, Map.of("calve.source-lag", "9"));
    lake.commit(
        "db.t",
        "db.t",
        1_000,
        Map.of(
            "calve.complete-until", "2025-03-01T09:00:00Z",
            "calve.source-lag", "1200",
            "calve.commit-delay-ms", "31500",
            "calve.rejected.malformed", "2"));
    Table table = lake.table("db.t");
    table
        .newAppend()
        .set("calve.maintenance", "manifests")
        .set(Ledger.key("db.t"), table.currentSnapshot().summary().get(Ledger.key("db.t")))
        .commit();
    append(lake.table("db.t_rejects"), 2, 1, 100);

    assertThat(lake.text("db.t"))
        .contains(
            "db.t: 1,500 rows in 2 files (146 KB), 3 snapshots",
            "db.t_rejects: 2 rejects",
            "Complete until  2025-03-01T09:00:00Z",
            "2 of 1,502 records (malformed: 2)",
            "1,200 records behind",
            "31.5s",
            "clicks-0  1500")
        .endsWith("\nHealthy\n");
    JsonNode json = lake.json("db.t");
    assertThat(json.toString())
        .contains(
            "\"table\":\"db.t\"",
            "\"rows\":1500,\"rowsExact\":true,\"files\":2,\"bytes\":150000,\"snapshots\":3",
            "\"completeUntil\":\"2025-03-01T09:00:00Z\"",
            "\"rejectsTable\":\"db.t_rejects\",\"rejects\":2",
            "\"unfinishedReplay\":false",
            "\"id\":\"db.t\",\"commits\":2",
            "\"sourceLag\":1200,\"commitDelayMs\":31500,\"rolledBack\":false,\"archivedStreams\":0",
            "\"positions\":{\"clicks-0\":\"1500\"},\"routedRows\":{}");
  }

  @Test
  void tableThatCalveNeverWroteHasAHistogramAndAVerdict() {
    Table table = lake.foreign("db.t");
    assertThat(lake.text("db.t")).contains("0 rows in 0 files", "none in its history", "Healthy");

    append(table, 3, 1, 64 << 10);
    append(table, 1, 1, (64 << 10) + 1);
    append(table, 2, 1, 600 << 20);

    assertThat(lake.text("db.t"))
        .contains(
            "no Calve job has committed to it",
            "up to 64 KB            3  " + "#".repeat(30),
            "Healthy")
        .doesNotContain("rejects", "Pipeline", "none in its history");
    assertThat(lake.json("db.t").get("fileSizes").findValuesAsText("files"))
        .containsExactly("3", "1", "0", "0", "0", "0", "2");
  }

  @Test
  void smallFilesAreCountedByPartitionAgainstTheFlagThenTheTableThenTheDefault() {
    Table table = lake.table("db.t");
    table.updateSpec().addField("id").commit();
    AppendFiles append = table.newAppend();
    for (int i = 0; i < 80; i++) {
      append.appendFile(
          StatusLake.describe(table, 1, 10 << 20).withPartitionPath("id=" + i % 2).build());
    }
    append.commit();
    assertThat(lake.verdict("db.t")).isEmpty();

    table
        .newAppend()
        .appendFile(StatusLake.describe(table, 1, 10 << 20).withPartitionPath("id=0").build())
        .commit();
    assertThat(lake.text("db.t"))
        .contains("41 in one partition, against a target size of 256 MB", "Run calve maintain.");

    table.updateProperties().set(TableProperties.WRITE_TARGET_FILE_SIZE_BYTES, "12000000").commit();
    assertThat(lake.verdict("db.t")).isEmpty();
    assertThat(lake.verdict("db.t", "--targetFileSize=64MB")).containsExactly("small_files");
  }

  @Test
  void deletesCountOnceTheyAreBothManyAndALargeShare() {
    deleteRows("db.few", 20_000, 19_000);
    deleteRows("db.thin", 100_000, 40_000);
    deleteRows("db.many", 100_000, 41_000);

    assertThat(lake.verdict("db.few")).isEmpty();
    assertThat(lake.verdict("db.thin")).isEmpty();
    assertThat(lake.verdict("db.many")).containsExactly("many_deletes");
    assertThat(lake.text("db.many")).contains("db.many: 59,000 rows", "41% of those in its files");
  }

  @Test
  void pileOfDeleteFilesOnOneDataFileIsTooMany() {
    Table table = lake.foreign("db.t");
    append(table, 1, 1_000, 1_000);
    RowDelta delta = table.newRowDelta();
    IntStream.range(0, 20).forEach(i -> delta.addDeletes(deletes(table, 1).build()));
    delta.commit();
    assertThat(lake.verdict("db.t")).isEmpty();

    table.newRowDelta().addDeletes(deletes(table, 1).build()).commit();
    assertThat(lake.verdict("db.t")).containsExactly("many_deletes");
  }

  @Test
  void equalityDeletesAreReportedUntilTheyAreFoldedIn() {
    Table table = lake.foreign("db.t");
    OtherEngine.append(table, 1);
    OtherEngine.append(table, 2);
    OtherEngine.deleteByEquality(table, "id", 1L);
    assertThat(lake.verdict("db.t")).containsExactly("equality_deletes");
    assertThat(lake.text("db.t")).contains("at most 2 rows", "Run calve maintain");

    MaintenanceSettings settings =
        new MaintenanceSettings(
            Maintenance.AUTO, null, null, 500, Duration.ofDays(3), Duration.ZERO, 1, Map.of());
    try (FullPass pass = FullPass.asked(lake::catalog, settings, List.of(), Clock.systemUTC())) {
      pass.compact("db.t", any -> true);
    }
    assertThat(lake.text("db.t")).contains("db.t: 1 row in").endsWith("Healthy\n");
  }

  @Test
  void manifestsHaveSlackPastThePointWhereTheyAreMerged() {
    Table table = lake.table("db.t");
    appendManifests(table, 100);
    assertThat(lake.verdict("db.t")).isEmpty();

    appendManifests(table, 1);
    assertThat(lake.verdict("db.t")).containsExactly("many_manifests");
  }

  @Test
  void remedyForTooManySnapshotsNamesWhatKeepsThem() {
    lake.commit("db.t", "db.t", 1, Map.of());
    lake.addSnapshots("db.t", 599, Duration.ZERO, i -> Map.of());
    assertThat(lake.verdict("db.t")).isEmpty();

    Table table = lake.table("db.t");
    table.newAppend().commit();
    assertThat(lake.text("db.t"))
        .contains("601 without a tag, where 500 are to be kept", "Run calve maintain");
    assertThat(lake.verdict("db.t", "--maxSnapshots=600")).isEmpty();

    table.updateProperties().remove(TableHandle.CREATED).commit();
    assertThat(lake.text("db.t")).contains("--maintenance=full");
    table.updateProperties().set(TableProperties.GC_ENABLED, "false").commit();
    assertThat(lake.text("db.t")).contains("gc.enabled=false");

    table.manageSnapshots().createTag("calve-hourly-2025-03-01T09", 7).commit();
    assertThat(lake.verdict("db.t")).isEmpty();
  }

  @Test
  void rollbackIsReportedAndHidesTheMarkUntilTheJobCommits() {
    Snapshot first = lake.commit("db.t", "db.t", 10, Map.of());
    lake.commit("db.t", "db.t", 10, Map.of("calve.complete-until", "2025-03-01T09:00:00Z"));
    lake.table("db.t").manageSnapshots().rollbackTo(first.snapshotId()).commit();

    assertThat(lake.verdict("db.t")).containsExactly("rolled_back");
    assertThat(lake.text("db.t"))
        .contains("clicks-0  10", "no snapshots expire", "calve.ledger.db.t")
        .doesNotContain("2025-03-01T09");

    lake.commit("db.t", "db.t", 10, Map.of());
    assertThat(lake.verdict("db.t")).isEmpty();
  }

  @Test
  void rollbackOfAnyBranchIsReportedAsItHoldsBackTheWholeTablesExpiry() {
    lake.commit("db.t", "db.t", 10, Map.of());
    try (StatusLake audit = lake.on("audit");
        StatusLake other = lake.on("other")) {
      other.commit("db.t", "db.t", 10, Map.of());
      Snapshot first = audit.commit("db.t", "db.t", 10, Map.of());
      audit.commit("db.t", "db.t", 10, Map.of());
      lake.table("db.t").manageSnapshots().replaceBranch("audit", first.snapshotId()).commit();

      assertThat(lake.text("db.t"))
          .contains(
              "The branch audit of db.t was rolled back", "calve.branch.audit/calve.ledger.db.t");
      assertThat(lake.verdict("db.t", "--branch=other")).containsExactly("rolled_back");

      audit.commit("db.t", "db.t", 10, Map.of());
      assertThat(lake.verdict("db.t")).isEmpty();
    }
  }

  @Test
  void ledgerThatAJobWouldRefuseIsAFindingAndNotAFailure() {
    lake.commit("db.t", "db.t", 10, Map.of());
    OtherEngine.replace(lake.catalog(), "db.t");
    append(lake.table("db.t"), 1, 10, 100);
    lake.table("db.damaged").updateProperties().set(Ledger.key("x"), "{oops").commit();

    assertThat(lake.verdict("db.t")).containsExactly("cannot_resume");
    assertThat(lake.text("db.t")).contains("calve.replaced-with-same-rows");
    assertThat(lake.verdict("db.damaged")).containsExactly("cannot_resume");
  }

  @Test
  void replayThatIsUnfinishedOrRolledBackIsReported() {
    lake.commit("db.t", "db.t", 10, Map.of());
    Table rejects = lake.table("db.t_rejects");
    append(rejects, 1, 1, 100);
    long before = rejects.currentSnapshot().snapshotId();
    rejects.newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
    Map<String, Object> state =
        Map.of(
            "debt",
            new OwedFiles(rejects.uuid().toString(), 2, List.of(lake.staged("db.t")), null),
            "removal",
            Ledger.SnapshotMark.of(rejects.currentSnapshot()));
    rejects.updateProperties().set("calve.replay", StoredJson.write(1, state)).commit();

    assertThat(lake.verdict("db.t")).containsExactly("unfinished_replay");
    assertThat(lake.json("db.t").get("unfinishedReplay").asBoolean()).isTrue();

    rejects.manageSnapshots().rollbackTo(before).commit();
    assertThat(lake.text("db.t")).contains("db.t_rejects was rolled back past a replay");
  }

  @Test
  void jobThatKeepsMissingItsIntervalIsNamedUntilItKeepsIt() {
    lake.commit("db.t", "db.t", 1, Map.of("calve.missed-intervals", "2"));
    assertThat(lake.verdict("db.t")).isEmpty();

    lake.commit("db.t", "db.t", 1, Map.of("calve.missed-intervals", "3"));
    assertThat(lake.verdict("db.t")).containsExactly("slow_commits");
    assertThat(lake.text("db.t")).contains("has missed its interval 3 times in a row");

    lake.commit("db.t", "db.t", 1, Map.of());
    assertThat(lake.verdict("db.t")).isEmpty();
  }

  @Test
  void silentPipelineIsStaleThoughOthersCommit() {
    lake.commit("db.t", "old", 1, Map.of(), Instant.now().minus(Duration.ofHours(3)), List.of());
    lake.commit("db.t", "new", 1, Map.of());

    assertThat(lake.text("db.t")).contains("The pipeline old has made no commit for 3h");
    assertThat(lake.verdict("db.t")).containsExactly("stale");
    assertThat(lake.verdict("db.t", "--staleAfter=4h")).isEmpty();
    assertThat(lake.verdict("db.t", "--pipelineId=new")).isEmpty();
  }

  @Test
  void recordsThatAQueryLeftOutCountAgainstTheRejects() {
    lake.commit(
        "db.t", "db.t", 100, Map.of("calve.records", "5000", "calve.rejected.malformed", "20"));
    append(lake.table("db.t_rejects"), 1, 20, 100);

    assertThat(lake.verdict("db.t")).isEmpty();
    assertThat(lake.text("db.t")).contains("20 of 5,000 records");
  }

  @Test
  void manyRejectsAreReportedUntilTheyLeaveTheRejectsTable() {
    Table rejects = lake.table("db.t_rejects");
    lake.commit("db.t", "db.t", 1_980, Map.of("calve.rejected.malformed", "20"));
    append(rejects, 1, 20, 100);
    assertThat(lake.verdict("db.t")).isEmpty();

    lake.commit("db.t", "db.t", 0, Map.of("calve.rejected.wrong_type", "200"));
    append(rejects, 1, 200, 100);
    assertThat(lake.verdict("db.t")).containsExactly("many_rejects");
    assertThat(lake.text("db.t"))
        .contains("10% of the latest 2,200", "wrong_type: 200, malformed: 20");

    rejects.newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
    assertThat(lake.verdict("db.t")).isEmpty();
  }

  @Test
  void patternSumsItsOwnTablesAndNamesTheOneInTrouble() {
    lake.route(ANCHOR, "db.e_{kind}", "db.e_a");
    lake.route(ANCHOR, "db.e_{kind}", "db.e_b");
    lake.route(ANCHOR, "db.x_{kind}", "db.x_a");
    lake.commit(ANCHOR, "db.x_{kind}", 0, Map.of(), Instant.EPOCH, List.of());
    Snapshot debt = lake.commit(ANCHOR, "db.e_{kind}", 0, Map.of("calve.routed.rows", "1000"));
    lake.pay(ANCHOR, debt, "db.e_{kind}", "db.e_a", 1_000);
    append(lake.table("db.e_b"), 41, 1, 100);
    append(lake.table("db.x_a"), 50, 1, 100);

    assertThat(lake.text("db.e_{kind}"))
        .contains("1,041 rows in 42 files", "db.e_a  1,000 rows", "db.e_b has too many small files")
        .doesNotContain("db.x_");
    assertThat(lake.json("db.e_{kind}").at("/recentRejects/records").asLong()).isEqualTo(1_000);
    assertThat(lake.text("db.e_a")).contains("the pipeline db.e_{kind} writes to it");

    lake.catalog().dropTable(TableIdentifier.parse("db.e_b"), false);
    assertThat(lake.verdict("db.e_{kind}")).containsExactly("table_lost");
  }

  @Test
  void allBadFlagsAreReportedAtOnce() {
    StatusLake.Outcome outcome =
        lake.status(
            "db.t", "--timeout=1s", "--staleAfter=soon", "--targetFileSize=0", "--maxSnapshots=0");

    assertThat(outcome.exit()).isEqualTo(2);
    assertThat(outcome.err())
        .contains(
            "--timeout without --waitUntil",
            "--staleAfter=soon",
            "--targetFileSize=0",
            "--maxSnapshots=0");
  }

  private static void append(Table table, int files, long rows, long bytes) {
    AppendFiles append = table.newAppend();
    IntStream.range(0, files).forEach(i -> append.appendFile(file(table, rows, bytes)));
    append.commit();
  }

  private static void appendManifests(Table table, int count) {
    Transaction all = table.newTransaction();
    IntStream.range(0, count)
        .forEach(i -> all.newFastAppend().appendFile(file(table, 1, 256 << 20)).commit());
    all.commitTransaction();
  }

  private void deleteRows(String name, long rows, long deleted) {
    Table table = lake.table(name);
    DataFile data = file(table, rows, 1 << 20);
    table
        .newRowDelta()
        .addRows(data)
        .addDeletes(deletes(table, deleted).withReferencedDataFile(data.location()).build())
        .commit();
  }

  private static FileMetadata.Builder deletes(Table table, long rows) {
    return FileMetadata.deleteFileBuilder(table.spec())
        .ofPositionDeletes()
        .withPath(table.location() + "/data/" + UUID.randomUUID() + ".parquet")
        .withRecordCount(rows)
        .withFileSizeInBytes(100);
  }
}
