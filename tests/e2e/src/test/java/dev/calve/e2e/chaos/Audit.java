package dev.calve.e2e.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.calve.internal.faults.OtherEngine;
import dev.calve.internal.table.Records;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;

/** Holds the jobs' tables against what was sent. */
final class Audit {
  /** A row that is picked from one file may be one that its table need not have. */
  private static final int DAMAGED_FILES = 3;

  private final Rig rig;
  private final List<ChaosJob> jobs;

  Audit(Rig rig, List<ChaosJob> jobs) {
    this.rig = rig;
    this.jobs = jobs;
  }

  /** Pauses the input. Once a job says that all is in, its tables must hold exactly that. */
  void run() throws Exception {
    for (ChaosJob job : jobs) {
      job.workload.pause();
    }
    await("the jobs to catch up")
        .atMost(ChaosRun.PATIENCE)
        .pollInterval(Duration.ofMillis(500))
        .pollInSameThread()
        .untilAsserted(() -> assertThat(awaited()).isEmpty());
    assertThat(differences().values()).isEmpty();
    tables().stream().map(rig.warehouse::table).forEach(OtherEngine::liveFiles);
  }

  /** Ends the jobs, and checks that the audit would notice lost and doubled rows in each table. */
  void checkCanFail() throws Exception {
    jobs.forEach(ChaosJob::close);
    rig.catalog.close();
    checkNotices("lost", rows -> rows.remove(0));
    checkNotices("doubled", rows -> rows.add(rows.get(0)));
  }

  List<String> tables() {
    return jobs.stream().flatMap(job -> job.workload.tables().stream()).toList();
  }

  private List<String> awaited() throws Exception {
    List<String> awaited = new ArrayList<>();
    for (ChaosJob job : jobs) {
      job.supervise();
      job.workload.awaited().ifPresent(awaited::add);
    }
    return awaited;
  }

  private Map<String, String> differences() throws Exception {
    Map<String, String> differences = new TreeMap<>();
    for (ChaosJob job : jobs) {
      for (Comparison each : job.workload.compare()) {
        each.difference().ifPresent(text -> differences.put(each.table(), text));
      }
    }
    return differences;
  }

  private void checkNotices(String what, Consumer<List<Record>> damage) throws Exception {
    Map<Table, Long> sound = new HashMap<>();
    for (String name : tables()) {
      Table table = rig.warehouse.table(name);
      sound.put(table, table.currentSnapshot().snapshotId());
      rewrite(table, damage);
    }
    assertThat(differences().keySet())
        .as("the tables in which the audit notices %s rows", what)
        .containsExactlyInAnyOrderElementsOf(tables());
    sound.forEach((table, snapshot) -> table.manageSnapshots().rollbackTo(snapshot).commit());
  }

  private static void rewrite(Table table, Consumer<List<Record>> damage) throws IOException {
    OverwriteFiles overwrite = table.newOverwrite();
    List<FileScanTask> tasks = new ArrayList<>(OtherEngine.tasks(table));
    tasks.sort(Comparator.comparingLong(task -> -task.file().recordCount()));
    int left = DAMAGED_FILES;
    for (FileScanTask task : tasks) {
      List<Record> rows = new ArrayList<>();
      try (CloseableIterable<Record> live = Records.read(table, task)) {
        live.forEach(rows::add);
      }
      if (!rows.isEmpty()) {
        damage.accept(rows);
        overwrite.deleteFile(task.file());
        if (!rows.isEmpty()) {
          overwrite.addFile(Records.write(table, task.spec(), task.partition(), rows));
        }
        if (--left == 0) {
          break;
        }
      }
    }
    overwrite.commit();
  }
}
