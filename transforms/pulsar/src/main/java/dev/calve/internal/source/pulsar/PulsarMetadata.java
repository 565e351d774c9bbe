package dev.calve.internal.source.pulsar;

import dev.calve.internal.schema.convert.TimeText;
import dev.calve.internal.source.RawRecords;
import dev.calve.internal.source.SourceMetadata;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.MapType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.TimestampType;
import org.apache.pulsar.client.api.Message;
import org.jspecify.annotations.Nullable;

/** What Pulsar knows of a message, as columns. */
public final class PulsarMetadata {
  private static final Schema ALL =
      new Schema(
          NestedField.optional(1, "_pulsar_topic", Types.StringType.get()),
          NestedField.optional(2, "_pulsar_message_id", Types.StringType.get()),
          NestedField.optional(3, "_pulsar_publish_time", TimestampType.withZone()),
          NestedField.optional(4, "_pulsar_event_time", TimestampType.withZone()),
          NestedField.optional(5, "_pulsar_key", Types.BinaryType.get()),
          NestedField.optional(
              6,
              "_pulsar_properties",
              MapType.ofOptional(7, 8, Types.StringType.get(), Types.StringType.get())));

  private PulsarMetadata() {}

  public static List<String> check(List<String> names) {
    schema(names);
    return List.copyOf(names);
  }

  static Schema schema(List<String> names) {
    return SourceMetadata.select(ALL, "_pulsar_", names);
  }

  static void add(RawRecords to, String topic, Message<byte[]> message, byte @Nullable [] key) {
    if (!to.metadataSchema().columns().isEmpty()) {
      SourceMetadata.add(
          to,
          topic,
          message.getMessageId().toString(),
          micros(message.getPublishTime()),
          micros(message.getEventTime()),
          key,
          message.getProperties());
    }
  }

  /** Producers set both times, and may leave one out or give it in the wrong unit. */
  private static @Nullable Long micros(long millis) {
    return millis <= 0 || millis >= TimeText.LIMIT_MICROS / 1000
        ? null
        : Long.valueOf(millis * 1000);
  }
}
