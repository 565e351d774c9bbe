package dev.calve.internal.pipeline;

import dev.calve.internal.config.ColumnPath;
import dev.calve.internal.maintain.Retention;
import dev.calve.internal.pipeline.LaunchPlan.TablePlan;
import dev.calve.internal.schema.Keys;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.schema.query.Aggregation;
import dev.calve.internal.schema.query.Projection;
import dev.calve.internal.schema.query.Query;
import dev.calve.option.ChangeMode;
import dev.calve.option.Format;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/** Refuses a retention for tables whose rows cannot expire. */
final class RetentionLaunch {
  private RetentionLaunch() {}

  static void check(SinkSettings settings, InputFacts facts, Map<String, TablePlan> tables) {
    Retention retention = settings.maintenance().rowRetention();
    if (retention == null) {
      return;
    }
    // A table that is yet to be routed to has only its rules.
    Map<String, Schema> schemas = new TreeMap<>();
    retention.byTable().keySet().forEach(name -> schemas.put(name, new Schema()));
    tables.forEach((name, plan) -> schemas.put(name, plan.table().schema()));
    schemas.keySet().removeIf(name -> retention.of(name) == null);
    if (schemas.isEmpty() && retention.common() != null) {
      schemas.put(settings.destination().table(), new Schema());
    }

    boolean hasTimes = false;
    for (Map.Entry<String, Schema> table : schemas.entrySet()) {
      String name = table.getKey();
      if (facts instanceof InputFacts.Database) {
        throw Retention.ofMirror(name);
      }
      checkKeys(name, settings, retention.of(name));
      checkQuery(name, settings.queryOf(name), retention.eventTime());
      hasTimes |=
          retention.column(name, table.getValue()).isPresent()
              || table.getValue().columns().isEmpty();
    }
    if (!schemas.isEmpty() && !hasTimes) {
      throw Retention.refusal(
          settings.destination().table(),
          "none of its tables has the timestamp or date column that --eventTime names.");
    }
  }

  private static void checkKeys(String table, SinkSettings settings, @Nullable Duration retention) {
    Keys keys = settings.rules().of(table).keys();
    if (settings.format().format() == Format.DEBEZIUM && keys.mode() != ChangeMode.LOG) {
      throw Retention.ofMirror(table);
    } else if (!keys.primaryKey().isEmpty()) {
      throw Retention.ofKey(table);
    }
    Duration within = keys.dedupe() == null ? null : keys.dedupe().within();
    if (within != null && retention != null && within.compareTo(retention) > 0) {
      throw Retention.refusal(
          table,
          "it is shorter than --dedupeWithin, and a repeat is only told from a row that is still in"
              + " the table. Make it at least as long.");
    }
  }

  /** Under a query the event time is a column of the input, which the table must get as it is. */
  private static void checkQuery(String table, @Nullable Query query, @Nullable String eventTime) {
    if (query instanceof Aggregation) {
      throw Retention.ofTotals(table);
    } else if (query instanceof Projection projection && eventTime != null) {
      String column = ColumnPath.steps(eventTime).get(0);
      if (!projection.keeps(column)) {
        throw Retention.refusal(
            table,
            "its query does not keep the column %s, which --eventTime names. Select it unchanged, under that name."
                .formatted(BadRecord.quote(column)));
      }
    }
  }
}
