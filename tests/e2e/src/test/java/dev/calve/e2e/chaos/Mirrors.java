package dev.calve.e2e.chaos;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.TreeMap;
import java.util.Optional;
import java.sql.SQLException;
import java.time.Instant;
import org.apache.iceberg.util.PropertyUtil;
import dev.calve.internal.ledger.Ledger;
import dev.calve.internal.ledger.Bookmark;
import dev.calve.internal.ledger.mirror.MirrorState;
import dev.calve.internal.ledger.mirror.SourceDocuments;
import dev.calve.internal.table.Destination;
import dev.calve.internal.config.Retry;
import dev.calve.internal.commit.Committed;
import dev.calve.testing.PyIceberg;
/** The mirrors of a database. pyiceberg reads them for the audit. */
final class Mirrors implements Workload {
  private static final String ANCHOR = "db.calve_rejects";

  private final Rig rig;
  private final CrashingDatabase database;
  private Instant pausedAt;

  Mirrors(Rig rig) throws Exception {
    this.rig = rig;
    database = rig.database();
  }

  @Override
  public List<String> arguments() {
    return List.of(
        "cdc-to-iceberg",
        "--sourceUrl=" + database.source.url(),
        "--table=db.{table}",
        "--formatVersion=2");
  }

  @Override
  public String anchor() {
    return ANCHOR;
  }

  @Override
  public List<String> tables() {
    // Migrations can empty the others.
    return List.of("db.steady", "db.orders", "db.visits");
  }

  @Override
  public void pause() throws Exception {
    database.pause();
    pausedAt = Instant.now();
  }

  @Override
  public void resume() throws SQLException {
    database.resume();
  }

  /** Each call writes, as progress with no rows would wait for a heartbeat. */
  @Override
  public Optional<String> awaited() throws SQLException {
    database.source.execute(
        "CREATE TABLE IF NOT EXISTS ticks (id serial PRIMARY KEY)",
        "INSERT INTO ticks DEFAULT VALUES");
    Ledger ledger = rig.ledger(ANCHOR);
    Bookmark at = Bookmark.in(ledger).orElse(null);
    if (at == null || at.notes() == null || at.notes().asOf() <= pausedAt.toEpochMilli()) {
      return Optional.of("the end of the log");
    }
    SourceDocuments documents =
        new SourceDocuments(
            rig.warehouse::catalog, ANCHOR + Destination.SOURCE_SUFFIX, Retry.LAUNCH);
    return MirrorState.load(documents, at.state()).tables().stream()
        .filter(mirror -> !mirror.followsLog())
        .map(mirror -> "a copy of " + mirror)
        .findFirst()
        .or(() -> rig.isPaid(ledger) ? Optional.empty() : Optional.of("the mirrors' files"));
  }

  @Override
  public List<Comparison> compare() throws Exception {
    Map<String, String> queries = new TreeMap<>();
    database.use.queries().forEach((table, query) -> queries.put("db." + table, query));
    queries.put("db.orders", "SELECT * FROM orders");
    queries.put("db.visits", "SELECT * FROM visits");
    var mirrors = PyIceberg.read(rig.warehouse, List.copyOf(queries.keySet()));
    List<Comparison> all = new ArrayList<>();
    for (String table : queries.keySet()) {
      all.add(new Comparison(table, database.source.query(queries.get(table)), mirrors.get(table)));
    }
    all.add(new Comparison(ANCHOR, List.of(), rig.warehouse.rows(ANCHOR)));
    return all;
  }

  @Override
  public Map<String, Long> counts() throws Exception {
    Map<String, Set<String>> copies = new HashMap<>();
    rig.catalog
        .commits()
        .flatMap(FaultyRestCatalog.Commit::ledgers)
        .flatMap(ledger -> ledger.at("/held/copies").properties().stream())
        .filter(copy -> !copy.getValue().asText().isEmpty())
        .forEach(
            copy ->
                copies
                    .computeIfAbsent(copy.getKey(), any -> new HashSet<>())
                    .add(copy.getValue().asText()));
    return Map.of(
        "records",
            rig.catalog
                .commits()
                .filter(commit -> commit.table().equals(ANCHOR))
                .mapToLong(
                    commit -> PropertyUtil.propertyAsLong(commit.summary(), Committed.RECORDS, 0))
                .sum(),
        "migrations", database.use.migrations(),
        "new copies", copies.values().stream().mapToLong(ids -> ids.size() - 1).sum());
  }
}
