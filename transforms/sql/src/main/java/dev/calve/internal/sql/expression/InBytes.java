package dev.calve.internal.sql.expression;

import dev.calve.internal.column.BytesColumn;
import dev.calve.internal.column.Column;
import dev.calve.internal.column.LongColumn;

/**
 * The commonest functions of text, computed on its UTF-8. Making a {@code String} of each value,
 * and bytes of that again, took a third of a clickstream query's time. Each leaves the rarer
 * arguments to {@link Scalar}.
 */
final class InBytes {
  private InBytes() {}

  /** A step that gives what {@code general} does, where the function has a faster one. */
  static Frame.Step step(Scalar function, Column[] arguments, Column result, Frame.Step general) {
    return switch (function) {
      case LOWER -> otherCase('A', (BytesColumn) arguments[0], (BytesColumn) result, general);
      case UPPER -> otherCase('a', (BytesColumn) arguments[0], (BytesColumn) result, general);
      case SPLIT_PART -> part(arguments, (BytesColumn) result, general);
      default -> general;
    };
  }

  /** Changes the case of the 26 letters from {@code first}, in text that is all ASCII. */
  private static Frame.Step otherCase(
      char first, BytesColumn texts, BytesColumn result, Frame.Step general) {
    byte[] in = texts.data();
    return row -> {
      int start = texts.start(row);
      int end = texts.end(row);
      int all = 0;
      for (int at = start; at < end; at++) {
        all |= in[at];
      }
      if (all < 0) {
        general.add(row);
        return;
      }
      result.add(in, start, end);
      byte[] out = result.data();
      for (int at = result.start(row), last = result.end(row); at < last; at++) {
        out[at] = (byte) (out[at] >= first && out[at] < first + 26 ? out[at] ^ ' ' : out[at]);
      }
    };
  }

  /**
   * Counts from the left, by a separator of one byte, which cannot lie inside another character.
   */
  private static Frame.Step part(Column[] arguments, BytesColumn result, Frame.Step general) {
    BytesColumn texts = (BytesColumn) arguments[0];
    BytesColumn separators = (BytesColumn) arguments[1];
    LongColumn numbers = (LongColumn) arguments[2];
    byte[] in = texts.data();
    return row -> {
      long left = numbers.get(row);
      if (left < 1 || separators.length(row) != 1) {
        general.add(row);
        return;
      }
      byte separator = separators.data()[separators.start(row)];
      int start = texts.start(row);
      int at = start;
      for (int end = texts.end(row); at < end; at++) {
        if (in[at] == separator) {
          if (left == 1) {
            break;
          }
          left--;
          start = at + 1;
        }
      }
      result.add(in, left == 1 ? start : at, at);
    };
  }
}
