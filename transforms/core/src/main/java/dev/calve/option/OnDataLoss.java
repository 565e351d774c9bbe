package dev.calve.option;

/** What to do when a table lacks records that cannot be read again. */
public enum OnDataLoss {
  /** Stop, and name the records. */
  FAIL,
  /** Name them in a warning, and go on without them. */
  SKIP
}
