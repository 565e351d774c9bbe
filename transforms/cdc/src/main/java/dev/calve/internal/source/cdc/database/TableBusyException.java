package dev.calve.internal.source.cdc.database;

/** A table is locked, or has just changed or gone. Other tables need not wait for it. */
public final class TableBusyException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public TableBusyException(String message) {
    super(message);
  }
}
