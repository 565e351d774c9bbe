package dev.calve.internal.commit;

import dev.calve.internal.config.EventTime;
import dev.calve.internal.faults.Faults;
import dev.calve.internal.faults.FaultyOperations;
import dev.calve.internal.faults.OtherEngine;
import dev.calve.internal.ledger.Bundle;
import dev.calve.internal.ledger.LedgerReader;
import dev.calve.internal.ledger.LedgerView;
import dev.calve.internal.ledger.Pending;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.ledger.Range;
import dev.calve.internal.ledger.ReadersProgress;
import dev.calve.internal.ledger.Staged;
import dev.calve.internal.ledger.rejects.RejectsTable;
import dev.calve.internal.table.CatalogSpec;
import dev.calve.internal.table.Destination;
import dev.calve.internal.table.Manifest;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.Records;
import dev.calve.internal.table.TableHandle;
import dev.calve.option.DeleteMode;
import dev.calve.option.OnDataLoss;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Catalog.TableBuilder;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/**
 * An in-memory catalog with faults, a clock, and bundles to commit. A record is named {@code
 * stream=offset}. Data files are empty and list their records in a side map, to be quick; rejects
 * are real rows, because the committer reads them.
 */
final class World extends Clock {
  static final String TABLE = "db.t";
  static final String REJECTS = "db.t_rejects";
  static final Duration INTERVAL = Duration.ofSeconds(10);
  static final Duration HEARTBEAT = Duration.ofMinutes(10);
  static final Duration MAX_AGE = Duration.ofDays(3);
  static final Destination DESTINATION =
      Destination.of(new CatalogSpec("unused", Map.of(), Map.of()), TABLE, REJECTS, TABLE);

  Faults faults = Faults.NONE;

  /** Makes a commit that lost a race go on top of the winner, as Iceberg's own retry would. */
  boolean retriesBlindly;

  boolean refusesNewTables;

  /**
   * Iceberg checks the sequence number of every snapshot but one with no parent. So a commit that
   * was made for an empty table can land after the table has been filled and emptied again.
   */
  boolean checksFirstSnapshots;

  private final Map<String, List<String>> contents = new HashMap<>();
  private final Tables tables = new Tables();
  private Instant now = Instant.parse("2025-01-01T00:00:00Z");

  World() {
    tables.initialize("test", Map.of("warehouse", "/" + UUID.randomUUID()));
    new TableHandle(this::catalog, TABLE)
        .loadOrCreate(
            new Schema(NestedField.optional(1, "id", Types.LongType.get())), table -> table);
    RejectsTable.open(new TableHandle(this::catalog, REJECTS));
  }

  Catalog catalog() {
    return tables;
  }

  Committer committer() {
    return committer(DESTINATION);
  }

  Committer committer(Destination destination) {
    return committer(destination, null);
  }

  Committer committer(Destination destination, EventTime eventTime) {
    CommitSettings settings =
        new CommitSettings(
            INTERVAL,
            HEARTBEAT,
            MAX_AGE,
            "job",
            Map.of("team", "data"),
            1,
            OnDataLoss.FAIL,
            DeleteMode.MERGE_ON_READ,
            eventTime,
            Map.of());
    return new Committer(this::catalog, destination, settings, this, Duration.ofSeconds(10));
  }

  LedgerView view() {
    return calmly(() -> new LedgerReader(this::catalog, DESTINATION).read());
  }

  /** A table as another engine has it, free of faults. */
  Table table(String name) {
    return new BaseTable(tables.plain(TableIdentifier.parse(name)), name);
  }

  <T> T calmly(Supplier<T> work) {
    Faults before = faults;
    faults = Faults.NONE;
    try {
      return work.get();
    } finally {
      faults = before;
    }
  }

  void asOtherEngine(Consumer<Catalog> work) {
    tables.bypassed = true;
    try {
      work.accept(tables);
    } finally {
      tables.bypassed = false;
    }
  }

  void pass(Duration time) {
    now = now.plus(time);
  }

  /**
   * A bundle of one stream's records from {@code from} to {@code to}, of which some are rejects.
   */
  Bundle bundle(String stream, int from, int to, Integer... rejected) {
    Map<Boolean, List<String>> split =
        IntStream.range(from, to)
            .boxed()
            .collect(
                Collectors.partitioningBy(
                    List.of(rejected)::contains,
                    Collectors.mapping(offset -> stream + "=" + offset, Collectors.toList())));
    Range range = new Range(from == 0 ? Position.START : Position.of(from), Position.of(to));
    return bundle(Map.of(stream, range), split.get(false), split.get(true));
  }

  Bundle bundle(Map<String, Range> ranges, List<String> rows, List<String> rejects) {
    return calmly(
        () -> {
          PinnedTable anchor = new TableHandle(this::catalog, TABLE).load();
          List<Staged> staged = new ArrayList<>();
          if (!rows.isEmpty()) {
            staged.add(stage(anchor, dataFile(anchor.table(), rows)));
          }
          if (!rejects.isEmpty()) {
            PinnedTable table = RejectsTable.open(new TableHandle(this::catalog, REJECTS));
            staged.add(stage(table, rejectsFile(table.table(), rejects)));
          }
          Map<String, Long> counts =
              rejects.isEmpty() ? Map.of() : Map.of("malformed", (long) rejects.size());
          return new Bundle(
              UUID.randomUUID().toString(),
              anchor.uuid(),
              millis(),
              ranges,
              staged,
              0,
              rows.size() + rejects.size(),
              counts,
              null,
              Map.of(),
              null,
              null);
        });
  }

  DataFile dataFile(Table table, List<String> rows) {
    String location = table.locationProvider().newDataLocation(UUID.randomUUID() + ".parquet");
    ((InMemoryFileIO) table.io()).addFile(location, new byte[0]);
    contents.put(location, rows);
    return DataFiles.builder(table.spec())
        .withPath(location)
        .withFileSizeInBytes(1)
        .withRecordCount(Math.max(1, rows.size()))
        .build();
  }

  List<String> rows() {
    return OtherEngine.liveFiles(table(TABLE)).stream()
        .flatMap(file -> contents.get(file.location()).stream())
        .toList();
  }

  List<String> rejects() {
    Table table = table(REJECTS);
    OtherEngine.liveFiles(table);
    return OtherEngine.rows(table).stream()
        .map(row -> row.getField("source") + "=" + row.getField("position"))
        .toList();
  }

  /** Every record that has taken effect, in either table. */
  List<String> records() {
    return Stream.concat(rows().stream(), rejects().stream()).toList();
  }

  static List<String> upTo(String stream, long end) {
    return LongStream.range(0, end).mapToObj(offset -> stream + "=" + offset).toList();
  }

  static Pending pending(Bundle... bundles) {
    return new Pending(List.of(bundles), ReadersProgress.NONE, false);
  }

  @Override
  public Instant instant() {
    return now;
  }

  @Override
  public ZoneId getZone() {
    return ZoneOffset.UTC;
  }

  @Override
  public Clock withZone(ZoneId zone) {
    throw new UnsupportedOperationException();
  }

  private static DataFile rejectsFile(Table table, List<String> rejects) {
    Record blank = GenericRecord.create(table.schema()).copy("target", TABLE, "pipeline", TABLE);
    List<Record> rows =
        rejects.stream()
            .map(reject -> reject.split("="))
            .map(parts -> blank.copy("source", parts[0], "position", parts[1]))
            .toList();
    return Uncheck.get(() -> Records.write(table, table.spec(), null, rows));
  }

  private static Staged stage(PinnedTable table, DataFile file) {
    try (ManifestWriter<DataFile> manifest = Manifest.writer(table)) {
      manifest.add(file);
      return new Staged(table.name(), table.uuid(), Manifest.finish(manifest), null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private final class Tables extends InMemoryCatalog {
    boolean bypassed;

    TableOperations plain(TableIdentifier id) {
      return super.newTableOps(id);
    }

    @Override
    public TableBuilder buildTable(TableIdentifier id, Schema schema) {
      if (refusesNewTables) {
        throw new ForbiddenException("Not allowed to create %s", id);
      }
      return super.buildTable(id, schema);
    }

    @Override
    protected TableOperations newTableOps(TableIdentifier id) {
      if (bypassed) {
        return plain(id);
      }
      return new FaultyOperations(id, () -> plain(id), () -> faults) {
        @Override
        protected void land(TableOperations server, TableMetadata base, TableMetadata next) {
          TableMetadata current = server.current();
          if (checksFirstSnapshots
              && current != null
              && current.currentSnapshot() == null
              && current.lastSequenceNumber() > base.lastSequenceNumber()) {
            throw new CommitFailedException("The table has been emptied meanwhile");
          }
          try {
            super.land(server, base, next);
          } catch (CommitFailedException conflict) {
            if (!retriesBlindly) {
              throw conflict;
            }
            AppendFiles again = table(id.toString()).newAppend();
            SnapshotChanges.builderFor(table(id.toString()))
                .snapshot(next.currentSnapshot())
                .build()
                .addedDataFiles()
                .forEach(again::appendFile);
            again.commit();
          }
        }
      };
    }
  }
}
