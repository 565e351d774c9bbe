package dev.calve.option;

/** The unit of a number that is written to a timestamp column. */
public enum EpochUnit {
  /** Told by the number's size: right for every time from March 1973 to the year 5138. */
  AUTO,
  S,
  MS,
  US,
  NS
}
