package dev.calve.internal.format.debezium;

import dev.calve.internal.format.Codec;
import dev.calve.internal.format.binary.UnusableSchemaException;
import dev.calve.internal.schema.convert.StructSlot;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Reads the Avro datums of one schema. */
final class AvroMessages implements KeyOrValueReader {
  private final Codec datums;
  private final Staging staging;
  private Codec.@Nullable Reader kept;

  /** Throws {@link UnusableSchemaException} if Kafka Connect could not have written the schema. */
  AvroMessages(Schema schema, Codec datums) {
    this.datums = datums;
    this.staging = UnusableSchemaException.parsing(() -> new Staging(AvroTypes.of(schema)));
  }

  @Override
  public Struct read(byte[] data, int start, int end) {
    return staging.read(end - start, slots -> reader(slots).read(data, start, end));
  }

  private Codec.Reader reader(StructSlot slots) {
    if (!staging.keeps(slots)) {
      return datums.reader(slots);
    }
    if (kept == null) {
      kept = datums.reader(slots);
    }
    return kept;
  }
}
