package dev.calve.internal.decode;

import dev.calve.internal.column.StructColumn;
import dev.calve.internal.config.Retry;
import dev.calve.internal.datafile.lookup.LookupCache;
import dev.calve.internal.schema.query.Lookup;
import dev.calve.internal.schema.query.Lookups;
import dev.calve.internal.table.CurrentTable;
import dev.calve.internal.table.SharedCatalog;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.io.function.Uncheck;

/** Looks rows up in the catalog's tables as they were a moment ago. Not thread-safe. */
final class TableLookups implements Lookups {
  private final SharedCatalog catalog;
  private final Duration refresh;
  private final Map<String, CurrentTable> tables = new HashMap<>();
  private final Set<String> used = new HashSet<>();

  TableLookups(SharedCatalog catalog, Duration refresh) {
    this.catalog = catalog;
    this.refresh = refresh;
  }

  @Override
  public Optional<Matches> find(Lookup lookup, StructColumn keys, BitSet wanted) {
    CurrentTable table =
        tables.computeIfAbsent(lookup.table(), name -> new CurrentTable(catalog, name, refresh));
    LookupCache cache = catalog.share(lookup, LookupCache.class, () -> new LookupCache(lookup));
    return Retry.run(
        "read " + lookup.table(),
        Retry.OUTAGE,
        () -> {
          Uncheck.run(() -> cache.follow(() -> table.recent().table()));
          return cache.find(keys, wanted, snapshot -> used.add(lookup.table() + "@" + snapshot));
        });
  }

  @Override
  public Set<String> takeSnapshots() {
    Set<String> taken = Set.copyOf(used);
    used.clear();
    return taken;
  }
}
