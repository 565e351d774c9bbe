package dev.calve.internal.decode;

import dev.calve.internal.config.Causes;
import dev.calve.internal.config.Limits;
import dev.calve.internal.config.UserCode;
import dev.calve.internal.ledger.rejects.Reason;
import dev.calve.internal.schema.convert.BadRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.util.SerializableUtils;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One thread's copy of a user's function, held to its schema and to the limits. */
final class MapperCalls implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(MapperCalls.class);

  /** One record's rows, in plain Java. */
  record Rows(List<@Nullable Object[]> values, long bytes) {}

  private final Mapping mapping;
  private final List<String> names;
  private Mapping.@Nullable Code code;

  /** The last schema that was found to be the declared one. */
  private Schema checked;

  MapperCalls(Mapping mapping) {
    this.mapping = mapping;
    this.names = mapping.output().getFieldNames();
    this.checked = mapping.output();
  }

  /** Throws {@link BadRecord} if the record is to be rejected. */
  Rows map(Object record) {
    Mapping.Code own = open();
    try {
      // Rows may be made as they are asked for, so the user's code runs to the end of this.
      return collect(own.map(record));
    } catch (BadRecord bad) {
      throw bad;
    } catch (Throwable thrown) {
      throw failure(Reason.EXPRESSION, UserCode.blameRecord(mapping.name(), own.origin(), thrown));
    }
  }

  @Override
  public void close() {
    Mapping.Code own = code;
    code = null;
    try {
      if (own != null) {
        own.tearDown();
      }
    } catch (Exception e) {
      LOG.warn("Cannot tear down {}: it threw {}.", mapping.name(), e.getClass().getName());
    }
  }

  private Mapping.Code open() {
    if (code == null) {
      // The tables of a list may have been given the same object.
      Mapping.Code copy = SerializableUtils.clone(mapping.code());
      try {
        copy.setUp();
      } catch (Exception e) {
        throw new IllegalStateException(
            "Cannot set up " + mapping.name() + ": " + Causes.describe(e), Causes.unlessSecret(e));
      }
      code = copy;
    }
    return code;
  }

  private Rows collect(@Nullable Iterable<Row> rows) {
    if (rows == null) {
      throw failure(Reason.EXPRESSION, mapping.name() + " returned null, and not an empty list");
    }
    List<@Nullable Object[]> values = new ArrayList<>();
    long bytes = 0;
    for (Row row : rows) {
      checkSchema(row);
      bytes += BeamRows.weigh(row);
      if (values.size() == Limits.JOINED_ROWS || bytes > Limits.JOINED_BYTES) {
        throw failure(
            Reason.TOO_LARGE,
            String.format(
                Locale.ROOT,
                "%s made more than %,d rows or %d MB of it",
                mapping.name(),
                Limits.JOINED_ROWS,
                Limits.JOINED_BYTES >> 20));
      }
      Map<String, @Nullable Object> plain = BeamRows.plain(row);
      values.add(names.stream().map(plain::get).toArray());
    }
    return new Rows(values, bytes);
  }

  @SuppressWarnings("ReferenceEquality") // It only saves comparing the same schemas again.
  private void checkSchema(@Nullable Row row) {
    if (row == null || (row.getSchema() != checked && !row.getSchema().equivalent(checked))) {
      throw failure(
          Reason.EXPRESSION, mapping.name() + " returned a row that is not of its declared schema");
    }
    checked = row.getSchema();
  }

  private static BadRecord failure(Reason reason, String what) {
    return new BadRecord(
        reason,
        "Cannot map the record: " + what + ". Mend that, and call WriteEvents.replayRejects.");
  }
}
