package dev.calve.internal.maintain;

import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.internal.fixtures.ScratchJob;
import dev.calve.internal.fixtures.ScratchTable;
import dev.calve.internal.table.PinnedTable;
import java.io.IOException;
import java.util.Map;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClearedManifestsTest {
  @RegisterExtension
  final ScratchTable table =
      new ScratchTable().columnTypes("id:long,part:string").partitionBy("part").primaryKey("id");

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void deletesThatShareAManifestWithRemovedOnesStillApply(int version) throws IOException {
    ScratchJob job = new ScratchJob(table.formatVersion(version));
    job.send(
            "{'id':1,'part':'a'}",
            "{'id':2,'part':'a'}",
            "{'id':3,'part':'b'}",
            "{'id':4,'part':'b'}")
        .run();
    job.sendKeyed("{'id':1}", null).sendKeyed("{'id':3}", null).run();
    job.sendKeyed("{'id':2}", null).run();
    PinnedTable before = table.pinned();
    assertThat(before.table().currentSnapshot().deleteManifests(before.table().io()))
        .anyMatch(manifest -> manifest.hasDeletedFiles() && manifest.hasExistingFiles());

    Snapshot after = before.commit(ManifestUpdates.withoutRemovedFiles(before), made -> Map.of());

    assertThat(after.allManifests(before.table().io())).noneMatch(ManifestFile::hasDeletedFiles);
    assertThat(table.ids(Upkeep.NAME)).containsExactly(4L);
  }
}
