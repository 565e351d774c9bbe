package dev.calve.internal.format.json;

import dev.calve.internal.format.RecordPath;
import dev.calve.internal.schema.convert.BadRecord;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Recognises an object that is plainly only a wrapper around an array of records, and not a record
 * that has a list. The array must be nearly all of it, or have a name that APIs give their results.
 */
public final class Wrapper {
  private static final double MOST_OF_IT = 0.9;
  private static final Set<String> USUAL_NAMES =
      Set.of("data", "records", "Records", "results", "rows", "events", "features", "hits");

  /** Other names are not offered, as the user would paste them into a shell. */
  private static final Pattern SAFE_NAME = Pattern.compile("[\\p{L}\\p{N}_@:-]{1,100}");

  private record Found(RecordPath path, int bytes) {}

  private final JsonScanner json = new JsonScanner();
  private final List<Found> arrays = new ArrayList<>();

  private Wrapper() {}

  /** The path of the records in a whole object, or null if it is not plainly a wrapper. */
  public static @Nullable RecordPath pathIn(byte[] data, int start, int end) {
    Wrapper wrapper = new Wrapper();
    Found found = wrapper.read(data, start, end) ? wrapper.largest() : null;
    if (found == null) {
      return null;
    }
    List<String> steps = found.path().steps();
    boolean isUsual = USUAL_NAMES.contains(steps.get(steps.size() - 1));
    return isUsual || found.bytes() >= MOST_OF_IT * (end - start) ? found.path() : null;
  }

  /** The same for an object that goes on after these bytes, where any array of objects counts. */
  public static @Nullable RecordPath pathInStart(byte[] head) {
    Wrapper wrapper = new Wrapper();
    Found found = wrapper.read(head, 0, head.length) ? null : wrapper.largest();
    return found == null ? null : found.path();
  }

  /** Says whether the bytes start with a whole object. */
  private boolean read(byte[] data, int start, int end) {
    json.reset(data, start, end);
    try {
      if (json.peek() != '{') {
        return false;
      }
      members(List.of());
      return true;
    } catch (BadRecord cutOrBroken) {
      return false;
    }
  }

  private void members(List<String> parents) {
    int depth = parents.size();
    for (boolean more = json.enter('}', depth); more; more = json.more('}')) {
      String name = json.name();
      List<String> steps = new ArrayList<>(parents);
      steps.add(name);
      int first = SAFE_NAME.matcher(name).matches() ? json.peek() : JsonScanner.END;
      if (first == '{') {
        members(steps);
      } else if (first == '[') {
        elements(steps);
      } else {
        json.skip(depth + 1);
      }
    }
  }

  private void elements(List<String> steps) {
    int from = json.position();
    boolean more = json.enter(']', steps.size());
    boolean hasObjects = more && json.peek() == '{';
    try {
      for (; more; more = json.more(']')) {
        json.skip(steps.size() + 1);
      }
    } finally {
      if (hasObjects) {
        arrays.add(new Found(new RecordPath(steps), json.position() - from));
      }
    }
  }

  private @Nullable Found largest() {
    return arrays.stream().max(Comparator.comparingInt(Found::bytes)).orElse(null);
  }
}
