package dev.calve.e2e.chaos;

/** What goes wrong. Faults with different targets overlap. */
enum Fault {
  KILL(Target.JOB),
  LOST_STATE(Target.JOB),
  OLD_SAVEPOINT(Target.JOB),
  LOST_READERS(Target.JOB),
  SECOND_COPY(Target.JOB),
  CATALOG_DOWN(Target.CATALOG),
  CATALOG_LOSES_ANSWERS(Target.CATALOG),
  CATALOG_COMMITS_LATE(Target.CATALOG),
  STORE_CUT(Target.SERVER),
  BROKER_KILLED(Target.SERVER),
  DATABASE_KILLED(Target.SERVER),
  OTHER_ENGINE_COMPACTS(Target.TABLE),
  OTHER_ENGINE_EXPIRES(Target.TABLE);

  enum Target {
    JOB,
    CATALOG,
    SERVER,
    TABLE
  }

  final Target target;

  Fault(Target target) {
    this.target = target;
  }
}
