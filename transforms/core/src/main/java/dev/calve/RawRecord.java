package dev.calve;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A message, or a line of a file, as its source has it.
 *
 * @param key from Kafka, Kinesis or Pulsar, if the message has one
 * @param topic null if the source has no topics
 * @param metadata the source's {@code withMetadataColumns}, by column name such as {@code
 *     _kafka_offset}
 */
public record RawRecord(
    byte[] value,
    byte @Nullable [] key,
    @Nullable String topic,
    Map<String, @Nullable Object> metadata) {
  /** Shows no values, so that it is safe to log. */
  @Override
  public String toString() {
    return "a record of " + value.length + " bytes";
  }
}
