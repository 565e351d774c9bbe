package dev.calve.internal.source.cdc;

import dev.calve.internal.column.PlainJson;
import dev.calve.internal.format.mirror.ChangeKey;
import dev.calve.internal.ledger.mirror.TableName;
import dev.calve.internal.source.cdc.database.SourceUrl;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;

/** Makes what a log of changes says of each one's origin, with the names that Debezium gives it. */
final class ChangeNotes {
  private ChangeNotes() {}

  static ChangeKey.Note of(
      SourceUrl url, TableName table, Instant time, Map<String, Object> position) {
    Map<String, Object> source = new LinkedHashMap<>();
    source.put("connector", url.system());
    source.put("ts_ms", time.toEpochMilli());
    source.put("db", url.isPostgres() ? url.database() : table.namespace());
    if (url.isPostgres()) {
      source.put("schema", table.namespace());
    }
    source.put("table", table.name());
    source.putAll(new TreeMap<>(position));
    return new ChangeKey.Note(time, PlainJson.write(source));
  }
}
