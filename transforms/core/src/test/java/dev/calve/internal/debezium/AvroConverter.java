package dev.calve.internal.debezium;
import dev.calve.internal.fixtures.Json;
import java.io.IOException;
import java.util.Map;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.List;
import java.nio.ByteBuffer;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;
import java.util.Base64;

/** Makes Avro of a JSON message with a schema, by the conventions of Connect's Avro converters. */
public final class AvroConverter {
  private final JsonNode message;
  private final Schema schema;
  private int records;

  public AvroConverter(String json) throws IOException {
    message = new ObjectMapper().readTree(Json.bytes(json));
    schema = required(message.get("schema"));
  }

  public String schema() {
    return schema.toString();
  }

  public byte[] datum() throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    BinaryEncoder encoder = EncoderFactory.get().directBinaryEncoder(out, null);
    new GenericDatumWriter<>(schema).write(value(schema, message.get("payload")), encoder);
    return out.toByteArray();
  }

  private Schema optional(JsonNode type) {
    return Schema.createUnion(Schema.create(Schema.Type.NULL), required(type));
  }

  private Schema required(JsonNode type) {
    String kind = type.get("type").asText();
    Schema avro =
        switch (kind) {
          case "int8", "int16", "int32" -> Schema.create(Schema.Type.INT);
          case "int64" -> Schema.create(Schema.Type.LONG);
          case "array" -> Schema.createArray(optional(type.get("items")));
          case "map" -> map(type);
          case "struct" -> {
            List<Schema.Field> fields = new ArrayList<>();
            type.get("fields").forEach(field -> fields.add(new Schema.Field(field.get("field").asText(), optional(field))));
            yield Schema.createRecord("Struct" + records++, null, null, false, fields);
          }
          default -> Schema.create(Schema.Type.valueOf(kind.toUpperCase(Locale.ROOT)));
        };
    if (type.has("name")) {
      avro.addProp("connect.name", type.get("name").asText());
      switch (type.get("name").asText().replace("org.apache.kafka.connect.data.", "")) {
        case "Date" -> avro.addProp("logicalType", "date");
        case "Time" -> avro.addProp("logicalType", "time-millis");
        case "Timestamp" -> avro.addProp("logicalType", "timestamp-millis");
        case "Decimal" -> {
          JsonNode parameters = type.get("parameters");
          avro.addProp("logicalType", "decimal");
          avro.addProp("scale", parameters.get("scale").asInt());
          avro.addProp("precision", parameters.path("connect.decimal.precision").asInt(64));
          avro.addProp("connect.parameters", new ObjectMapper().convertValue(parameters, Map.class));
        }
        default -> {}
      }
    }
    return avro;
  }

  private Schema map(JsonNode type) {
    if (type.get("keys").get("type").asText().equals("string")) {
      return Schema.createMap(optional(type.get("values")));
    }
    List<Schema.Field> entry =
        List.of(new Schema.Field("key", required(type.get("keys"))), new Schema.Field("value", optional(type.get("values"))));
    return Schema.createArray(Schema.createRecord("MapEntry", null, "n" + records++, false, entry));
  }

  private static Object value(Schema type, JsonNode json) {
    if (json == null || json.isNull()) {
      return null;
    }
    return switch (type.getType()) {
      case UNION -> value(type.getTypes().get(1), json);
      case BOOLEAN -> json.asBoolean();
      case INT -> json.asInt();
      case LONG -> json.asLong();
      case FLOAT -> (float) json.asDouble();
      case DOUBLE -> json.asDouble();
      case BYTES -> ByteBuffer.wrap(Base64.getDecoder().decode(json.asText()));
      case ARRAY -> {
        List<Object> items = new ArrayList<>();
        json.forEach(item -> items.add(value(type.getElementType(), item)));
        yield items;
      }
      case MAP -> {
        Map<String, Object> entries = new LinkedHashMap<>();
        json.properties().forEach(entry -> entries.put(entry.getKey(), value(type.getValueType(), entry.getValue())));
        yield entries;
      }
      case RECORD -> {
        GenericData.Record record = new GenericData.Record(type);
        for (Schema.Field field : type.getFields()) {
          record.put(field.pos(), value(field.schema(), json.isArray() ? json.get(field.pos()) : json.get(field.name())));
        }
        yield record;
      }
      default -> json.asText();
    };
  }
}
