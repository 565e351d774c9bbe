package dev.calve.internal.decode;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.schema.query.SourceColumns;
import java.io.Serializable;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.values.Row;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A user's function from a record to rows.
 *
 * @param name for messages
 * @param input what records are decoded to; null if it takes them as {@link ChunkInput.Raw}
 */
public record Mapping(String name, @Nullable Schema input, Schema output, Code code)
    implements Serializable {
  /** The user's object. */
  public interface Code extends Serializable {
    Class<?> origin();

    Iterable<Row> map(Object input) throws Exception;

    void setUp() throws Exception;

    void tearDown() throws Exception;
  }

  /** The columns that it makes. */
  public StructType columns() {
    return BeamRows.type(output);
  }

  /** Refuses a source table that it cannot read. */
  public void checkSource(StructType table) {
    if (input == null) {
      throw new BadOptionException(
          "Cannot give %s the rows of a table, which have no bytes. Use withRowMapper."
              .formatted(name));
    }
    Optional<String> missing = SourceColumns.firstMissing(columnsOf(input), table);
    if (missing.isPresent()) {
      throw new BadOptionException(
          "Cannot run %s: the source table has no column %s. Name the columns in its input schema as they are now."
              .formatted(name, BadRecord.quote(missing.get())));
    }
  }

  /** For an input that takes rows out again. */
  public BadOptionException refusalOfChanges() {
    return new BadOptionException(
        ("Cannot run %s on updates or deletes, which could not find the rows that it made. Use"
                + " withSql and withFunctions, with a key that the query selects unchanged.")
            .formatted(name));
  }

  static org.apache.iceberg.Schema columnsOf(Schema rows) {
    return new org.apache.iceberg.Schema(
        TypeUtil.assignFreshIds(BeamRows.type(rows), new AtomicInteger()::incrementAndGet)
            .asStructType()
            .fields());
  }
}
