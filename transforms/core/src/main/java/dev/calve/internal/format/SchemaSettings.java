package dev.calve.internal.format;

import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where the schemas of Avro and Protobuf messages come from.
 *
 * @param sourceSchema an Avro schema in JSON, or a Protobuf descriptor set
 * @param messageType the full name of a message in that descriptor set
 * @param registryUrl like the properties, with its placeholders still unexpanded
 */
public record SchemaSettings(
    byte @Nullable [] sourceSchema,
    @Nullable String messageType,
    @Nullable String registryUrl,
    Map<String, String> registryProperties)
    implements Serializable {
  public static final SchemaSettings NONE = new SchemaSettings(null, null, null, Map.of());

  @Override
  public String toString() {
    return "schema settings";
  }
}
