package dev.calve.internal.format.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.calve.internal.format.json.JsonCodec;
import dev.calve.internal.format.json.JsonDecoder;
import dev.calve.internal.format.json.JsonScanner;
import dev.calve.internal.schema.convert.StructSlot;
import dev.calve.option.DateOrder;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/** Reads JSON as Kafka Connect writes it: bare, or as a payload beside its schema. */
final class JsonMessages implements KeyOrValueReader {
  private static final byte[] SCHEMA = "\"schema\"".getBytes(UTF_8);
  private static final byte[] PAYLOAD = "\"payload\"".getBytes(UTF_8);

  /** Enough for a table's rows and its key images. More would keep old batches alive. */
  private static final int MOST_DECODERS = 4;

  final JsonCodec inference;

  private final JsonScanner json = new JsonScanner();
  private final JsonSchemas schemas = new JsonSchemas();
  private final JsonPayload payloads = new JsonPayload(json);
  private final IdentityHashMap<StructSlot, JsonDecoder> decoders = new IdentityHashMap<>();

  JsonMessages(DateOrder dateOrder) {
    inference = new JsonCodec(dateOrder);
  }

  @Override
  public @Nullable Struct read(byte[] data, int start, int end) {
    json.reset(data, start, end);
    if (json.peek() == '{' && json.enter('}', 0)) {
      if (takeName(SCHEMA) && (json.peek() == '{' || json.peek() == 'n')) {
        Staging staging = schema(data, end);
        if (json.more('}') && takeName(PAYLOAD)) {
          Struct payload = payload(staging, data, end);
          json.expect('}');
          json.expectEnd();
          return payload;
        }
      } else if (takeName(PAYLOAD)) {
        // Tools that sort an object's members put the payload first.
        int from = json.position();
        json.skip(1);
        int to = json.position();
        if (json.more('}') && takeName(SCHEMA) && (json.peek() == '{' || json.peek() == 'n')) {
          Staging staging = schema(data, end);
          json.expect('}');
          json.expectEnd();
          json.reset(data, from, to);
          return payload(staging, data, to);
        }
      }
    }
    json.reset(data, start, end);
    Struct bare = payload(null, data, end);
    json.expectEnd();
    return bare;
  }

  JsonDecoder decoder(StructSlot row) {
    if (decoders.size() >= MOST_DECODERS && !decoders.containsKey(row)) {
      decoders.clear();
    }
    return decoders.computeIfAbsent(row, JsonDecoder::new);
  }

  private boolean takeName(byte[] quoted) {
    json.peek();
    boolean found = json.take(quoted);
    if (found) {
      json.expect(':');
    }
    return found;
  }

  private @Nullable Staging schema(byte[] data, int end) {
    if (json.peek() == 'n') {
      json.word("null");
      return null;
    }
    return schemas.next(json, data, end);
  }

  private @Nullable Struct payload(@Nullable Staging staging, byte[] data, int end) {
    if (json.peek() == 'n') {
      json.word("null");
      return null;
    }
    if (json.peek() != '{') {
      throw json.malformed("expected an object");
    }
    return staging == null
        ? new JsonStruct(this, json, data, 0)
        : staging.read(end - json.position(), slots -> payloads.fields(staging.type, slots, 0));
  }
}
