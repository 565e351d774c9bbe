package dev.calve.internal.datafile.lookup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.calve.internal.column.Columns;
import dev.calve.internal.column.StructColumn;
import dev.calve.internal.column.Values;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.fixtures.ScratchJob;
import dev.calve.internal.fixtures.ScratchTable;
import dev.calve.internal.schema.query.Lookup;
import dev.calve.internal.schema.query.Lookups;
import dev.calve.option.DeleteMode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The cache against what a table holds, through every kind of change to it. */
class LookupCacheTest {
  private static final int KEYS = 200;

  @RegisterExtension final ScratchTable table = new ScratchTable();
  private final ScratchJob job = new ScratchJob(table);

  @BeforeEach
  void keyTheTable() {
    table.columnTypes("id:string,v:struct<n:long,tags:list<string>>").primaryKey("id");
  }

  @ParameterizedTest
  @CsvSource({"2,MERGE_ON_READ", "3,MERGE_ON_READ", "2,COPY_ON_WRITE"})
  void equalsTheTableAfterUpsertsDeletesAndRollbacks(int version, DeleteMode mode)
      throws IOException {
    Random random = new Random(version);
    table.formatVersion(version).deleteMode(mode).start();
    try (LookupCache cache = new LookupCache(lookup())) {
      for (int round = 0; round < 12; round++) {
        for (int i = 0; i < 40; i++) {
          String key = "'id':'k" + random.nextInt(KEYS) + "'";
          job.sendKeyed(
              "{" + key + "}",
              random.nextInt(4) == 0
                  ? null
                  : "{%s,'v':%s}"
                      .formatted(key, i % 7 == 0 ? null : "{'n':" + round + ",'tags':['a',null]}"));
        }
        job.run();
        assertEqualsTheTable(cache);
        if (round % 4 == 3) {
          table
              .iceberg()
              .manageSnapshots()
              .rollbackTo(table.iceberg().currentSnapshot().parentId())
              .commit();
          assertEqualsTheTable(cache);
        }
      }
    }
  }

  @Test
  void outgrowsItsFirstSizeAndFollowsATableThatIsMadeAgain() throws IOException {
    job.send("{'id':'k1','v':{'n':1}}").run();
    try (LookupCache cache = new LookupCache(lookup())) {
      assertEqualsTheTable(cache);
      job.send(
              IntStream.range(2, 70_000)
                  .mapToObj(id -> "{'id':'k" + id + "'}")
                  .toArray(String[]::new))
          .run();
      assertEqualsTheTable(cache);

      table.drop();
      table.columnTypes("other:long,id:string,v:struct<n:long,tags:list<string>>");
      new ScratchJob(table).send("{'id':'k2','v':{'n':2}}").run();
      assertEqualsTheTable(cache);
    }
  }

  @Test
  void columnThatIsGoneIsNamed() throws IOException {
    job.send("{'id':'k1'}").run();
    try (LookupCache cache = new LookupCache(lookup())) {
      table.iceberg().updateSchema().renameColumn("v.n", "m").commit();

      assertThatThrownBy(() -> cache.follow(table::iceberg))
          .isInstanceOf(RefusedException.class)
          .hasMessageContaining("'v.n'");
    }
  }

  private static Map<String, Object> values(Record row) {
    Map<String, Object> values = new HashMap<>();
    List.of("id", "v").forEach(name -> values.put(name, row.getField(name)));
    return values;
  }

  private Lookup lookup() {
    Schema schema = table.iceberg().schema();
    return new Lookup("db.events", schema.asStruct(), List.copyOf(schema.identifierFieldIds()));
  }

  private void assertEqualsTheTable(LookupCache cache) throws IOException {
    Table now = table.iceberg();
    Schema columns = now.schema().select("id", "v");
    StructColumn keys = StructColumn.of(columns.select("id").columns());
    StructColumn expected = StructColumn.of(columns.columns());
    Map<Object, Record> byKey = new HashMap<>();
    table.rows().forEach(row -> byKey.put(row.getField("id"), row));
    for (int id = 0; id < KEYS; id++) {
      Columns.add(keys.field(0), Types.StringType.get(), "k" + id);
      keys.endRow();
      Record row = byKey.get("k" + id);
      Columns.add(
          expected,
          columns.asStruct(),
          row == null ? null : GenericRecord.create(columns).copy(values(row)));
    }
    BitSet all = new BitSet();
    all.set(0, KEYS);
    List<Long> snapshots = new ArrayList<>();

    cache.follow(() -> now);
    Lookups.Matches found = cache.find(keys, all, snapshots::add).orElseThrow();

    assertThat(found.ambiguous().isEmpty()).isTrue();
    assertThat(snapshots).containsExactly(now.currentSnapshot().snapshotId());
    for (int id = 0; id < KEYS; id++) {
      assertThat(Values.plain(found.rows(), id, columns.asStruct()))
          .isEqualTo(Values.plain(expected, id, columns.asStruct()));
    }
  }
}
