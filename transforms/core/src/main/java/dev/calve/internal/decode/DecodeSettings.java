package dev.calve.internal.decode;

import dev.calve.internal.config.EventTime;
import dev.calve.internal.format.FormatSettings;
import dev.calve.internal.schema.RulesByTable;
import dev.calve.internal.schema.query.Query;
import dev.calve.internal.table.Destination;
import dev.calve.option.EpochUnit;
import dev.calve.option.OnDataLoss;
import java.io.Serializable;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What decoding needs to know. {@code refresh} is how old its view of a table may get. */
public record DecodeSettings(
    Destination destination,
    RulesByTable rules,
    FormatSettings format,
    EpochUnit epochUnit,
    OnDataLoss onTableLoss,
    Duration refresh,
    @Nullable EventTime eventTime,
    Map<String, Query> queries,
    Map<String, Mapping> mappings)
    implements Serializable {

  /** The query whose rows go to a table. */
  public @Nullable Query queryOf(String table) {
    return queries.get(destination.targetOf(table));
  }

  /** The user's function whose rows go to a table. */
  public @Nullable Mapping mappingOf(String table) {
    return mappings.get(destination.targetOf(table));
  }
}
