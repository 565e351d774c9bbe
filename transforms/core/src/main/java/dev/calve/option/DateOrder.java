package dev.calve.option;

/** How to read a date such as 03/04/2025. */
public enum DateOrder {
  /** By what the date or its file shows. A date that could be either is never guessed. */
  AUTO,
  /** The day comes first. */
  DMY,
  /** The month comes first. */
  MDY
}
