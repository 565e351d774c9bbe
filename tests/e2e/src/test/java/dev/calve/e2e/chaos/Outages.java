package dev.calve.e2e.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.calve.internal.faults.OtherEngine;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;

/**
 * The faults around the jobs. Each begins soon after a job's commit, so that it meets one that
 * works, and a fault of the catalog or the store lasts until it has hit something.
 */
final class Outages {
  private final Rig rig;
  private final List<String> tables;

  Outages(Rig rig, List<String> tables) {
    this.rig = rig;
    this.tables = tables;
  }

  /** False if another engine could not get its commit in. */
  boolean inject(Fault fault, Random random) throws Exception {
    awaitRise("a commit", () -> rig.catalog.commits().count());
    Thread.sleep(random.nextInt(3_000));
    int millis = 500 + random.nextInt(4_000);
    String table = tables.get(random.nextInt(tables.size()));
    switch (fault) {
      case CATALOG_DOWN -> breakCatalog(FaultyRestCatalog.State.DOWN, millis);
      case CATALOG_LOSES_ANSWERS -> breakCatalog(FaultyRestCatalog.State.LOSES_ANSWERS, millis);
      case CATALOG_COMMITS_LATE -> breakCatalog(FaultyRestCatalog.State.COMMITS_LATE, millis);
      case STORE_CUT -> {
        rig.store.isBroken = true;
        awaitRise("a transfer", rig.store.cutTransfers::get);
        Thread.sleep(millis);
        rig.store.isBroken = false;
      }
      case BROKER_KILLED -> {
        rig.kafka().kill();
        rig.kafka().restart();
      }
      case DATABASE_KILLED -> rig.database().crash(millis);
      case OTHER_ENGINE_COMPACTS -> {
        return asOtherEngine(OtherEngine::compact, table);
      }
      case OTHER_ENGINE_EXPIRES -> {
        return asOtherEngine(OtherEngine::expireAllButNewest, table);
      }
      default -> throw new IllegalArgumentException(fault + " is a job's");
    }
    return true;
  }

  private void breakCatalog(FaultyRestCatalog.State state, int millis) throws InterruptedException {
    rig.catalog.state = state;
    awaitRise("a request", rig.catalog.failedRequests::get);
    Thread.sleep(millis);
    rig.catalog.state = FaultyRestCatalog.State.HEALTHY;
  }

  private boolean asOtherEngine(Consumer<Table> work, String table) {
    for (int tries = 0; tries < 3; tries++) {
      try {
        work.accept(rig.warehouse.table(table));
        return true;
      } catch (ValidationException | CommitFailedException conflict) {
        // The job's commit came first.
      } catch (IllegalArgumentException e) {
        // Iceberg's expiry throws this on a retry, if the job has expired the same snapshots.
        assertThat(e).hasMessageStartingWith("arraySize cannot be negative");
      }
    }
    return false;
  }

  private static void awaitRise(String what, LongSupplier count) {
    long before = count.getAsLong();
    await(what)
        .atMost(ChaosRun.PATIENCE)
        .pollInSameThread()
        .until(() -> count.getAsLong() > before);
  }
}
