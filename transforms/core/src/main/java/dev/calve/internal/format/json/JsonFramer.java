package dev.calve.internal.format.json;

import dev.calve.internal.config.Limits;
import dev.calve.internal.format.json.NextElement.After;
import dev.calve.internal.format.text.Framer;
import dev.calve.internal.format.text.ReadBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Finds JSON objects in arrays or one after another, on any number of lines. It is exact on valid
 * JSON, and leaves validation to the decoder. After damage it resynchronises by two signs: the
 * character next to a quote tells whether it opens or closes a string, and an object that starts a
 * line, indented no more than the damaged one, is the next record. Within one line of an array,
 * {@link NextElement} finds the next record.
 */
public final class JsonFramer extends Framer {
  private static final String UNCLOSED =
      "Cannot read the record as JSON: a quote or bracket in it is never closed. Correct the file.";

  private static final int MIN_PROBE = 256;

  private enum Mode {
    BETWEEN,
    /** After a bracket that may open an array of records. */
    OPENING,
    /** In something that is not JSON, or is a number or word. */
    STRAY,
    VALUE,
    TEXT,
    ESCAPE,
    AFTER_TEXT,

    /** On the first line of a broken element, whose quotes and brackets no longer count. */
    LOST
  }

  private Mode mode = Mode.BETWEEN;
  private boolean inArray;
  private boolean isObject;
  private boolean strayTakesLine;

  /** The record's indentation: from its line's start, or else from the record before it. */
  private long column;

  private long depth;

  /** A bit for each of the first levels, set if it is an array. */
  private long arrays;

  private byte previous;
  private boolean broken;

  /** The record's last line break, or -1. */
  private long lineBreak;

  private boolean atLineStart;

  /** Where the next record starts if this one turns out to be broken, or -1. */
  private long cut;

  /** Where the last string opened. If a quote is missing, the next record may start in it. */
  private long textStart;

  /** Whether a bracket that is followed by this byte opens an array of records. */
  static boolean startsElements(byte first) {
    return first == '{' || first == ']' || first == 'n' || first == '/';
  }

  @Override
  public void resume(long offset, long state) {
    super.resume(offset, state);
    // Stored positions may have other bits set.
    inArray = (state & 1) != 0;
  }

  @Override
  public long state() {
    return inArray ? 1 : 0;
  }

  @Override
  public boolean isElement() {
    return inArray;
  }

  @Override
  public boolean advance(ReadBuffer buffer, long limit) {
    byte[] data = buffer.data();
    for (int i = buffer.index(at), stop = buffer.index(limit); i < stop; i++) {
      if (mode == Mode.LOST) {
        // The distance doubles each time, so that the search stays linear in the bytes.
        int probe = (int) Math.min(stop, i + MIN_PROBE + buffer.offset(i) - start);
        while (i < probe - 1 && !isBreak(data[i])) {
          i++;
        }
        boolean atBreak = isBreak(data[i]);
        if (endLost(buffer, buffer.offset(i), atBreak ? After.LINE_END : After.UNKNOWN)) {
          return true;
        }
        if (atBreak) {
          mode = Mode.VALUE;
          depth = Math.max(1, depth);
        }
      }
      byte next = data[i];
      boolean plainText = mode == Mode.TEXT && next != '"' && next != '\\' && !isBreak(next);
      if (!plainText && step(next, buffer.offset(i))) {
        return true;
      }
      if (broken && mode != Mode.BETWEEN && isLost()) {
        mode = Mode.LOST;
      }
    }
    at = limit;
    if (mode == Mode.BETWEEN) {
      start = limit;
    }
    boolean isAll = limit == buffer.end() && buffer.hasEnded();
    return mode == Mode.LOST && endLost(buffer, limit, isAll ? After.NOTHING_YET : After.UNKNOWN);
  }

  @Override
  public boolean finish(ReadBuffer buffer) {
    if (mode == Mode.BETWEEN || mode == Mode.OPENING) {
      return false;
    }
    if (mode == Mode.LOST) {
      return endLost(buffer, at, After.LINE_END);
    }
    if (mode == Mode.STRAY || depth == 0) {
      return endAt(at, null);
    }
    return cut >= 0 && endAt(cut, UNCLOSED);
  }

  @Override
  public boolean isOpen() {
    return inArray || mode != Mode.BETWEEN;
  }

  @Override
  public boolean overflow(ReadBuffer buffer) {
    if (mode == Mode.LOST && endLost(buffer, at, After.TOO_FAR)) {
      return true;
    }
    cut = -1;
    if (mode == Mode.OPENING) {
      openValue();
    }
    return super.overflow(buffer);
  }

  private boolean step(byte next, long offset) {
    return switch (mode) {
      case BETWEEN -> between(next, offset);
      case OPENING -> opening(next, offset);
      case STRAY ->
          (isBreak(next) || (!strayTakesLine && (next == ',' || next == ']')))
              && endAt(offset, null);
      case VALUE -> value(next, offset);
      case TEXT, ESCAPE -> text(next, offset);
      case AFTER_TEXT -> afterText(next, offset);
      case LOST -> false;
    };
  }

  private boolean isLost() {
    return broken && inArray && isObject && lineBreak < 0;
  }

  /** Ends a broken element where the next one starts or the array ends, if that can be told. */
  private boolean endLost(ReadBuffer buffer, long limit, After after) {
    if (oversize) {
      return false;
    }
    NextElement search = new NextElement(buffer.data(), buffer.index(limit), after);
    int end = search.find(buffer.index(start), buffer.index(textStart));
    end = end == NextElement.NONE ? search.closingBracket(buffer.index(start)) : end;
    return end != NextElement.NONE && endAt(buffer.offset(end), UNCLOSED);
  }

  private boolean between(byte next, long offset) {
    boolean byteOrderMark = next == (byte) 0xEF || next == (byte) 0xBB || next == (byte) 0xBF;
    if (isBreak(next) || isSpace(next) || next == ',' || byteOrderMark) {
      column = isBreak(next) ? 0 : column + 1;
      return false;
    }
    if (next == ']' && inArray) {
      inArray = false;
      return false;
    }
    start = offset;
    textStart = offset;
    isObject = next == '{';
    depth = 0;
    previous = ',';
    broken = false;
    lineBreak = -1;
    atLineStart = false;
    cut = -1;
    if (next == '[' && !inArray) {
      mode = Mode.OPENING;
      column++;
    } else if (next == '{' || next == '[' || next == '"') {
      mode = Mode.VALUE;
      return value(next, offset);
    } else {
      mode = Mode.STRAY;
      strayTakesLine = inArray ? next == '/' || next == '#' || next == '`' : next != '}';
    }
    return false;
  }

  private boolean opening(byte next, long offset) {
    if (isBreak(next) || isSpace(next)) {
      column = isBreak(next) ? 0 : column + 1;
      return false;
    }
    if (startsElements(next)) {
      inArray = true;
      mode = Mode.BETWEEN;
    } else {
      openValue();
    }
    return step(next, offset);
  }

  /** Takes the array that has just opened as one record, since it does not hold objects. */
  private void openValue() {
    mode = Mode.VALUE;
    push(true);
    previous = '[';
  }

  private boolean value(byte next, long offset) {
    if (isBreak(next)) {
      lineBreak = offset;
      atLineStart = true;
      return depth == 0 && endAt(offset, null);
    }
    if (isSpace(next)) {
      return false;
    }
    boolean ended = token(next, offset);
    previous = next;
    atLineStart = false;
    return ended;
  }

  private boolean token(byte next, long offset) {
    switch (next) {
      case '"' -> {
        if (atLineStart
            || previous == ':'
            || previous == ','
            || previous == '{'
            || previous == '[') {
          mode = Mode.TEXT;
          textStart = offset;
        }
      }
      case '{' -> {
        if (depth > 0 && startsNextRecord(offset)) {
          return true;
        }
        push(false);
      }
      case '[' -> push(true);
      case '}' -> {
        // A brace that is indented more than the record probably closes an element whose start is
        // missing.
        boolean isInner = lineBreak >= 0 && !(atLineStart && offset - lineBreak - 1 <= column);
        if (isInArrayValue() && isInner && isObject) {
          broken = true;
          return false;
        }
        while (isInArrayValue()) {
          broken = true;
          depth--;
        }
        depth = Math.max(0, depth - 1);
        return depth == 0 && isObject && !isLost() && endAt(offset + 1, null);
      }
      case ']' -> {
        if (depth == 0) {
          return inArray && endAt(offset, null);
        }
        if (depth > Long.SIZE || isInArrayValue()) {
          depth--;
        } else {
          broken = true;
        }
      }
      default -> {
        return next == ',' && depth == 0 && inArray && endAt(offset, null);
      }
    }
    return false;
  }

  /** Called at an object inside the record. Ends the record if its closing brace is missing. */
  private boolean startsNextRecord(long offset) {
    boolean fits =
        previous == ':'
            || previous == '['
            || (previous == ',' && (depth > Long.SIZE || isInArrayValue()));
    broken |= !fits || depth > Limits.NESTING;
    boolean outdented = atLineStart && offset - lineBreak - 1 <= column;
    if (outdented && cut < 0 && !oversize) {
      cut = lineBreak;
    }
    if (broken && cut >= 0) {
      return endAt(cut, UNCLOSED);
    }
    return broken && outdented && endAt(offset, UNCLOSED);
  }

  private boolean text(byte next, long offset) {
    if (isBreak(next)) {
      broken = true;
      mode = Mode.VALUE;
      return value(next, offset);
    }
    mode =
        mode == Mode.ESCAPE
            ? Mode.TEXT
            : next == '"' ? Mode.AFTER_TEXT : next == '\\' ? Mode.ESCAPE : Mode.TEXT;
    return false;
  }

  private boolean afterText(byte next, long offset) {
    if (isSpace(next)) {
      return false;
    }
    boolean closed = next == ':' || next == ',' || next == '}' || next == ']' || isBreak(next);
    broken |= !closed;
    mode = closed ? Mode.VALUE : Mode.TEXT;
    return step(next, offset);
  }

  private void push(boolean isArray) {
    if (depth < Long.SIZE) {
      arrays = isArray ? arrays | (1L << depth) : arrays & ~(1L << depth);
    }
    depth++;
  }

  private boolean isInArrayValue() {
    return depth > 0 && depth <= Long.SIZE && ((arrays >>> (depth - 1)) & 1) != 0;
  }

  private boolean endAt(long offset, @Nullable String problem) {
    mode = Mode.BETWEEN;
    column = 0;
    return complete(offset, offset, problem);
  }

  static boolean isSpace(byte value) {
    return value == ' ' || value == '\t';
  }
}
