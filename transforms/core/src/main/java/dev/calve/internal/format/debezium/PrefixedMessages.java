package dev.calve.internal.format.debezium;

import dev.calve.internal.format.avro.WriterSchema;
import dev.calve.internal.format.binary.UnusableSchemaException;
import dev.calve.internal.format.registry.RegisteredSchema;
import dev.calve.internal.format.registry.SchemaCache;
import dev.calve.internal.format.registry.SchemaRegistry;
import dev.calve.internal.format.registry.WireFormat;
import dev.calve.internal.ledger.rejects.Reason;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.option.Format;
import org.jspecify.annotations.Nullable;

/** Reads JSON, and what has a schema registry's prefix. JSON never starts with a zero. */
final class PrefixedMessages implements KeyOrValueReader {
  private final KeyOrValueReader json;
  private final @Nullable SchemaCache<KeyOrValueReader> registered;
  private @Nullable String subject;

  PrefixedMessages(KeyOrValueReader json, @Nullable SchemaRegistry registry) {
    this.json = json;
    this.registered =
        registry == null
            ? null
            : new SchemaCache<>(registry, Format.DEBEZIUM, found -> reader(found, json));
  }

  @Override
  public void useSubject(@Nullable String newSubject) {
    subject = newSubject;
  }

  @Override
  public @Nullable Struct read(byte[] data, int start, int end) {
    if (!WireFormat.hasPrefix(data, start, end)) {
      return json.read(data, start, end);
    }
    if (registered != null) {
      return registered
          .get(WireFormat.schemaId(data, start, end), subject)
          .read(data, start + WireFormat.PREFIX, end);
    }
    try {
      return json.read(data, start + WireFormat.PREFIX, end);
    } catch (BadRecord bad) {
      throw bad.reason() != Reason.MALFORMED
          ? bad
          : new BadRecord(
              Reason.MALFORMED,
              bad.message()
                  + " It has a schema registry's prefix: if it is Avro, give --schemaRegistryUrl.");
    }
  }

  private static KeyOrValueReader reader(RegisteredSchema found, KeyOrValueReader json) {
    return switch (found.type()) {
      case "JSON" -> json;
      case "AVRO" -> {
        WriterSchema schema = WriterSchema.parse(found.text(), found.references().values());
        yield new AvroMessages(schema.schema(), schema::reader);
      }
      default ->
          throw new UnusableSchemaException(
              "its type is "
                  + BadRecord.quote(found.type())
                  + ", and Debezium's changes are read only from Avro and JSON");
    };
  }
}
