package dev.calve.internal.config;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.node.ObjectNode;

/** Reads and writes the JSON that outlives a job. Each document carries its format's version. */
public final class StoredJson {
  /**
   * The version of all that a runner keeps of a job. Version 1 knew no copies of mirrors, lists of
   * tables or lookups.
   */
  public static final int STATE_VERSION = 2;

  private static final ObjectMapper MAPPER =
      new ObjectMapper()
          .setDefaultPropertyInclusion(JsonInclude.Include.NON_NULL)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS);

  private StoredJson() {}

  public static String write(int version, Object value) {
    ObjectNode document = MAPPER.createObjectNode().put("version", version);
    return document.setAll(MAPPER.<ObjectNode>valueToTree(value)).toString();
  }

  public static <T> T read(String what, int version, Class<T> type, String json) {
    try {
      JsonNode document = MAPPER.readTree(json);
      requireKnown(what, document.required("version").asInt(), version);
      return MAPPER.treeToValue(document, type);
    } catch (JsonProcessingException | IllegalArgumentException e) {
      throw new RefusedException(
          "Cannot read " + what + ": it is damaged. Put back the value that Calve wrote.", e);
    }
  }

  public static String writeState(Object value) {
    return write(STATE_VERSION, value);
  }

  public static <T> T readState(Class<T> type, String json) {
    return read("the job's state", STATE_VERSION, type, json);
  }

  public static void requireKnown(String what, int found, int newest) {
    if (found > newest) {
      throw new RefusedException(
          "Cannot read %s: its format version is %d, and this Calve knows up to %d. Upgrade Calve."
              .formatted(what, found, newest));
    }
  }
}
