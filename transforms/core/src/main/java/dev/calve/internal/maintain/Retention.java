package dev.calve.internal.maintain;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.TablePattern;
import dev.calve.internal.schema.TimeColumn;
import dev.calve.internal.schema.WriteMode;
import dev.calve.internal.schema.query.Aggregation;
import dev.calve.internal.table.Destination;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.Replacements;
import dev.calve.internal.table.SummaryKeys;
import java.io.Serializable;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * How long the rows of a job's tables, and their rejects, are kept.
 *
 * @param eventTime the column that gives a row's age
 * @param common for the tables that have none in {@code byTable}; null if those keep their rows
 */
public record Retention(
    Destination destination,
    @Nullable String eventTime,
    @Nullable Duration common,
    Map<String, Duration> byTable)
    implements Serializable {

  /** Null if the table keeps its rows. */
  public @Nullable Duration of(String table) {
    return destination.includes(table) && !destination.isReserved(table)
        ? byTable.getOrDefault(table, common)
        : null;
  }

  /**
   * Refuses a table whose rows cannot expire.
   *
   * @return whether some can
   */
  public boolean check(PinnedTable table) {
    if (of(table.name()) == null) {
      return false;
    }
    Schema schema = Replacements.of(table.table()).schema();
    if (!SummaryKeys.unchanged(table.table()).isEmpty()
        && schema.findField(WriteMode.ChangeLog.OPERATION) == null) {
      throw ofMirror(table.name());
    }
    return column(table.name(), schema).isPresent();
  }

  /**
   * The id of the column that gives a row's age. It is empty if the table has no columns yet, or is
   * one of a pattern's tables and has no such column: records choose what those tables hold.
   */
  public Optional<Integer> column(String table, Schema schema) {
    if (schema.identifierFieldNames().contains(Aggregation.GROUP)) {
      throw ofTotals(table);
    } else if (!schema.identifierFieldIds().isEmpty()) {
      throw ofKey(table);
    } else if (eventTime == null) {
      throw refusal(table, "it needs --eventTime, the column that gives a row's age.");
    }
    try {
      NestedField field = NestedField.optional(0, table, schema.asStruct());
      for (int index : TimeColumn.find(table, schema, eventTime).path()) {
        field = field.type().asStructType().fields().get(index);
      }
      return Optional.of(field.fieldId());
    } catch (BadOptionException noSuchColumn) {
      if (schema.columns().isEmpty() || (isPattern() && !byTable.containsKey(table))) {
        return Optional.empty();
      }
      throw noSuchColumn;
    }
  }

  /** Null if a reject stays. Other jobs may keep theirs in the same table. */
  @Nullable Duration ofReject(String pipeline, String target) {
    if (destination instanceof Destination.Single) {
      return of(target);
    } else if (destination instanceof Destination.Listed list) {
      return list.readOf(pipeline).isPresent() ? of(target) : null;
    } else if (!pipeline.equals(destination.pipelineId())) {
      return null;
    } else if (destination.includes(target) && !target.equals(destination.table())) {
      return of(target);
    }
    // The record may have been meant for any of the tables.
    return common == null ? null : Collections.max(all());
  }

  Duration shortest() {
    return Collections.min(all());
  }

  public static BadOptionException ofKey(String table) {
    return refusal(
        table,
        "it has a key, so a row that expired could come back, and count twice in the tables that"
            + " follow this one. Leave it out, and remove old rows with calve delete.");
  }

  public static BadOptionException ofTotals(String table) {
    return refusal(
        table,
        "it holds totals, which have no event time. Leave it out, or give it under --tables to the"
            + " other tables. calve delete removes old groups.");
  }

  public static BadOptionException ofMirror(String table) {
    return refusal(
        table, "a mirror holds what its database holds. Leave it out, and delete the rows there.");
  }

  public static BadOptionException refusal(String table, String why) {
    return new BadOptionException("Cannot use --retention for " + table + ": " + why);
  }

  private boolean isPattern() {
    return TablePattern.isPattern(destination.table());
  }

  private List<Duration> all() {
    return Stream.concat(Stream.ofNullable(common), byTable.values().stream()).toList();
  }
}
