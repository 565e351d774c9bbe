package dev.calve.internal.datafile.rows;

import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.internal.batch.RowKey;
import dev.calve.internal.faults.OtherEngine;
import dev.calve.internal.fixtures.ScratchJob;
import dev.calve.internal.fixtures.ScratchTable;
import java.io.File;
import java.io.IOException;
import java.util.List;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PurgedIndexTest {
  @RegisterExtension
  final ScratchTable table = new ScratchTable().columnTypes("id:long").primaryKey("id");

  @Test
  void onlyTheIndexesOfLiveFilesStay() throws IOException {
    ScratchJob job = new ScratchJob(table);
    job.send("{'id':1}", "{'id':3}").run();
    job.send("{'id':2}", "{'id':4}").run();
    job.send("{'id':3}").run();
    Table iceberg = table.iceberg();
    File folder = new KeyIndex(iceberg, new RowKey(List.of(1), true, null)).folder().toFile();
    List<FileScanTask> files = OtherEngine.tasks(iceberg);
    String[] before = folder.list();
    assertThat(before).hasSizeGreaterThan(1);

    KeyIndex.purge(iceberg, files, Long.MAX_VALUE);
    assertThat(folder.list()).containsExactlyInAnyOrder(before);
    KeyIndex.purge(iceberg, List.of(), Long.MAX_VALUE);
    assertThat(folder).isEmptyDirectory();
  }
}
