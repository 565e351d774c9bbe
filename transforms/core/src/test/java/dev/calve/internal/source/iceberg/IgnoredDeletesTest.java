package dev.calve.internal.source.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.internal.faults.OtherEngine;
import dev.calve.internal.fixtures.ScratchCopy;
import dev.calve.internal.fixtures.ScratchJob;
import dev.calve.internal.fixtures.ScratchTable;
import dev.calve.internal.table.Records;
import java.io.IOException;
import java.util.List;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IgnoredDeletesTest {
  private static final String NAME = "db.events";

  @RegisterExtension final ScratchTable source = new ScratchTable().columnTypes("id:long");
  @RegisterExtension final ScratchTable target = new ScratchTable();

  private final ScratchJob job = new ScratchJob(source);
  private final ScratchCopy chain = new ScratchCopy(source, target).ignoringDeletes();

  @Test
  void rowsThatAnotherEngineDeletesStayAndThoseThatItCopiesAreNotDoubled() throws IOException {
    job.send("{'id':1}", "{'id':2}", "{'id':2}", "{'id':3}").run();
    job.send("{'id':4}").run();
    job.send("{'id':5}").run();
    chain.run();

    Records.remove(source.iceberg(), row -> row.getField("id").equals(1L)).orElseThrow().commit();
    source.iceberg().newDelete().deleteFromRowFilter(Expressions.equal("id", 4)).commit();
    OtherEngine.deleteByEquality(source.iceberg(), "id", 5L);
    job.send("{'id':6}").run();
    chain.run();

    assertThat(source.ids(NAME)).containsExactly(2L, 2L, 3L, 6L);
    assertThat(target.ids(NAME)).containsExactly(1L, 2L, 2L, 3L, 4L, 5L, 6L);
  }

  @ParameterizedTest
  @ValueSource(longs = {2, 9})
  void anotherEnginesUpdateApplies(long newId) throws IOException {
    job.send("{'id':1}", "{'id':2}").run();
    chain.run();

    Table table = source.iceberg();
    Records.remove(table, row -> row.getField("id").equals(1L))
        .orElseThrow()
        .addFile(
            Records.write(
                table,
                table.spec(),
                null,
                List.of(GenericRecord.create(table.schema()).copy("id", newId))))
        .commit();
    chain.run();

    assertThat(target.ids(NAME)).containsExactly(2L, newId);
  }

  @Test
  void rowsThatWereOnlyCopiedDoNotComeBackToATargetThatHasLostThem() throws IOException {
    ScratchCopy plain = new ScratchCopy(source, target);
    job.send("{'id':1}", "{'id':2}", "{'id':3}", "{'id':3}", "{'id':4}").run();
    plain.run();
    Records.remove(target.iceberg(), row -> row.getField("id").equals(2L)).orElseThrow().commit();

    Records.remove(source.iceberg(), row -> row.getField("id").equals(1L)).orElseThrow().commit();
    plain.run();

    assertThat(target.ids(NAME)).containsExactly(3L, 3L, 4L);
  }

  @Test
  void calvesOwnDeletesApply() throws IOException {
    source.primaryKey("id");
    job.send("{'id':1}", "{'id':2}").run();
    chain.run();

    job.sendKeyed("{'id':1}", null).run();
    chain.run();

    assertThat(target.ids(NAME)).containsExactly(2L);
  }
}
