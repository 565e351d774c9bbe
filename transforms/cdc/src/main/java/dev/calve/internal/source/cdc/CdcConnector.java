package dev.calve.internal.source.cdc;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.config.GaveUpException;
import dev.calve.internal.config.Problems;
import dev.calve.internal.ledger.LogPoint;
import dev.calve.internal.ledger.Origin;
import dev.calve.internal.ledger.mirror.Definition;
import dev.calve.internal.ledger.mirror.Request;
import dev.calve.internal.source.Connector;
import dev.calve.internal.source.Cursor;
import dev.calve.internal.source.DatabaseConnector;
import dev.calve.internal.source.DatabaseConnector.TableVerdict;
import dev.calve.internal.source.MirrorTargets;
import dev.calve.internal.source.RawRecords;
import dev.calve.internal.source.cdc.database.Database;
import dev.calve.internal.table.Destination;
import dev.calve.option.Format;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A database as a source. Its log is one stream, whose positions are {@link Bookmark}s, and each
 * range of a table that is being copied is another.
 *
 * @param period how often it looks for new and changed tables
 */
public record CdcConnector(
    SourceConfig source,
    @Nullable End end,
    @Nullable Destination destination,
    Duration period,
    MirrorTargets.@Nullable Factory targets)
    implements DatabaseConnector {
  private static final Duration MIN_PERIOD = Duration.ofSeconds(1);
  private static final Duration MAX_PERIOD = Duration.ofMinutes(1);

  /** Where a bounded job ends. The ledger has its {@code id} once it has. */
  public record End(LogPoint point, String id) implements Serializable {}

  public static CdcConnector of(SourceConfig source) {
    return new CdcConnector(source, null, null, MAX_PERIOD, null);
  }

  @Override
  public boolean waitsForCommits() {
    return true;
  }

  @Override
  public boolean isBounded() {
    return end != null;
  }

  @Override
  public CdcConnector untilNow() {
    return end != null
        ? this
        : new CdcConnector(
            source, new End(head(), UUID.randomUUID().toString()), destination, period, targets);
  }

  /** Only its streams are ever listed, as the catalog has the columns. */
  @Override
  public Connector forSample() {
    return this;
  }

  @Override
  public Connector writingTo(Destination to, Duration commitInterval) {
    return new CdcConnector(
        source,
        end,
        to,
        org.apache.commons.lang3.Range.of(MIN_PERIOD, MAX_PERIOD).fit(commitInterval),
        targets);
  }

  @Override
  public CdcConnector mirroringTo(MirrorTargets.Factory tables) {
    return new CdcConnector(source, end, destination, period, tables);
  }

  @Override
  public Format onlyFormat() {
    return Format.DEBEZIUM;
  }

  @Override
  public Map<String, Definition> definitions() {
    return Preflight.run(choice());
  }

  @Override
  public List<TableVerdict> verify(Consumer<String> onDifference) {
    try (MirrorTargets tables = requireNonNull(targets).open()) {
      return new Verification(choice(), tables, onDifference).run();
    }
  }

  @Override
  public List<String> resync() {
    TableChoice choice = choice();
    try (Database unused = choice.database();
        MirrorTargets tables = requireNonNull(targets).open()) {
      List<String> names =
          choice.list().stream().flatMap(table -> choice.target(table.name()).stream()).toList();
      tables.file(new Request(System.currentTimeMillis(), names, Map.of()));
      return names;
    }
  }

  @Override
  public Schema metadata() {
    return RawRecords.NO_METADATA;
  }

  @Override
  public Cursor open(Origin origin) {
    return new CdcCursor(this);
  }

  /** With a connection of its own, which its user closes. */
  TableChoice choice() {
    return TableChoice.of(source, requireNonNull(destination));
  }

  private LogPoint head() {
    try (Database database = source.database()) {
      // A wrong setting's message has the remedy.
      Problems problems = new Problems();
      try {
        return database.head();
      } catch (GaveUpException e) {
        database.check(problems);
        problems.throwIfAny();
        throw e;
      }
    }
  }
}
