package dev.calve.internal.ledger.mirror;

import dev.calve.internal.config.RefusedException;
import dev.calve.internal.config.Retry;
import dev.calve.internal.config.StoredJson;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.Records;
import dev.calve.internal.table.TableHandle;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Keeps what is too large for a position in a companion of the anchor table. A row is named by its
 * digest and is written before anything names it. So it needs no commit in common with the ledger,
 * and a row from a job that died or raced does no harm. Not thread-safe.
 */
public final class SourceDocuments {
  private static final int ID_DIGITS = 32;
  private static final Schema SCHEMA =
      new Schema(
          NestedField.required(1, "id", Types.StringType.get()),
          NestedField.required(2, "document", Types.StringType.get()));

  private final TableHandle handle;
  private final Duration patience;

  public SourceDocuments(Supplier<Catalog> catalog, String table, Duration patience) {
    this.handle = new TableHandle(catalog, table);
    this.patience = patience;
  }

  <T> T read(String id, int version, Class<T> type) {
    String json =
        get(id)
            .orElseThrow(
                () ->
                    new RefusedException(
                        ("Cannot tell which tables are mirrored: %s lacks the row %s. Restore that"
                             + " table. To copy all tables again, start with a new --pipelineId.")
                            .formatted(handle.name(), id)));
    return StoredJson.read("the row " + id + " of " + handle.name(), version, type, json);
  }

  public boolean has(String json) {
    return get(digest(json)).isPresent();
  }

  /** Returns its id. */
  public String put(String json) {
    String id = digest(json);
    return Retry.run(
        "write to " + handle.name(),
        patience,
        () -> {
          PinnedTable pinned = handle.loadOrCreate(SCHEMA, UnaryOperator.identity());
          if (find(pinned, id).isEmpty()) {
            append(pinned, id, json);
          }
          return id;
        });
  }

  private Optional<String> get(String id) {
    return Retry.run(
        "read " + handle.name(), patience, () -> handle.find().flatMap(table -> find(table, id)));
  }

  private static void append(PinnedTable pinned, String id, String json) {
    Table table = pinned.table();
    Record row = GenericRecord.create(table.schema()).copy("id", id, "document", json);
    try {
      DataFile file = Records.write(table, table.spec(), null, List.of(row));
      pinned.commit(table.newAppend().appendFile(file), snapshot -> Map.of());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Optional<String> find(PinnedTable table, String id) {
    try (CloseableIterable<Record> rows =
        Records.scan(table.table(), table.table().schema(), Expressions.equal("id", id))) {
      Iterator<Record> found = rows.iterator();
      return found.hasNext()
          ? Optional.of((String) found.next().getField("document"))
          : Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String digest(String json) {
    return DigestUtils.sha256Hex(json).substring(0, ID_DIGITS);
  }
}
