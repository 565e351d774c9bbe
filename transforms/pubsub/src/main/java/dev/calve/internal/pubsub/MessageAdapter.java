package dev.calve.internal.pubsub;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.calve.internal.column.BytesColumn;
import dev.calve.internal.column.Column;
import dev.calve.internal.column.ListColumn;
import dev.calve.internal.column.LongColumn;
import dev.calve.internal.column.StructColumn;
import dev.calve.internal.source.ChunkingFn;
import dev.calve.internal.source.RawRecords;
import dev.calve.internal.source.SourceMetadata;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.io.gcp.pubsub.PubsubMessage;
import org.apache.beam.sdk.values.TimestampedValue;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.MapType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StringType;
import org.apache.iceberg.types.Types.TimestampType;
import org.jspecify.annotations.Nullable;

/** Takes a message's data as a record, and what else Pub/Sub knows of it as columns. */
public record MessageAdapter(String stream, Schema metadata)
    implements ChunkingFn.Adapter<TimestampedValue<PubsubMessage>> {
  private static final String PREFIX = "_pubsub_";
  static final String ID_COLUMN = PREFIX + "message_id";
  private static final int MESSAGE_ID = 2;
  private static final int PUBLISH_TIME = 3;
  private static final int ORDERING_KEY = 4;

  private static final Schema ALL =
      new Schema(
          NestedField.optional(
              1,
              PREFIX + "attributes",
              MapType.ofOptional(5, 6, StringType.get(), StringType.get())),
          NestedField.optional(MESSAGE_ID, ID_COLUMN, StringType.get()),
          NestedField.optional(PUBLISH_TIME, PREFIX + "publish_time", TimestampType.withZone()),
          NestedField.optional(ORDERING_KEY, PREFIX + "ordering_key", StringType.get()));

  public static List<String> check(List<String> columns) {
    SourceMetadata.select(ALL, PREFIX, columns);
    return List.copyOf(columns);
  }

  public static MessageAdapter of(String topic, String subscription, List<String> columns) {
    return new MessageAdapter(
        "pubsub:" + Names.last(topic) + "/" + Names.last(subscription),
        SourceMetadata.select(ALL, PREFIX, columns));
  }

  @Override
  public boolean readsTopics() {
    return true;
  }

  @Override
  public String source(TimestampedValue<PubsubMessage> element) {
    return stream;
  }

  @Override
  public void add(TimestampedValue<PubsubMessage> element, RawRecords to) {
    PubsubMessage message = element.getValue();
    Map<String, String> attributes = requireNonNullElse(message.getAttributeMap(), Map.of());
    to.values().add(message.getPayload());
    List<NestedField> fields = metadata.columns();
    for (int i = 0; i < fields.size(); i++) {
      Column column = to.metadata().field(i);
      switch (fields.get(i).fieldId()) {
        case MESSAGE_ID ->
            addText(column, attributes.getOrDefault(PullClient.MESSAGE_ID, message.getMessageId()));
        case PUBLISH_TIME -> ((LongColumn) column).add(element.getTimestamp().getMillis() * 1000);
        case ORDERING_KEY -> addText(column, message.getOrderingKey());
        default -> addAttributes((ListColumn) column, attributes);
      }
    }
    // An ordering key names a group of messages and not a row, so it is no key.
    to.endRecord(-1, null);
  }

  /** Pub/Sub gives empty text for what a message lacks. */
  private static void addText(Column column, @Nullable String text) {
    ((BytesColumn) column).add(text == null || text.isEmpty() ? null : text.getBytes(UTF_8));
  }

  private static void addAttributes(ListColumn map, Map<String, String> attributes) {
    StructColumn entries = (StructColumn) map.elements();
    attributes.forEach(
        (name, value) -> {
          if (!name.equals(PullClient.MESSAGE_ID)) {
            ((BytesColumn) entries.field(0)).add(name.getBytes(UTF_8));
            ((BytesColumn) entries.field(1)).add(value.getBytes(UTF_8));
            entries.endRow();
          }
        });
    map.endList();
  }
}
