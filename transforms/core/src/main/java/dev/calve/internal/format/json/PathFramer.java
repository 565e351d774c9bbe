package dev.calve.internal.format.json;

import dev.calve.internal.format.RecordPath;
import dev.calve.internal.format.text.Framer;
import dev.calve.internal.format.text.ReadBuffer;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/**
 * Finds the elements of the array at a path, in each of any number of documents: objects that stand
 * one after another, or in a top-level array. A document with no such array is given whole. After
 * damage it goes on at a line that starts an element or a document, which indentation tells.
 */
public final class PathFramer extends Framer {
  private static final String BROKEN =
      "Cannot read the record as JSON: its quotes and brackets do not match. Correct the file.";
  private static final String UNCLOSED =
      "Cannot read the end of the array at --recordPath: the next object starts before it is"
          + " closed. Check that the file lacks no records.";

  /** The state's bit that means the same in that of {@link JsonFramer}. */
  private static final long IN_TOP_ARRAY = 1;

  private enum Mode {
    TOP,
    /** In a line that starts with neither an object nor an array. */
    STRAY_LINE,
    /** In an element of a top-level array that is no object. */
    STRAY_VALUE,
    MEMBERS,
    NAME,
    COLON,
    MEMBER_VALUE,
    OTHER_VALUE,
    ELEMENTS,
    ELEMENT,
    /** After a value that is an element only if a comma or a bracket follows. */
    UNCERTAIN,
    LOST_IN_DOCUMENT,
    LOST_IN_ELEMENTS
  }

  private final RecordPath path;
  private final Charset charset;
  private final ValueEnd value = new ValueEnd();
  private final MemberName name;
  private Mode mode = Mode.TOP;

  /** How many objects of the path are open. */
  private int level;

  private boolean inTopArray;
  private boolean hasArray;
  private boolean hasRecords;
  private boolean afterFirstDocument;
  private boolean afterDamage;

  /** Whether this array is known to have elements that start a line, as documents do. */
  private boolean flushLeft;

  private boolean isElement;
  private boolean isObject;
  private boolean isAtMargin;

  /**
   * Whether the value at hand is the first of its array that starts a line, as a document would.
   */
  private boolean startsFirstLine;

  private boolean afterComma;

  /** The indentation of the last element that started a line, or -1. */
  private int indentation;

  private long valueEnd;

  public PathFramer(RecordPath path, Charset charset) {
    this.path = path;
    this.charset = charset;
    this.name = new MemberName(charset);
  }

  @Override
  public void resume(long offset, long state) {
    super.resume(offset, state);
    PathState saved = PathState.of(state);
    mode = PathState.isInElements(state) ? Mode.ELEMENTS : Mode.TOP;
    level = path.steps().size();
    inTopArray = (state & IN_TOP_ARRAY) != 0;
    hasArray = mode == Mode.ELEMENTS;
    hasRecords = offset > 0;
    afterFirstDocument = mode == Mode.TOP ? hasRecords : saved.afterFirstDocument();
    afterDamage = saved.afterDamage();
    afterComma = false;
    flushLeft = saved.flushLeft();
    indentation = saved.indentation();
  }

  @Override
  public long state() {
    long top = inTopArray ? IN_TOP_ARRAY : 0;
    if (mode != Mode.ELEMENTS) {
      return top;
    }
    PathState inside =
        new PathState(
            flushLeft, afterDamage, afterFirstDocument, indentation, level, path.storedHash());
    return top | inside.toNumber();
  }

  @Override
  public boolean isElement() {
    return isElement;
  }

  @Override
  public boolean isOpen() {
    return inTopArray || mode != Mode.TOP;
  }

  @Override
  public boolean advance(ReadBuffer buffer, long limit) {
    while (at < limit) {
      byte next = buffer.data()[buffer.index(at)];
      boolean ended =
          switch (mode) {
            case NAME, OTHER_VALUE, ELEMENT, STRAY_VALUE -> inValue(buffer, limit);
            case STRAY_LINE -> isBreak(next) ? endAt(at, Mode.TOP, false, null) : pass();
            case LOST_IN_DOCUMENT, LOST_IN_ELEMENTS -> lost(buffer, next);
            default -> (isBreak(next) || JsonFramer.isSpace(next)) ? pass() : token(buffer, next);
          };
      if (ended) {
        return true;
      }
    }
    return false;
  }

  @Override
  public boolean finish(ReadBuffer buffer) {
    return mode == Mode.STRAY_LINE
        ? endAt(at, Mode.TOP, false, null)
        : mode == Mode.UNCERTAIN && isDocument(buffer) && leaveElements();
  }

  private boolean token(ReadBuffer buffer, byte next) {
    return switch (mode) {
      case TOP -> top(next);
      case MEMBERS -> member(next);
      case COLON -> next == ':' ? enter(Mode.MEMBER_VALUE) : lose();
      case MEMBER_VALUE -> memberValue(next);
      case ELEMENTS -> element(buffer, next);
      default -> afterUncertain(next);
    };
  }

  private boolean top(byte next) {
    if (next == ',' || next == (byte) 0xEF || next == (byte) 0xBB || next == (byte) 0xBF) {
      return pass();
    }
    if (next == (inTopArray ? ']' : '[')) {
      inTopArray = !inTopArray && !path.isTop();
      return path.isTop() ? enterElements() : pass();
    }
    if (next == '{' && !path.isTop()) {
      level = 1;
      hasArray = false;
      return enter(Mode.MEMBERS);
    }
    return startValue(inTopArray ? Mode.STRAY_VALUE : Mode.STRAY_LINE);
  }

  private boolean member(byte next) {
    if (next == '"') {
      name.reset();
      return startValue(Mode.NAME);
    }
    if (next != ',' && next != '}') {
      return lose();
    }
    at++;
    if (next == ',' || --level > 0) {
      return false;
    }
    if (!hasArray) {
      return endAt(at, Mode.TOP, false, null);
    }
    // A position after a document lets the path change there. The first document gets none, so
    // that a file of one document can be replaced by a copy with a longer array.
    boolean marksEnd = afterFirstDocument;
    afterFirstDocument = hasRecords;
    mode = Mode.TOP;
    forget();
    return marksEnd && endAt(at, Mode.TOP, false, null);
  }

  private boolean memberValue(byte next) {
    boolean isLast = level == path.steps().size();
    if (next != (isLast ? '[' : '{') || !name.is(path.steps().get(level - 1))) {
      return startValue(Mode.OTHER_VALUE);
    }
    level += isLast ? 0 : 1;
    return isLast ? enterElements() : enter(Mode.MEMBERS);
  }

  private boolean enterElements() {
    hasArray = true;
    indentation = -1;
    flushLeft = false;
    afterDamage = false;
    return enter(Mode.ELEMENTS);
  }

  private boolean element(ReadBuffer buffer, byte next) {
    if (next == ',' || next == ']') {
      afterComma = next == ',';
      pass();
      mode = next == ',' ? mode : path.isTop() ? Mode.TOP : Mode.MEMBERS;
      return false;
    }
    isObject = next == '{';
    int own = indentation(buffer);
    isAtMargin = own == 0;
    startsFirstLine = own > 0 && indentation < 0;
    flushLeft &= afterComma;
    afterComma = false;
    indentation = own < 0 ? indentation : own;
    return startValue(Mode.ELEMENT);
  }

  private boolean inValue(ReadBuffer buffer, long limit) {
    int from = buffer.index(at);
    ValueEnd.Result result = value.scan(buffer.data(), from, buffer.index(limit));
    at = buffer.offset(value.at);
    if (mode == Mode.NAME) {
      name.add(buffer.data(), from, value.at);
    }
    if (result != ValueEnd.Result.ENDED) {
      return result == ValueEnd.Result.BROKEN && lose();
    }
    if (mode == Mode.ELEMENT) {
      return endElement(buffer);
    }
    if (mode == Mode.STRAY_VALUE) {
      return endAt(at, Mode.TOP, false, null);
    }
    mode = mode == Mode.NAME ? Mode.COLON : Mode.MEMBERS;
    return false;
  }

  /** In JSON Lines, the document after a line that was cut short looks like an element at first. */
  private boolean endElement(ReadBuffer buffer) {
    valueEnd = at;
    if (isObject && !startsFirstLine && (!isAtMargin || flushLeft)) {
      afterDamage = false;
      return endAt(at, Mode.ELEMENTS, true, null);
    }
    mode = Mode.UNCERTAIN;
    return afterDamage && isDocument(buffer) && leaveElements();
  }

  private boolean afterUncertain(byte next) {
    if (next == ',' || next == ']') {
      flushLeft |= isObject && isAtMargin;
      afterDamage = false;
      return endAt(valueEnd, Mode.ELEMENTS, true, null);
    }
    return !isObject ? lose() : oversize ? endAt(at, Mode.TOP, false, null) : leaveElements();
  }

  private boolean isDocument(ReadBuffer buffer) {
    if (!isObject || oversize || path.isTop()) {
      return false;
    }
    PathFramer inner = new PathFramer(path, charset);
    inner.resume(start, 0);
    inner.advance(buffer, valueEnd);
    return inner.hasArray;
  }

  /** Goes back to read the value at hand as a document. The record that this ends is empty. */
  private boolean leaveElements() {
    at = start;
    return endAt(start, Mode.TOP, true, afterDamage ? null : UNCLOSED);
  }

  private boolean lose() {
    mode =
        mode == Mode.ELEMENT || mode == Mode.UNCERTAIN
            ? Mode.LOST_IN_ELEMENTS
            : Mode.LOST_IN_DOCUMENT;
    // What is broken may have taken in the lines after it.
    at = oversize ? at : start + 1;
    return false;
  }

  private boolean lost(ReadBuffer buffer, byte next) {
    int found = next == '{' || next == ']' || next == '"' ? indentation(buffer) : -1;
    if (next == '"') {
      // A name that stands left of the elements comes after their array.
      mode = found >= 0 && found < indentation ? Mode.LOST_IN_DOCUMENT : mode;
      return pass();
    } else if (mode == Mode.LOST_IN_DOCUMENT) {
      return (next == '{' && found == 0) ? endAt(at, Mode.TOP, false, BROKEN) : pass();
    } else if (inTopArray && indentation < 0 && next == '{' && found >= 0) {
      // Commas follow such documents too, so they would pass for elements.
      return endAt(at, Mode.TOP, false, BROKEN);
    }
    if (found < 0 || (next == ']' ? found > indentation : found != 0 && found != indentation)) {
      return pass();
    }
    flushLeft = false;
    afterDamage = true;
    return endAt(at, Mode.ELEMENTS, true, BROKEN);
  }

  /** The blanks before the byte at hand, or -1 if it does not start a line. */
  private int indentation(ReadBuffer buffer) {
    int index = buffer.index(at);
    int least = Math.max(0, index - ReadBuffer.LOOK_BACK);
    int before = index - 1;
    while (before >= least && JsonFramer.isSpace(buffer.data()[before])) {
      before--;
    }
    return before >= least && isBreak(buffer.data()[before]) ? index - 1 - before : -1;
  }

  private boolean startValue(Mode next) {
    value.reset();
    mode = next;
    return false;
  }

  private boolean enter(Mode next) {
    mode = next;
    return pass();
  }

  private boolean pass() {
    at++;
    if (mode == Mode.TOP || mode == Mode.ELEMENTS) {
      forget();
    }
    return false;
  }

  /** The bytes so far are no part of a record. */
  private void forget() {
    start = at;
    oversize = false;
  }

  private boolean endAt(long end, Mode next, boolean inArray, @Nullable String problem) {
    mode = next;
    isElement = inArray;
    hasRecords = true;
    afterFirstDocument |= next == Mode.TOP;
    return complete(end, at, problem);
  }
}
