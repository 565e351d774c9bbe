package dev.calve.internal.ledger;

import org.jspecify.annotations.Nullable;

/**
 * What staged files have to do with a copy of a database's table, which is built aside.
 *
 * @param copy the copy's id
 * @param schema the table's schema from here on, as JSON; null if it stays
 */
public record CopyPart(Kind kind, String copy, @Nullable String schema) {
  /** The names are stored. Only {@link #ROWS} and {@link #CHANGES} have rows. */
  public enum Kind {
    /** Ends the table's earlier copy, and drops its changes since the last whole transaction. */
    BEGIN,
    /** Only ends the table's earlier copy. */
    BEGIN_BESIDE,
    /** Rows that were read from the table. */
    ROWS,
    /** What the log has for the table since the copy began. It is applied after all the rows. */
    CHANGES,
    /** Puts the copy in place of the table's rows. */
    REPLACE,
    /** Applies the copy to the table's rows, and marks the others as deleted. */
    MERGE,
    /** Adds the copy to the table's rows. */
    APPEND,
    /** Gives the table another schema, with no copy. */
    SCHEMA;

    public boolean hasRows() {
      return this == ROWS || this == CHANGES;
    }

    public boolean begins() {
      return this == BEGIN || this == BEGIN_BESIDE;
    }

    public boolean ends() {
      return this == REPLACE || this == MERGE || this == APPEND;
    }
  }

  public CopyPart(Kind kind, String copy) {
    this(kind, copy, null);
  }
}
