package dev.calve.option;

/** What a table makes of a stream of changes. */
public enum ChangeMode {
  /** It has the newest row for each key, and deleted rows are gone. */
  MIRROR,
  /** The same, but a deleted row stays, with {@code _deleted} set. */
  SOFT_DELETE,
  /** Each change is appended, with its operation in {@code _op}. */
  LOG
}
