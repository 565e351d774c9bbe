package dev.calve.internal.schema.query;

import java.util.List;
import java.util.Map;

/**
 * The user's functions for a query.
 *
 * @param classes each function's class, by its name
 */
public record FunctionCode(Map<String, String> classes, List<Jar> jars) {
  public static final FunctionCode NONE = new FunctionCode(Map.of(), List.of());

  /** A jar as it was at launch. */
  public record Jar(String location, byte[] bytes) {}
}
