package dev.calve.internal.source.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.calve.internal.column.BytesColumn;
import dev.calve.internal.column.Column;
import dev.calve.internal.column.ListColumn;
import dev.calve.internal.column.LongColumn;
import dev.calve.internal.column.StructColumn;
import dev.calve.internal.schema.convert.TimeText;
import dev.calve.internal.source.RawRecords;
import dev.calve.internal.source.SourceMetadata;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.ListType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.apache.iceberg.types.Types.TimestampType;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** What Kafka knows of a record, as columns. */
public final class KafkaMetadata {
  private static final int TOPIC = 1;
  private static final int PARTITION = 2;
  private static final int OFFSET = 3;
  private static final int TIMESTAMP = 4;
  private static final int KEY = 5;

  // Headers are a list, not a map, because Kafka lets a name repeat.
  private static final Schema ALL =
      new Schema(
          NestedField.optional(TOPIC, "_kafka_topic", Types.StringType.get()),
          NestedField.optional(PARTITION, "_kafka_partition", Types.IntegerType.get()),
          NestedField.optional(OFFSET, "_kafka_offset", Types.LongType.get()),
          NestedField.optional(TIMESTAMP, "_kafka_timestamp", TimestampType.withZone()),
          NestedField.optional(KEY, "_kafka_key", Types.BinaryType.get()),
          NestedField.optional(
              6,
              "_kafka_headers",
              ListType.ofOptional(
                  7,
                  StructType.of(
                      NestedField.optional(8, "key", Types.StringType.get()),
                      NestedField.optional(9, "value", Types.BinaryType.get())))));

  private KafkaMetadata() {}

  public static List<String> check(List<String> names) {
    schema(names);
    return List.copyOf(names);
  }

  public static Schema schema(List<String> names) {
    return SourceMetadata.select(ALL, "_kafka_", names);
  }

  /** Adds one record's values to the metadata columns that were chosen. */
  public static void add(
      RawRecords to,
      String topic,
      int partition,
      long offset,
      long timestamp,
      byte @Nullable [] key,
      @Nullable Iterable<Header> headers) {
    List<NestedField> fields = to.metadataSchema().columns();
    for (int i = 0; i < fields.size(); i++) {
      Column column = to.metadata().field(i);
      switch (fields.get(i).fieldId()) {
        case TOPIC -> ((BytesColumn) column).add(topic.getBytes(UTF_8));
        case PARTITION -> ((LongColumn) column).add(partition);
        case OFFSET -> ((LongColumn) column).add(offset);
        case KEY -> ((BytesColumn) column).add(key);
        case TIMESTAMP -> {
          // Producers set it, and may leave it out or give it in the wrong unit.
          if (timestamp < 0 || timestamp >= TimeText.LIMIT_MICROS / 1000) {
            column.addNull();
          } else {
            ((LongColumn) column).add(timestamp * 1000);
          }
        }
        default -> addHeaders((ListColumn) column, headers == null ? List.of() : headers);
      }
    }
  }

  private static void addHeaders(ListColumn list, Iterable<Header> headers) {
    StructColumn entries = (StructColumn) list.elements();
    for (Header header : headers) {
      ((BytesColumn) entries.field(0)).add(header.key().getBytes(UTF_8));
      ((BytesColumn) entries.field(1)).add(header.value());
      entries.endRow();
    }
    list.endList();
  }
}
