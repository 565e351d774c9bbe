package dev.calve.internal.maintain;

import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.internal.faults.OtherEngine;
import dev.calve.internal.fixtures.ScratchJob;
import dev.calve.internal.fixtures.ScratchTable;
import dev.calve.internal.maintain.MaintenanceTotals.Count;
import dev.calve.internal.table.Records;
import dev.calve.option.DeleteMode;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What merging manifests must leave as it is, whether maintenance or a commit does it. */
class ManifestUpdatesTest {
  @RegisterExtension
  final ScratchTable table =
      new ScratchTable().columnTypes("id:long,part:string,v:long").primaryKey("id");

  private final ScratchJob job = new ScratchJob(table);
  private final Upkeep upkeep = new Upkeep(table);

  @Test
  void rowIdsStayWhenOneCommitRemovesAFileAndMergesManifests() throws IOException {
    table.formatVersion(3).deleteMode(DeleteMode.COPY_ON_WRITE).partitionBy("part");
    job.send("{'id':1,'part':'a'}", "{'id':2,'part':'b'}", "{'id':3,'part':'c'}").run();
    job.send("{'id':4,'part':'d'}").run();
    Map<String, Long> before = firstRowIds();
    table.iceberg().updateProperties().set("commit.manifest.min-count-to-merge", "2").commit();

    job.send("{'id':1,'part':'e'}").run();

    assertThat(table.iceberg().currentSnapshot().dataManifests(table.iceberg().io())).hasSize(1);
    before.keySet().removeIf(location -> location.contains("part=a"));
    assertThat(firstRowIds()).hasSize(4).containsAllEntriesOf(before);
  }

  @ParameterizedTest
  @CsvSource({"2,true,false", "2,false,true", "3,true,true", "3,false,false"})
  void deletedRowsStayDeletedWhenAPartitionsColumnIsDropped(
      int version, boolean byMaintenance, boolean oldSchemaIsRemoved) throws IOException {
    table.formatVersion(version).partitionBy("part");
    job.send(
            "{'id':1,'part':'a'}",
            "{'id':2,'part':'a'}",
            "{'id':3,'part':'b'}",
            "{'id':4,'part':'b'}",
            "{'id':5,'part':'b'}")
        .run();
    job.send("{'id':1,'part':'b','v':1}").run();
    OtherEngine.deleteByEquality(table.iceberg(), "id", 3L);
    if (byMaintenance) {
      Table plain = table.catalog().get().loadTable(TableIdentifier.parse(Upkeep.NAME));
      StructLike partition = table.files().get(0).partition();
      for (long id = 10; id < 10 + TableHealth.MOST_SMALL_MANIFESTS; id++) {
        Record row = GenericRecord.create(plain.schema()).copy("id", id);
        DataFile file = Records.write(plain, plain.spec(), partition, List.of(row));
        plain.newFastAppend().appendFile(file).commit();
      }
    }
    List<Long> expected = table.ids(Upkeep.NAME);
    table.iceberg().updateSpec().removeField("part").commit();
    table.iceberg().updateSchema().deleteColumn("part").commit();
    if (oldSchemaIsRemoved) {
      table.iceberg().newFastAppend().commit();
      table
          .iceberg()
          .expireSnapshots()
          .expireOlderThan(Long.MAX_VALUE)
          .cleanExpiredMetadata(true)
          .commit();
      assertThat(table.iceberg().schemas()).hasSize(1);
    }
    table.columnTypes("id:long").partitionBy("");

    if (byMaintenance) {
      assertThat(upkeep.tidy().of(Count.MANIFESTS_MERGED)).isPositive();
    } else {
      table.iceberg().updateProperties().set("commit.manifest.min-count-to-merge", "2").commit();
    }
    job.send("{'id':4,'v':1}").run();
    assertThat(table.ids(Upkeep.NAME)).isEqualTo(expected).startsWith(1L, 2L, 4L, 5L);
    assertThat(table.files())
        .filteredOn(file -> file.partition().size() > 0)
        .isNotEmpty()
        .allMatch(file -> file.partition().get(0, Object.class) != null, "keeps its partition");
    upkeep.run();
    assertThat(table.ids(Upkeep.NAME)).isEqualTo(expected);
  }

  private Map<String, Long> firstRowIds() throws IOException {
    return table.files().stream()
        .collect(Collectors.toMap(DataFile::location, DataFile::firstRowId));
  }
}
