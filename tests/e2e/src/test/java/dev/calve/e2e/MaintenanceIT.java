package dev.calve.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.internal.faults.OtherEngine;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Maintenance in whole pipelines, and by the command. */
class MaintenanceIT extends Scenario {
  @ParameterizedTest
  @ValueSource(strings = {FLINK, DIRECT})
  void runningJobKeepsFilesAndSnapshotsFewAndResumesFromItsTable(String runner) throws Exception {
    Topic topic = new Topic(2);
    try (EmbeddedRun run =
        start(
            topic,
            runner,
            "--maintenance=auto",
            "--maxSnapshots=10",
            "--commitInterval=100ms",
            "--partitionBy=bucket(2,id)")) {
      feed(run, topic, 10);
      run.until(
          "compaction and expiry",
          () -> {
            topic.send(8);
            List<Snapshot> snapshots = lake.snapshots();
            return snapshots.get(0).parentId() != null
                && snapshots.stream()
                    .anyMatch(made -> "compaction".equals(made.summary().get("calve.maintenance")));
          });
    }
    topic.send(10);

    start(topic, runner, "--maintenance=auto", "--stopAtEnd").awaitEnd();

    lake.assertIds(LongStream.range(0, topic.sent()));
    assertThat(OtherEngine.tasks(lake.table())).as("after the last pass").hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {FLINK, DIRECT})
  void commandCompactsAnotherEnginesTable(String runner) throws Exception {
    ((org.apache.iceberg.catalog.SupportsNamespaces) lake.catalog())
        .createNamespace(Namespace.of("db"));
    Table table =
        lake.catalog()
            .createTable(
                TableIdentifier.parse(Lake.TABLE),
                new Schema(NestedField.optional(1, "id", Types.LongType.get())));
    LongStream.range(0, 5).forEach(id -> OtherEngine.append(table, id));

    assertThat(cli("maintain", List.of(runner, "--dryRun")).exits(0).out())
        .startsWith("Would compact 5 of the files of db.t");
    assertThat(lake.snapshots()).hasSize(5);
    assertThat(cli("maintain", List.of(runner)).exits(0).err())
        .contains("Calve did not create it", "Compacted 5 files into 1,");

    assertThat(OtherEngine.liveFiles(lake.table())).hasSize(1);
    assertThat(lake.ids()).containsExactly(0L, 1L, 2L, 3L, 4L);
  }
}
