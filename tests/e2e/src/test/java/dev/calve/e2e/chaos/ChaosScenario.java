package dev.calve.e2e.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableSet;
import java.util.List;
import java.util.stream.Stream;

/** A few workloads that run together, each with its job. */
enum ChaosScenario {
  /** With an odd seed the appends are routed, and the upserts have deletion vectors. */
  KAFKA(Fault.DATABASE_KILLED, Fault.LOST_READERS) {
    @Override
    List<ChaosJob> jobs(Rig rig) throws Exception {
      return List.of(new FlinkJob(rig, new Appends(rig)), new FlinkJob(rig, new Upserts(rig)));
    }
  },

  MIRROR(Fault.BROKER_KILLED, Fault.LOST_READERS) {
    @Override
    List<ChaosJob> jobs(Rig rig) throws Exception {
      return List.of(new FlinkJob(rig, new Mirrors(rig)));
    }
  },

  TABLES(Fault.DATABASE_KILLED, Fault.LOST_READERS) {
    @Override
    List<ChaosJob> jobs(Rig rig) throws Exception {
      return List.of(
          new FlinkJob(rig, new TableList(rig)), new FlinkJob(rig, new ExpiringRows(rig)));
    }
  },

  /** These jobs have no savepoints. */
  DATAFLOW(Fault.DATABASE_KILLED, Fault.KILL, Fault.OLD_SAVEPOINT) {
    @Override
    List<ChaosJob> jobs(Rig rig) throws Exception {
      return List.of(new StagesJob(rig, new Appends(rig)), new StagesJob(rig, new Upserts(rig)));
    }
  },

  UPGRADE(Fault.DATABASE_KILLED, Fault.LOST_READERS) {
    @Override
    List<ChaosJob> jobs(Rig rig) throws Exception {
      String release = System.getenv("CALVE_RELEASE");
      assertThat(release)
          .as("Cannot upgrade without the launcher of 0.1.0: start this with tests/chaos.")
          .isNotNull();
      return List.of(
          new FlinkJob(rig, new Appends(rig), release),
          new FlinkJob(rig, new Upserts(rig), release),
          new FlinkJob(rig, new Totals(rig), release));
    }
  };

  private final ImmutableSet<Fault> inapplicable;

  ChaosScenario(Fault... inapplicable) {
    this.inapplicable = ImmutableSet.copyOf(inapplicable);
  }

  /** They have yet to be started. */
  abstract List<ChaosJob> jobs(Rig rig) throws Exception;

  List<Fault> faults() {
    return Stream.of(Fault.values()).filter(fault -> !inapplicable.contains(fault)).toList();
  }
}
