package dev.calve.internal.source.cdc.database;

import dev.calve.internal.ledger.mirror.Definition;
import dev.calve.internal.ledger.mirror.TableName;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A table as the database has it now.
 *
 * @param identity changes whenever the log cannot lead from the old rows to the new ones
 * @param filled the numbers of the columns that may have given a value to rows older than they are
 * @param isHarmless whether a new one of the definition's facts has left all rows as they were
 * @param problem why it cannot be mirrored, as the end of a sentence and a remedy
 */
public record FoundTable(
    TableName name,
    String identity,
    Definition definition,
    Set<Integer> filled,
    Predicate<String> isHarmless,
    @Nullable String problem) {
  public FoundTable with(Definition other, @Nullable String further) {
    return new FoundTable(
        name, identity, other, filled, isHarmless, problem != null ? problem : further);
  }

  public String refusal() {
    return "Cannot mirror %s: %s To leave it out, add !%s to --sourceTables."
        .formatted(name, problem, name);
  }
}
