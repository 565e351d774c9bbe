package dev.calve.internal.pipeline.mirror;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.calve.internal.batch.Changes;
import dev.calve.internal.batch.KeyBytes;
import dev.calve.internal.batch.RowKey;
import dev.calve.internal.batch.TableRows;
import dev.calve.internal.column.BytesColumn;
import dev.calve.internal.column.LongColumn;
import dev.calve.internal.column.StructColumn;
import dev.calve.internal.column.Values;
import dev.calve.internal.config.Retry;
import dev.calve.internal.datafile.Sorter;
import dev.calve.internal.datafile.rows.LiveFiles;
import dev.calve.internal.datafile.rows.StoredRows;
import dev.calve.internal.decode.ChunkInput;
import dev.calve.internal.decode.DecodeSettings;
import dev.calve.internal.decode.Input;
import dev.calve.internal.decode.RecordDecoder;
import dev.calve.internal.format.codecs.Codecs;
import dev.calve.internal.ledger.mirror.SourceColumn;
import dev.calve.internal.ledger.mirror.TableLayout;
import dev.calve.internal.ledger.rejects.Reject;
import dev.calve.internal.schema.Keys;
import dev.calve.internal.schema.convert.FieldLookup;
import dev.calve.internal.source.Chunk;
import dev.calve.internal.source.MirrorTargets;
import dev.calve.internal.source.MirrorTargets.Difference;
import dev.calve.internal.source.RawRecords;
import dev.calve.internal.table.SharedCatalog;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Compares a mirror with its source in bounded memory. The source's rows are decoded as the job
 * would, and both sides are sorted by key on local disk, each row as a hash of its values.
 */
final class RowComparison implements MirrorTargets.Comparison {
  private static final long SORT_BYTES = 48L << 20;
  private static final int MOST_UNFIT_KEYS = 100;
  private static final ObjectMapper JSON = new ObjectMapper();

  /** In the order in which the entries of one key are sorted. */
  private static final int CHANGED = 0;

  private static final int SOURCE = 1;
  private static final int MIRROR = 2;

  private final Table table;
  private final Schema schema;
  private final List<NestedField> keyColumns;
  private final RowKey.Encoder keys;
  private final RowKey.Encoder values;
  private final RowKey.Encoder links;
  private final int deletedIndex;
  private final RecordDecoder decoder;
  private final Codecs codecs;
  private final Sorter sorter;

  /** Its fields are the side, the two hashes and the key's columns. */
  private final StructColumn entry;

  private final KeyBytes sortKey = new KeyBytes();
  private final List<Map<String, @Nullable Object>> unfitKeys = new ArrayList<>();
  private long unfitRows;

  RowComparison(
      Table table,
      TableLayout layout,
      List<String> linkNames,
      DecodeSettings settings,
      SharedCatalog catalog) {
    this.table = table;
    Schema whole = SchemaParser.fromJson(layout.target().schema());
    this.schema = whole;
    List<String> named = settings.rules().of(layout.target().table()).keys().primaryKey();
    this.keyColumns = fields(whole, named.isEmpty() ? layout.definition().key() : named);
    List<NestedField> read =
        fields(whole, layout.definition().mirrored().stream().map(SourceColumn::name).toList());
    List<NestedField> linked = fields(whole, linkNames);
    List<NestedField> compared = new ArrayList<>(read);
    Optional.ofNullable(settings.queryOf(layout.target().table()))
        .ifPresent(
            query ->
                compared.addAll(
                    fields(
                        whole, query.output().fields().stream().map(NestedField::name).toList())));
    compared.removeAll(linked);
    this.keys =
        keyColumns.isEmpty() ? encoder(read, false, whole) : encoder(keyColumns, true, whole);
    this.values = encoder(compared, false, whole);
    this.links = encoder(linked, false, whole);
    this.deletedIndex =
        layout.target().mode() == TableLayout.Mode.MERGE
            ? whole.columns().indexOf(Keys.deletedColumn(whole).orElseThrow())
            : -1;
    this.decoder = RecordDecoder.of(settings, catalog);
    this.codecs = new Codecs(settings.format(), Retry.LAUNCH);
    AtomicInteger ids = new AtomicInteger();
    Schema entries =
        new Schema(
            Stream.concat(
                    Stream.<Type>generate(Types.LongType::get).limit(3),
                    keyColumns.stream().map(NestedField::type))
                .map(type -> NestedField.optional(ids.incrementAndGet(), "c" + ids, type))
                .toList());
    this.sorter = new Sorter(entries, SORT_BYTES);
    this.entry = StructColumn.of(entries.columns());
  }

  @Override
  public void addSource(RawRecords rows) throws IOException {
    for (TableRows run : decode(rows, this::addUnfit)) {
      for (int row = 0; row < run.values().size(); row++) {
        add(SOURCE, run.values(), row);
      }
    }
    sorter.spillIfFull();
  }

  @Override
  public void addChanged(RawRecords changes) throws IOException {
    for (TableRows run : decode(changes, reject -> {})) {
      for (Changes each : run.changes()) {
        IntStream.range(0, each.size())
            .forEach(i -> addChanged(requireNonNull(each.keys().copy(i))));
        each.patches().forEach(patch -> addChanged(patch.from()));
      }
    }
    sorter.spillIfFull();
  }

  @Override
  public long finish(Consumer<Difference> out) throws IOException {
    for (FileScanTask task : new LiveFiles().plan(table, Set.of())) {
      RoaringBitmap live = StoredRows.live(table, task);
      try (StoredRows rows = new StoredRows(table, task, schema, live)) {
        for (int position : live) {
          int row = rows.seek(position);
          if (deletedIndex < 0 || ((LongColumn) rows.batch().field(deletedIndex)).get(row) == 0) {
            add(MIRROR, rows.batch(), row);
          }
          if (row == 0) {
            sorter.spillIfFull();
          }
        }
      }
    }
    for (long i = 0; i < unfitRows; i++) {
      out.accept(
          new Difference(
              Difference.Kind.UNFIT, i < unfitKeys.size() ? unfitKeys.get((int) i) : Map.of()));
    }
    Group group = new Group(out);
    sorter.drain(group::add);
    group.end();
    return group.equalRows;
  }

  @Override
  public void close() throws IOException {
    sorter.close();
  }

  private void addUnfit(Reject reject) {
    if (unfitRows++ < MOST_UNFIT_KEYS && reject.key() != null) {
      unfitKeys.add(Uncheck.get(() -> JSON.readerForMapOf(Object.class).readValue(reject.key())));
    }
  }

  private List<TableRows> decode(RawRecords records, Consumer<Reject> rejects) {
    List<TableRows> runs = new ArrayList<>();
    for (Input section : new ChunkInput(new Chunk("", records, null), codecs).sections()) {
      decoder.decode(
          section,
          run -> {
            Optional.ofNullable(run.rows()).ifPresent(runs::add);
            run.badRecords()
                .forEach((index, why) -> rejects.accept(section.reject(index, run.target(), why)));
          });
    }
    return runs;
  }

  private void add(int side, StructColumn rows, int row) {
    KeyBytes key = keys.encode(rows, row);
    begin(side, key == null ? new byte[0] : key.copy());
    ((LongColumn) entry.field(1)).add(hash(values, rows, row));
    ((LongColumn) entry.field(2)).add(hash(links, rows, row));
    for (int i = 0; i < keyColumns.size(); i++) {
      entry.field(3 + i).add(rows.field(schema.columns().indexOf(keyColumns.get(i))), row);
    }
    end();
  }

  private void addChanged(byte[] key) {
    begin(CHANGED, key);
    end();
  }

  private void begin(int side, byte[] key) {
    sortKey.clear();
    sortKey.addBytes(key, 0, key.length);
    sortKey.addByte(side);
    entry.truncate(0);
    ((LongColumn) entry.field(0)).add(side);
  }

  private void end() {
    entry.endRow();
    sorter.add(sortKey, entry, 0);
  }

  private static long hash(RowKey.Encoder columns, StructColumn rows, int row) {
    return ByteBuffer.wrap(requireNonNull(columns.encode(rows, row)).array()).getLong();
  }

  private static RowKey.Encoder encoder(List<NestedField> fields, boolean unique, Schema schema) {
    return new RowKey(fields.stream().map(NestedField::fieldId).distinct().toList(), unique, null)
        .encoder(schema.columns());
  }

  private static List<NestedField> fields(Schema schema, List<String> names) {
    return names.stream()
        .flatMap(
            name ->
                Stream.ofNullable(FieldLookup.find(schema.asStruct(), MirrorRules.nameOf(name))))
        .toList();
  }

  /**
   * The entries of one key. In a table with no key they are equal rows, which only need counting.
   */
  private final class Group {
    private final Consumer<Difference> out;
    private final long[] counts = new long[MIRROR + 1];
    private byte[] key = new byte[0];
    private Map<String, @Nullable Object> shown = Map.of();
    private long valuesHash;
    private long linksHash;
    private Difference.@Nullable Kind unequal;
    private long equalRows;

    Group(Consumer<Difference> out) {
      this.out = out;
    }

    void add(BytesColumn sortKeys, StructColumn entries, int row) {
      if (!Arrays.equals(
          key, 0, key.length, sortKeys.data(), sortKeys.start(row), sortKeys.end(row) - 1)) {
        end();
        key = Arrays.copyOfRange(sortKeys.data(), sortKeys.start(row), sortKeys.end(row) - 1);
        shown = new LinkedHashMap<>();
        for (int i = 0; i < keyColumns.size(); i++) {
          shown.put(
              keyColumns.get(i).name(),
              Values.plain(entries.field(3 + i), row, keyColumns.get(i).type()));
        }
        valuesHash = ((LongColumn) entries.field(1)).get(row);
        linksHash = ((LongColumn) entries.field(2)).get(row);
      } else if (valuesHash != ((LongColumn) entries.field(1)).get(row)) {
        unequal = Difference.Kind.VALUES;
      } else if (linksHash != ((LongColumn) entries.field(2)).get(row) && unequal == null) {
        unequal = Difference.Kind.LINKS;
      }
      counts[(int) ((LongColumn) entries.field(0)).get(row)]++;
    }

    void end() {
      if (counts[CHANGED] == 0) {
        long surplus = counts[MIRROR] - counts[SOURCE];
        for (long i = 0; i < Math.abs(surplus); i++) {
          out.accept(
              new Difference(surplus > 0 ? Difference.Kind.EXTRA : Difference.Kind.MISSING, shown));
        }
        if (surplus == 0 && unequal != null) {
          out.accept(new Difference(unequal, shown));
        } else {
          equalRows += Math.min(counts[MIRROR], counts[SOURCE]);
        }
      }
      Arrays.fill(counts, 0);
      unequal = null;
    }
  }
}
