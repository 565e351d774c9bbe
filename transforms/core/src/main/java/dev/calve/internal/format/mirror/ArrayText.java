package dev.calve.internal.format.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.calve.internal.schema.convert.ListSlot;
import dev.calve.internal.schema.convert.Slot;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import org.apache.iceberg.types.Type;

/** One of PostgreSQL's arrays as text, such as <code>{1,NULL,"a b"}</code>. It is read once. */
final class ArrayText {
  private static final byte[] NULL = "NULL".getBytes(UTF_8);

  private final byte[] data;
  private final char delimiter;
  private int at;

  /** Puts an element that is not null. */
  interface Elements {
    void put(byte[] data, int start, int end, Slot slot);
  }

  /** An array that is not numbered from 1 begins with its bounds, which a list has no place for. */
  ArrayText(byte[] data, int start, int end, char delimiter) {
    this.data = data;
    this.delimiter = delimiter;
    this.at = start;
    while (at < end && data[at] != '{') {
      at++;
    }
  }

  int dimensions() {
    int count = 0;
    while (data[at + count] == '{') {
      count++;
    }
    return count;
  }

  void put(Slot slot, Elements elements) {
    ListSlot list = (ListSlot) slot;
    int depth = 0;
    for (Type type = slot.type(); type.isListType(); type = type.asListType().elementType()) {
      depth++;
    }
    if (dimensions() > depth) {
      throw slot.wrongType("an array of " + dimensions() + " dimensions");
    }
    at++;
    while (data[at] != '}') {
      if (data[at] == '{') {
        put(list.element(), elements);
      } else if (data[at] == '"') {
        putQuoted(list.element(), elements);
      } else {
        putBare(list.element(), elements);
      }
      at += data[at] == delimiter ? 1 : 0;
    }
    at++;
    list.endList();
  }

  private void putQuoted(Slot slot, Elements elements) {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    for (at++; data[at] != '"'; at++) {
      text.write(data[data[at] == '\\' ? ++at : at]);
    }
    at++;
    elements.put(text.toByteArray(), 0, text.size(), slot);
  }

  private void putBare(Slot slot, Elements elements) {
    int start = at;
    while (data[at] != delimiter && data[at] != '}') {
      at++;
    }
    if (Arrays.equals(data, start, at, NULL, 0, NULL.length)) {
      slot.putNull();
    } else {
      elements.put(data, start, at, slot);
    }
  }
}
