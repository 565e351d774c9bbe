package dev.calve.internal.schema;

import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.internal.fixtures.ScratchJob;
import dev.calve.internal.fixtures.ScratchTable;
import java.io.IOException;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Tables in which another engine has made columns that differ only by case. */
class ColumnCaseTest {
  @RegisterExtension final ScratchTable table = new ScratchTable();

  @Test
  void keyIsFoundBesideThem() throws IOException {
    table.create("id:long,v:string");
    table.iceberg().updateSchema().addColumn("V", Types.StringType.get()).commit();
    table.primaryKey("id").start();

    new ScratchJob(table).send("{'id':1,'v':'a'}", "{'id':1,'v':'b','V':'c'}").run();

    assertThat(table.values("v")).containsExactly("b");
    assertThat(table.values("V")).containsExactly("c");
  }

  @Test
  void eventTimeIsTheOneThatIsSpelledTheSame() {
    table.create("TS:string");
    table.iceberg().updateSchema().addColumn("ts", Types.TimestampType.withZone()).commit();

    assertThat(TimeColumn.find("db.events", table.iceberg().schema(), "ts")).isNotNull();
  }
}
