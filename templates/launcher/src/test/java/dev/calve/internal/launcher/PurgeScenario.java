package dev.calve.internal.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.internal.faults.OtherEngine;
import dev.calve.internal.fixtures.ScratchJob;
import dev.calve.internal.fixtures.ScratchTable;
import dev.calve.internal.fixtures.Traces;
import dev.calve.internal.launcher.StatusLake.Outcome;
import java.io.IOException;
import java.util.List;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A table from which one person is to be erased. */
abstract class PurgeScenario {

  static final String NAME = "db.events";
  static final String GONE = "goneforgood";
  static final String WHERE = "--where=mail = '" + GONE + "'";

  @RegisterExtension
  final ScratchTable table = new ScratchTable().columnTypes("id:long,mail:string");

  final ScratchJob job = new ScratchJob(table);

  /** The person's address comes first in any order, so it is also a bound. */
  static String person(long id) {
    return "{'id':%d,'mail':'%s'}".formatted(id, GONE);
  }

  static String other(long id) {
    return "{'id':%d,'mail':'kept'}".formatted(id);
  }

  Outcome purge(String... flags) {
    return DeleteTest.run(table, NAME, ArrayUtils.addAll(flags, WHERE, "--purge", "--timeout=1ms"));
  }

  void assertPurges(String... flags) throws IOException {
    assertThat(traces()).isNotEmpty();
    Outcome outcome = purge(flags);
    assertThat(outcome.exit()).as(outcome.err()).isZero();
    assertThat(traces()).isEmpty();
    OtherEngine.liveFiles(table.iceberg());
  }

  void assertNames(String what, String... flags) {
    Outcome outcome = purge(flags);
    assertThat(outcome.exit()).as(outcome.out()).isOne();
    assertThat(outcome.err()).contains(what);
  }

  List<String> traces() throws IOException {
    return Traces.of(GONE, table.folder());
  }

  Table live() {
    return table.catalog().get().loadTable(TableIdentifier.parse(NAME));
  }
}
