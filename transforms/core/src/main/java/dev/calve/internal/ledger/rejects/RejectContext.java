package dev.calve.internal.ledger.rejects;

import dev.calve.internal.config.StoredJson;
import dev.calve.option.Format;
import org.jspecify.annotations.Nullable;

/**
 * All that is needed, beside the flags, to decode a reject's payload again. A Parquet row has no
 * bytes of its own, so its payload is its typed columns as JSON.
 *
 * @param header what the record's file said of it, or {@link #ELEMENT}; null for a whole message
 * @param columns the Iceberg schema of its typed columns; null if it has none
 * @param recordPath where its job looked for records in it; null if it took the payload as it is
 * @param mapper the name of the function that its job gives records to; null if there is none
 */
public record RejectContext(
    Format format,
    @Nullable String header,
    @Nullable String columns,
    @Nullable String recordPath,
    @Nullable String mapper) {
  /** The header of a record that was cut from the array in a message or line. */
  public static final String ELEMENT = "element";

  private static final int VERSION = 2;

  public static RejectContext parse(String json) {
    return StoredJson.read("a reject's context", VERSION, RejectContext.class, json);
  }

  /** The context of an element that is cut from this payload. */
  public RejectContext ofElement() {
    return new RejectContext(format, ELEMENT, columns, null, mapper);
  }

  RejectContext forMapper(String name) {
    return new RejectContext(format, header, columns, recordPath, name);
  }

  public String toJson() {
    return StoredJson.write(VERSION, this);
  }
}
