package dev.calve.internal.decode;

import dev.calve.internal.ledger.rejects.Reason;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.schema.convert.Conversion;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.iceberg.types.Types.StructType;
import org.jspecify.annotations.Nullable;

/** Runs a user's function over records, and decodes its rows as any others. */
final class MappingDecoder extends RecordDecoder {
  private final String target;
  private final Mapping mapping;
  private final DecodeSettings settings;
  private final RecordDecoder tables;
  private final StructType columns;
  private final MapperCalls calls;

  MappingDecoder(String target, Mapping mapping, DecodeSettings settings, RecordDecoder tables) {
    this.target = target;
    this.mapping = mapping;
    this.settings = settings;
    this.tables = tables;
    this.columns = mapping.columns();
    this.calls = new MapperCalls(mapping);
  }

  @Override
  public void decode(Input input, Consumer<DecodedRun> out) {
    if (input.size() == 0) {
      return;
    } else if (input.hasChanges()) {
      // A source table with no key shows only now that it deletes rows.
      throw mapping.refusalOfChanges();
    }
    StructType table = input.tableColumns();
    if (table != null) {
      mapping.checkSource(table);
    }
    Run run = new Run(input, out);
    Schema schema = mapping.input();
    if (schema != null) {
      mapRows(input, schema, run);
    } else {
      for (int index : input.all()) {
        run.add(index, () -> ((ChunkInput) input).raw(index));
      }
    }
    run.flush();
  }

  @Override
  String anchor(DecodedRun run) {
    return tables.anchor(run);
  }

  @Override
  void expire() {
    tables.expire();
  }

  @Override
  public void close() {
    calls.close();
  }

  private void mapRows(Input input, Schema schema, Run run) {
    org.apache.iceberg.Schema read = Mapping.columnsOf(schema);
    EventRows.forEach(
        input,
        read,
        () -> Conversion.forMapper(settings.epochUnit(), settings.format().text().dateOrder()),
        events -> {
          events.badRecords.forEach(run::reject);
          events.rowless.stream().forEach(index -> run.reject(index, tombstone()));
          for (int i = 0; i < events.indexes.length; i++) {
            int row = i;
            run.add(
                events.indexes[row],
                () -> DecodedRows.of(events.rows, row, read.asStruct(), schema));
          }
        });
  }

  static BadRecord tombstone() {
    return new BadRecord(
        Reason.TOMBSTONE,
        "Cannot map a tombstone: it has no value, and its key cannot find the rows of a mapper.");
  }

  /** Gathers rows and bad records, and hands them on before they outgrow their memory. */
  private final class Run {
    private final Input input;
    private final Consumer<DecodedRun> out;
    private List<@Nullable Object[]> values = new ArrayList<>();
    private IntStream.Builder origins = IntStream.builder();
    private SortedMap<Integer, BadRecord> badRecords = new TreeMap<>();
    private long bytes;

    Run(Input input, Consumer<DecodedRun> out) {
      this.input = input;
      this.out = out;
    }

    /** {@code reader} gives null for a record that is blank. */
    void add(int index, Supplier<@Nullable Object> reader) {
      MapperCalls.Rows rows;
      try {
        Object record = reader.get();
        if (record == null) {
          return;
        }
        rows = calls.map(record);
      } catch (BadRecord bad) {
        reject(index, bad);
        return;
      }
      values.addAll(rows.values());
      rows.values().forEach(any -> origins.add(index));
      grow(rows.bytes());
    }

    void reject(int index, BadRecord why) {
      badRecords.put(index, why);
      grow(input.rejectOverhead());
    }

    void flush() {
      if (!values.isEmpty()) {
        RecordRows rows = new RecordRows(origins.build().toArray(), badRecords);
        new MappedInput(input, rows, columns, values).decodeWith(tables, out);
      }
      DecodedRun.emitBadRecords(target, badRecords, input, out);
      values = new ArrayList<>();
      origins = IntStream.builder();
      badRecords = new TreeMap<>();
      bytes = 0;
    }

    private void grow(long more) {
      bytes += more;
      // As objects, values take several times their weight.
      if (bytes >= DecodePass.MOST_BYTES / 4) {
        flush();
      }
    }
  }
}
