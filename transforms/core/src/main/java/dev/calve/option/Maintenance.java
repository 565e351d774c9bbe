package dev.calve.option;

/** How a job looks after its tables. */
public enum Maintenance {
  /** As {@link #FULL} for tables that Calve created, and as {@link #COMPACT} for others. */
  AUTO,

  /** Merges small files and manifests, and folds deletes in. It deletes no history. */
  COMPACT,

  /** Also expires snapshots, and removes files that nothing refers to. */
  FULL,

  /** Leaves all of it to other tools. */
  OFF
}
