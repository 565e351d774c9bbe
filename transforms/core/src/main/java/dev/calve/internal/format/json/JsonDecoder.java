package dev.calve.internal.format.json;

import static java.util.Objects.requireNonNullElseGet;

import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.schema.convert.ListSlot;
import dev.calve.internal.schema.convert.MapSlot;
import dev.calve.internal.schema.convert.Slot;
import dev.calve.internal.schema.convert.StringSlot;
import dev.calve.internal.schema.convert.StructSlot;
import dev.calve.internal.schema.convert.VariantSlot;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads JSON objects into a table's slots. Not thread-safe. */
public final class JsonDecoder {
  private final JsonScanner json = new JsonScanner();
  private final StructSlot row;
  private final Names names;

  /**
   * Guesses each member of a struct from the one before it, since records mostly repeat their
   * order. A right guess is one comparison of bytes.
   */
  private static final class Names {
    /** How many ignored members are remembered. */
    static final int MAX_IGNORED = 256;

    /** A placeholder that precedes the first member. */
    final Member start = new Member(-1);

    /** A placeholder for each member that is not remembered. */
    final Member stranger = new Member(-1);

    final @Nullable Member[] byField;
    final Map<String, Member> ignored = new HashMap<>();
    final @Nullable Names[] nested;

    Names(StructSlot struct) {
      byField = new Member[struct.fieldCount()];
      nested = new Names[struct.fieldCount()];
    }

    /** Null for a name with no column that is not remembered. */
    @Nullable Member find(StructSlot struct, String name) {
      int field = struct.indexOf(name);
      if (field >= 0) {
        byField[field] = requireNonNullElseGet(byField[field], () -> new Member(field));
        return byField[field];
      }
      return struct.ignoresUnknown() && ignored.size() < MAX_IGNORED
          ? ignored.computeIfAbsent(name, any -> new Member(-1))
          : ignored.get(name);
    }
  }

  /** A name, and the one that came after it last time. */
  private static final class Member {
    /** The index of its column, or -1. */
    final int field;

    @Nullable Member next;

    /**
     * The bytes from the end of its value up to the next member's value: a comma, a name and a
     * colon.
     */
    Expected spelling = new Expected(new byte[0]);

    Member(int field) {
      this.field = field;
    }
  }

  public JsonDecoder(StructSlot row) {
    this.row = row;
    this.names = new Names(row);
  }

  /**
   * Fills the fields of one row, which the caller then ends.
   *
   * @return false if the record is blank
   * @throws BadRecord if it is not one JSON object whose values fit
   */
  public boolean decode(byte[] data, int start, int end) {
    json.reset(data, start, end);
    int first = json.peek();
    if (first == JsonScanner.END) {
      return false;
    }
    if (first != '{') {
      throw json.malformed("expected an object");
    }
    try {
      members(row, names, 0);
    } catch (BadRecord bad) {
      // A value that does not fit may be only the first sign that the record is broken.
      json.reset(data, start, end);
      json.skip(0);
      json.expectEnd();
      throw bad;
    }
    json.expectEnd();
    return true;
  }

  private void members(StructSlot struct, Names known, int depth) {
    Member previous = known.start;
    Set<String> unknown = null;
    if (!json.enter('}', depth)) {
      return;
    }
    while (true) {
      Member member = previous.next;
      if (member == null || !json.take(previous.spelling)) {
        int from = json.position();
        if (previous != known.start && !json.more('}')) {
          return;
        }
        String name = json.name();
        member = known.find(struct, name);
        if (member == null) {
          if (json.skip(depth + 1) && struct.unknown(name)) {
            unknown = unknown == null ? new HashSet<>() : unknown;
            if (!unknown.add(name.toLowerCase(Locale.ROOT))) {
              throw struct.twice(name);
            }
          }
          previous = known.stranger;
          continue;
        }
        previous.next = member;
        previous.spelling = new Expected(json.bytesSince(from));
      }
      if (member.field < 0) {
        json.skip(depth + 1);
      } else {
        value(struct.field(member.field), known, member.field, depth + 1);
      }
      previous = member;
    }
  }

  /** {@code parent} and {@code index} say where the names of a nested struct are cached. */
  private void value(Slot slot, Names parent, int index, int depth) {
    int first = json.peek();
    if (first == '{' || first == '[') {
      nested(first == '{', slot, parent, index, depth);
    } else {
      json.scalar(first, slot);
    }
  }

  private void nested(boolean isObject, Slot slot, Names parent, int index, int depth) {
    if (isObject && slot instanceof StructSlot struct) {
      Names known = parent.nested[index];
      if (known == null) {
        known = new Names(struct);
        parent.nested[index] = known;
      }
      members(struct, known, depth);
      struct.endRow();
    } else if (isObject && slot instanceof MapSlot map) {
      for (boolean more = json.enter('}', depth); more; more = json.more('}')) {
        json.string();
        map.key().putText(json.text, json.textStart, json.textEnd);
        json.expect(':');
        value(map.value(), parent, index, depth + 1);
        map.endEntry();
      }
      map.endMap();
    } else if (!isObject && slot instanceof ListSlot list) {
      for (boolean more = json.enter(']', depth); more; more = json.more(']')) {
        value(list.element(), parent, index, depth + 1);
      }
      list.endList();
    } else if (slot instanceof StringSlot) {
      json.compact(depth);
      slot.putText(json.text, json.textStart, json.textEnd);
    } else if (slot instanceof VariantSlot variant) {
      json.compact(depth);
      variant.putJson(json.text, json.textStart, json.textEnd);
    } else {
      throw slot.wrongType(isObject ? "an object" : "an array");
    }
  }
}
