package dev.calve.internal.format.debezium;

import dev.calve.internal.column.BytesColumn;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.format.Change;
import dev.calve.internal.format.Change.Operation;
import dev.calve.internal.format.ChangeCodec;
import dev.calve.internal.format.avro.AvroCodecs;
import dev.calve.internal.format.avro.WriterSchema;
import dev.calve.internal.format.binary.UnusableSchemaException;
import dev.calve.internal.format.registry.SchemaRegistry;
import dev.calve.internal.format.registry.Subjects;
import dev.calve.internal.ledger.rejects.Reason;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.schema.convert.StructSlot;
import dev.calve.option.DateOrder;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Takes apart the events of Debezium's connectors for relational databases. */
public final class DebeziumCodec implements ChangeCodec {
  private final KeyOrValueReader keyReader;
  private final KeyOrValueReader valueReader;
  private @Nullable Change current;
  private @Nullable String topic;

  /** A key that cannot be read is a fault only where it is needed. */
  private record UnreadableKey(BadRecord why) implements Change.Image {
    @Override
    public List<String> names() {
      throw rejection();
    }

    @Override
    public void fill(StructSlot row) {
      throw rejection();
    }

    private BadRecord rejection() {
      return new BadRecord(
          why.reason(),
          "Cannot use the message's key, which must be a struct in JSON or in a registry's Avro."
              + " With --primaryKey, only tombstones need it. "
              + why.message());
    }
  }

  private DebeziumCodec(KeyOrValueReader keyReader, KeyOrValueReader valueReader) {
    this.keyReader = keyReader;
    this.valueReader = valueReader;
  }

  /** For JSON, and with a registry for Avro too. Each key and value tells its own encoding. */
  public static ChangeCodec of(@Nullable SchemaRegistry registry, DateOrder dateOrder) {
    return new DebeziumCodec(
        new PrefixedMessages(new JsonMessages(dateOrder), registry),
        new PrefixedMessages(new JsonMessages(dateOrder), registry));
  }

  /** For envelopes that are Avro datums of one schema. Their keys can only be JSON. */
  public static ChangeCodec forSchema(byte[] schemaJson, DateOrder dateOrder) {
    WriterSchema schema = AvroCodecs.parseGiven(schemaJson);
    try {
      KeyOrValueReader values = new AvroMessages(schema.schema(), AvroCodecs.forSchema(schema));
      if (schema.schema().getType() != Schema.Type.RECORD
          || schema.schema().getField("op") == null) {
        throw new UnusableSchemaException("it has no field 'op'");
      }
      return new DebeziumCodec(new JsonMessages(dateOrder), values);
    } catch (UnusableSchemaException e) {
      throw new BadOptionException(
          "Cannot use --sourceSchema: "
              + e.getMessage()
              + ". Give the Avro schema of Debezium's envelope.",
          e);
    }
  }

  @Override
  public ChangeCodec from(@Nullable String newTopic) {
    if (!Objects.equals(topic, newTopic)) {
      topic = newTopic;
      keyReader.useSubject(Subjects.ofKeys(topic));
      valueReader.useSubject(Subjects.ofValues(topic));
    }
    return this;
  }

  @Override
  public @Nullable Change read(BytesColumn keys, BytesColumn values, int index) {
    current = null;
    if (keys.isNull(index) && isBlank(values, index)) {
      return null;
    }
    Struct envelope = read(valueReader, values, index);
    if (envelope == null) {
      Change.Image key = key(keys, index);
      current = key == null ? null : Change.tombstone(key);
    } else {
      Operation operation = operation(envelope);
      current = operation == null ? null : change(operation, envelope, key(keys, index));
    }
    return current;
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // Only the change read last has valid buffers.
  public boolean holds(Change change) {
    return change == current;
  }

  private static Change change(Operation operation, Struct envelope, Change.@Nullable Image key) {
    Change.Source source = new EnvelopeSource(envelope);
    if (operation == Operation.TRUNCATE) {
      return new Change(operation, null, envelope.columnsOf("after"), Set.of(), key, source);
    }
    Struct before = envelope.struct("before");
    if (operation == Operation.DELETE) {
      return new Change(operation, before, null, Set.of(), key, source);
    }
    Struct after = envelope.struct("after");
    if (after == null) {
      throw new BadRecord(
          Reason.MALFORMED,
          "Cannot read a Debezium insert or update that has no 'after' row. Correct what wrote or"
              + " changed it.");
    }
    return new Change(operation, before, after, after.unchanged(), key, source);
  }

  /** Null for an event that changes no row. */
  private static @Nullable Operation operation(Struct envelope) {
    String code = envelope.text("op");
    if (code == null && isControlEvent(envelope)) {
      return null;
    }
    if (code == null) {
      throw new BadRecord(
          Reason.MALFORMED,
          "Cannot read a record as a Debezium change: it has no 'op'. For plain rows, as"
              + " ExtractNewRecordState makes them, use --format=json or --format=avro.");
    }
    return switch (code) {
      case "r" -> Operation.SNAPSHOT;
      case "c" -> Operation.INSERT;
      case "u" -> Operation.UPDATE;
      case "d" -> Operation.DELETE;
      case "t" -> Operation.TRUNCATE;
      case "m" -> null;
      default ->
          throw new BadRecord(
              Reason.MALFORMED,
              "Cannot apply a Debezium change with an unknown operation: 'op' must be r, c, u, d, t"
                  + " or m.");
    };
  }

  /** A transaction's boundary, a change of schema, or a heartbeat. */
  private static boolean isControlEvent(Struct event) {
    return (event.has("status") && event.has("event_count") && event.has("data_collections"))
        || (event.has("source") && event.has("tableChanges"))
        || (event.has("source") && event.has("ddl") && event.has("databaseName"))
        || event.names().equals(List.of("ts_ms"));
  }

  private Change.@Nullable Image key(BytesColumn keys, int index) {
    try {
      return keys.length(index) == 0 ? null : read(keyReader, keys, index);
    } catch (BadRecord bad) {
      return new UnreadableKey(bad);
    }
  }

  private static @Nullable Struct read(KeyOrValueReader reader, BytesColumn messages, int index) {
    return messages.isNull(index)
        ? null
        : reader.read(messages.data(), messages.start(index), messages.end(index));
  }

  private static boolean isBlank(BytesColumn values, int index) {
    for (int i = values.start(index); i < values.end(index); i++) {
      if (" \t\r\n".indexOf(values.data()[i]) < 0) {
        return false;
      }
    }
    return true;
  }
}
