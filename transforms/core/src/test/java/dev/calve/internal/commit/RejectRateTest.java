package dev.calve.internal.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.calve.internal.config.RefusedException;
import dev.calve.internal.fixtures.ScratchJob;
import dev.calve.internal.fixtures.ScratchTable;
import dev.calve.internal.ledger.Bundle;
import dev.calve.option.SchemaChanges;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RejectRateTest {
  @RegisterExtension
  final ScratchTable table = new ScratchTable().columnTypes("id:long").maxRejectRate(0.5);

  private final ScratchJob job = new ScratchJob(table);

  @Test
  void jobStopsBeforeItCommitsAndGoesOnOnceTheCauseIsFixed() throws IOException {
    table.changes(SchemaChanges.REJECT);
    job.send("{'id':1}", "{'id':2,'new':1}", "{'id':3,'new':1}");

    assertThatThrownBy(job::run)
        .isInstanceOf(RefusedException.class)
        .hasMessageContainingAll(
            "2 of the last 3", "unknown_column: 2", "--maxRejectRate=0.5", "'new'");
    assertThat(table.rejectRows()).isEmpty();
    table.changes(SchemaChanges.EVOLVE);
    job.run();

    assertThat(table.ids("db.events")).containsExactly(1L, 2L, 3L);
  }

  @Test
  void rateItselfIsAllowed() throws IOException {
    job.send("{'id':1}", "{oops").run();

    assertThat(table.rejectRows()).hasSize(1);
  }

  @Test
  void streamIsJudgedOnlyOnEnoughRecordsAndNotOnItsWholePast() {
    RejectRate rate = new RejectRate(0.5, table.destination());
    rate.count(bundle(1_000_000, 0));
    rate.check(bundle(0, RejectRate.LEAST_RECORDS - 1), false);
    rate.count(bundle(0, RejectRate.LEAST_RECORDS - 1));

    assertThatThrownBy(() -> rate.check(bundle(1, 0), false))
        .hasMessageContaining("999 of the last 1,000");
  }

  private static List<Bundle> bundle(long rows, long rejects) {
    long records = rows + rejects;
    Map<String, Long> reasons = Map.of("malformed", rejects);
    return List.of(
        new Bundle(
            "", "", 0, Map.of(), List.of(), 0, records, reasons, null, Map.of(), null, null));
  }
}
