package dev.calve.internal.format.json;

import dev.calve.internal.format.text.Framer;
import dev.calve.internal.format.text.Magic;
import dev.calve.internal.format.text.ReadBuffer;

/** Tells JSON Lines from other JSON. The first object decides, so appending changes nothing. */
public final class JsonLines {
  private final byte[] bytes;

  private JsonLines(byte[] bytes) {
    this.bytes = bytes;
  }

  /** Whether a file that starts with these bytes has one record to a line. */
  public static boolean areIn(byte[] sample) {
    return new JsonLines(sample).decide();
  }

  private boolean decide() {
    int at = skipBlank(Magic.byteOrderMark(bytes, 0, bytes.length));
    while (at < bytes.length && bytes[at] != '{') {
      int inner = skipBlank(at + 1);
      if (bytes[at] == '[' && (inner == bytes.length || JsonFramer.startsElements(bytes[inner]))) {
        return false;
      }
      at = skipBlank(lineEnd(at));
    }
    int end = lineEnd(at);
    if (end + 1 < bytes.length && bytes[end] == '\r' && !Framer.isBreak(bytes[end + 1])) {
      return false;
    }
    int closed = objectEnd(at, end);
    if (closed >= 0) {
      int after = skipBlank(closed);
      return after >= end || (bytes[after] != '{' && bytes[after] != ',');
    }
    // Either a first line that is long or broken, or the first of an object's many.
    int second = skipBlank(end);
    return end == bytes.length
        || (second < bytes.length && isWholeObject(second) && lastBefore(end) != '[');
  }

  private boolean isWholeObject(int at) {
    int end = lineEnd(at);
    int closed = bytes[at] == '{' && Framer.isBreak(bytes[at - 1]) ? objectEnd(at, end) : -1;
    return closed >= 0 && skipBlank(closed) >= end;
  }

  /** Where the object that starts here closes, or -1 if it does not before the limit. */
  private int objectEnd(int at, int limit) {
    JsonFramer framer = new JsonFramer();
    framer.resume(at, 0);
    return framer.advance(ReadBuffer.of(bytes), limit) ? (int) framer.end() : -1;
  }

  private byte lastBefore(int end) {
    int at = end - 1;
    while (JsonFramer.isSpace(bytes[at])) {
      at--;
    }
    return bytes[at];
  }

  private int lineEnd(int from) {
    int at = from;
    while (at < bytes.length && !Framer.isBreak(bytes[at])) {
      at++;
    }
    return at;
  }

  private int skipBlank(int from) {
    int at = from;
    while (at < bytes.length && (Framer.isBreak(bytes[at]) || JsonFramer.isSpace(bytes[at]))) {
      at++;
    }
    return at;
  }
}
