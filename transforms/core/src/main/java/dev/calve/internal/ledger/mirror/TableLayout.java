package dev.calve.internal.ledger.mirror;

import java.util.Map;

/**
 * How the rows of one definition go into a mirror.
 *
 * @param numbers by the number of each column with no fixed scale
 * @param generation the id of the copy that the rows descend from, which rejects are marked with
 */
public record TableLayout(
    Definition definition, Map<Integer, NumberSize> numbers, Target target, String generation) {
  /** What a new copy does with the rows that the mirror has. The names are stored. */
  public enum Mode {
    REPLACE,
    /** Under soft deletes. */
    MERGE,
    /** In a log of changes. */
    APPEND
  }

  /**
   * The Iceberg table.
   *
   * @param schema as JSON. The table has it among its schemas, though it may not be current yet.
   * @param lastColumnId the highest field id that the table had given out by then
   * @param keyed whether a change finds its row by a key, so that it may be applied twice
   * @param appendsCopies whether a copy's rows need no comparing with any others
   * @param sameKey whether each row has its source's key, with the same types
   */
  public record Target(
      String table,
      String uuid,
      String schema,
      int lastColumnId,
      Mode mode,
      boolean keyed,
      boolean appendsCopies,
      boolean sameKey) {}

  public TableLayout withGeneration(String other) {
    return new TableLayout(definition, numbers, target, other);
  }

  public TableLayout withDefinition(Definition same) {
    return new TableLayout(same, numbers, target, generation);
  }
}
