package dev.calve.internal.sql.expression;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The way to one value in a JSON document. */
public record JsonPath(List<Step> steps) implements Serializable {
  public static final JsonPath ROOT = new JsonPath(List.of());

  private static final Pattern START = Pattern.compile("\\s*+(?i:lax\\s++)?\\$");
  private static final Pattern STEP =
      Pattern.compile(
          "\\[(\\d{1,9})]|\\.([^\\s.\\[\\]*?()'\"\\\\]++)|\\.\"([^\"\\\\]*+)\""
              + "|\\[\"([^\"\\\\]*+)\"]|\\['([^'\\\\]*+)']");

  /** An object's member or, with no name, an array's element, counted from 0. */
  public record Step(@Nullable String name, int index) implements Serializable {}

  /** Gives nothing for a text that is no such path. */
  public static Optional<JsonPath> parse(String text) {
    Matcher start = START.matcher(text);
    if (!start.lookingAt()) {
      return Optional.empty();
    }
    List<Step> steps = new ArrayList<>();
    Matcher step = STEP.matcher(text);
    for (int at = start.end(); at < text.length(); at = step.end()) {
      if (!step.region(at, text.length()).lookingAt()) {
        return Optional.empty();
      }
      String found =
          IntStream.rangeClosed(1, step.groupCount())
              .mapToObj(step::group)
              .filter(Objects::nonNull)
              .findFirst()
              .orElseThrow();
      steps.add(
          step.group(1) == null ? new Step(found, 0) : new Step(null, Integer.parseInt(found)));
    }
    return Optional.of(new JsonPath(List.copyOf(steps)));
  }

  /** The same for all spellings of a path. */
  String text() {
    return steps.stream()
        .map(
            step ->
                step.name() == null
                    ? "[" + step.index() + "]"
                    : ".\"" + step.name().replace("\"", "\\\"") + '"')
        .collect(Collectors.joining("", "$", ""));
  }
}
