package dev.calve.internal.format.json;

import dev.calve.internal.config.Limits;

/**
 * Finds where one JSON value ends, by its quotes and brackets alone, in bytes that arrive in parts.
 * It is exact on valid JSON, and leaves validation to the decoder.
 */
final class ValueEnd {
  enum Result {
    MORE,
    ENDED,
    /** Its quotes and brackets do not fit together. */
    BROKEN
  }

  /** Where the last scan stopped: after the value, at the damage, or at the limit. */
  int at;

  private long depth;

  /** A bit for each of the first levels, set if it is an array. */
  private long arrays;

  private boolean inText;
  private boolean escaped;

  /** The last byte that was not white space, or a colon before the first. */
  private byte previous;

  void reset() {
    depth = 0;
    inText = false;
    escaped = false;
    previous = ':';
  }

  Result scan(byte[] data, int from, int to) {
    Result result = Result.MORE;
    for (at = from; at < to && result == Result.MORE; ) {
      result = inText ? text(data, to) : token(data[at]);
    }
    return result;
  }

  private Result text(byte[] data, int to) {
    int i = at;
    while (!escaped && i < to - 1 && data[i] != '"' && data[i] != '\\' && data[i] != '\n') {
      i++;
    }
    at = i;
    if (data[i] == '\n') {
      return Result.BROKEN;
    }
    at++;
    inText = escaped || data[i] != '"';
    escaped = !escaped && data[i] == '\\';
    return inText || depth > 0 ? Result.MORE : Result.ENDED;
  }

  private Result token(byte next) {
    switch (next) {
      // A quote that is out of place opens no string, so it harms only its own record.
      case '"' -> inText = previous == ':' || previous == ',' || previous == '[' || previous == '{';
      case '{', '[' -> {
        if (previous != ':' && previous != '[' && !(previous == ',' && mayBeIn(true))) {
          return Result.BROKEN;
        }
        if (depth < Long.SIZE) {
          arrays = next == '[' ? arrays | (1L << depth) : arrays & ~(1L << depth);
        }
        depth++;
      }
      case '}', ']' -> {
        if (depth == 0) {
          return endWord();
        }
        if (!mayBeIn(next == ']')) {
          return Result.BROKEN;
        }
        if (--depth == 0) {
          at++;
          return Result.ENDED;
        }
      }
      case ' ', '\t', '\r', '\n' -> {
        if (depth == 0) {
          return endWord();
        }
        // The lines of a broken value are scanned again, which must not take quadratic time.
        if (next == '\n' && depth > Limits.NESTING) {
          return Result.BROKEN;
        }
        at++;
        return Result.MORE;
      }
      default -> {
        if (next == ',' && depth == 0) {
          return endWord();
        }
      }
    }
    previous = next;
    at++;
    return Result.MORE;
  }

  private Result endWord() {
    return previous == ':' ? Result.BROKEN : Result.ENDED;
  }

  private boolean mayBeIn(boolean isArray) {
    return depth > Long.SIZE || (((arrays >>> (depth - 1)) & 1) != 0) == isArray;
  }
}
