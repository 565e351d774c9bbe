package dev.calve.internal.format;

import static java.util.stream.Collectors.joining;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.ColumnPath;
import dev.calve.internal.config.Limits;
import java.io.Serializable;
import java.util.List;

/** The names that lead from the top of a JSON object to the array that holds the records. */
public record RecordPath(List<String> steps) implements Serializable {
  /** An object is a record itself, and an array's elements are records. */
  public static final RecordPath TOP = new RecordPath(List.of());

  private static final String TOP_TEXT = ".";

  public static RecordPath parse(String text) {
    if (text.equals(TOP_TEXT)) {
      return TOP;
    }
    List<String> steps = List.copyOf(ColumnPath.steps(text));
    boolean isJsonPath = text.matches("\\$(\\..*)?") || ColumnPath.mask(text).contains("[");
    if (isJsonPath
        || steps.size() > Limits.NESTING
        || steps.stream().anyMatch(step -> step.isEmpty() || step.length() > Limits.NAME_LENGTH)) {
      throw new BadOptionException(
          "Cannot use --recordPath="
              + text
              + ": it must be the names that lead to an array, with dots between them, such as"
              + " result.items. Put a name that has a dot or a bracket in backticks.");
    }
    return new RecordPath(steps);
  }

  public boolean isTop() {
    return steps.isEmpty();
  }

  /** Files' positions keep it, to tell when the path has changed. */
  public int storedHash() {
    return steps.hashCode();
  }

  /** The text that {@link #parse} reads. */
  @Override
  public String toString() {
    return isTop() ? TOP_TEXT : steps.stream().map(RecordPath::quote).collect(joining("."));
  }

  private static String quote(String step) {
    boolean looksLikeJsonPath = step.equals("$") || step.contains("[");
    return looksLikeJsonPath ? "`" + step.replace("`", "``") + "`" : ColumnPath.quote(step);
  }
}
