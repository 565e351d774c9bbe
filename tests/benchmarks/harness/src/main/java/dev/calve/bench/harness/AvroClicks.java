package dev.calve.bench.harness;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.calve.sandbox.Checkout;
import dev.calve.sandbox.Clicks;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.message.RawMessageEncoder;

/** The clicks of the flat JSON input, as bare Avro datums. */
final class AvroClicks {
  static final Path SCHEMA_FILE = Checkout.root().resolve("tests/benchmarks/click.avsc");

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Schema SCHEMA = schema();
  private static final RawMessageEncoder<GenericData.Record> ENCODER =
      new RawMessageEncoder<>(GenericData.get(), SCHEMA);

  private AvroClicks() {}

  static byte[] event(long id, Instant time) {
    try {
      JsonNode click = JSON.readTree(Clicks.event(id, time));
      GenericData.Record record = new GenericData.Record(SCHEMA);
      for (Schema.Field field : SCHEMA.getFields()) {
        JsonNode value = click.get(field.name());
        record.put(
            field.pos(),
            switch (field.schema().getType()) {
              case LONG -> field.name().equals("ts") ? time.toEpochMilli() : value.longValue();
              case DOUBLE -> value.doubleValue();
              default -> value.textValue();
            });
      }
      ByteArrayOutputStream datum = new ByteArrayOutputStream();
      ENCODER.encode(record, datum);
      return datum.toByteArray();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Schema schema() {
    try {
      return new Schema.Parser().parse(SCHEMA_FILE.toFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
