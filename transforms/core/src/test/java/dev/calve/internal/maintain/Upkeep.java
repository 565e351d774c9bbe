package dev.calve.internal.maintain;

import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.internal.faults.OtherEngine;
import dev.calve.internal.fixtures.ScratchTable;
import dev.calve.internal.maintain.MaintenanceTotals.Count;
import dev.calve.internal.table.SharedCatalog;
import dev.calve.option.Maintenance;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/** Maintenance for a scratch table, on a clock that the test can move ahead. */
final class Upkeep {
  static final String NAME = "db.events";

  Maintenance mode = Maintenance.AUTO;

  int maxSnapshots = 500;
  double cores = 2;
  Retention retention;
  private final ScratchTable table;
  private volatile Duration ahead = Duration.ZERO;

  Upkeep(ScratchTable table) {
    this.table = table;
  }

  Upkeep after(Duration time) {
    ahead = ahead.plus(time);
    return this;
  }

  MaintenanceSettings settings() {
    return new MaintenanceSettings(
        mode,
        null,
        null,
        maxSnapshots,
        Duration.ofDays(3),
        Duration.ofMinutes(5),
        cores,
        Map.of(),
        retention);
  }

  /** Does what {@code calve maintain} does, through the job's faults. */
  MaintenanceTotals attempt(String name) {
    return totalsOf(
        pass -> {
          pass.trim(name);
          pass.compact(name, any -> true);
          pass.changeTypes(name);
          pass.tidy(name);
        });
  }

  MaintenanceTotals run() {
    return run(NAME);
  }

  MaintenanceTotals run(String name) {
    MaintenanceTotals totals = attempt(name);
    assertThat(totals.of(Count.FAILURES)).as("failures").isZero();
    return totals;
  }

  /** What the end of a bounded run does, also with maintenance off. */
  void changeTypes() {
    assertThat(totalsOf(pass -> pass.changeTypes(NAME)).of(Count.FAILURES)).as("failures").isZero();
  }

  MaintenanceTotals tidy() {
    return totalsOf(pass -> pass.tidy(NAME));
  }

  /** Checks that the table's files exist, and that it has exactly this {@code n} for each id. */
  void checkRows(Map<Long, Long> model) throws IOException {
    OtherEngine.liveFiles(table.iceberg());
    assertThat(table.rows())
        .map(row -> Map.entry((Long) row.getField("id"), (Long) row.getField("n")))
        .containsExactlyInAnyOrderElementsOf(model.entrySet());
  }

  List<String> omissions() {
    return pass(pass -> pass.omissions(table.pinned()));
  }

  List<String> dryRun() {
    return pass(pass -> pass.describe(NAME));
  }

  MaintenanceTotals totalsOf(Consumer<FullPass> work) {
    return pass(
        pass -> {
          work.accept(pass);
          return pass.totals();
        });
  }

  private <T> T pass(Function<FullPass, T> work) {
    try (SharedCatalog catalog = new SharedCatalog(table.destination().catalog());
        FullPass pass = FullPass.asked(catalog::get, settings(), List.of(), clock())) {
      return work.apply(pass);
    }
  }

  MaintenanceContext context(SharedCatalog catalog) {
    return new MaintenanceContext(
        catalog::get,
        settings(),
        List.of(),
        clock(),
        CpuBudget.unlimited(() -> false),
        new MaintenanceTotals());
  }

  Clock clock() {
    InstantSource source = () -> Instant.now().plus(ahead);
    return source.withZone(ZoneOffset.UTC);
  }
}
