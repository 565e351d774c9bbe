package dev.calve.internal.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.calve.internal.format.text.Framer;
import dev.calve.internal.format.text.Magic;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Splits a CSV row into its values without allocating. One instance is reused for all rows. */
final class CsvCells {
  enum Quotes {
    NONE,

    /** The value holds the separator or a quote, so any writer would quote it. */
    NEEDED,
    BY_CHOICE
  }

  private final byte separator;
  private final int[] starts;
  private final int[] ends;
  private byte[] data = new byte[0];
  private byte[] unescaped = new byte[0];
  private final boolean[] escaped;
  private final Quotes[] quotes;
  private int count;
  private int filled;

  /** Only the first {@code max} values are kept, though all are counted. */
  CsvCells(char separator, int max) {
    this.separator = (byte) separator;
    this.starts = new int[max];
    this.ends = new int[max];
    this.escaped = new boolean[max];
    this.quotes = new Quotes[max];
  }

  /** Splits a row, and says whether its quotes and line breaks are in order. */
  boolean split(byte[] bytes, int start, int limit) {
    data = bytes;
    count = 0;
    filled = 0;
    int end = limit;
    while (end > start && Framer.isBreak(bytes[end - 1])) {
      end--;
    }
    for (int at = start + Magic.byteOrderMark(bytes, start, end); ; at++) {
      at = skipSpace(at, end);
      at = at < end && bytes[at] == '"' ? quoted(at, end) : plain(at, end);
      if (at < 0 || at == end) {
        return at == end;
      }
    }
  }

  int count() {
    return count;
  }

  /** How many values there are up to the last that is not empty. */
  int filled() {
    return filled;
  }

  boolean isEmpty(int cell) {
    return cell >= count || starts[cell] == ends[cell];
  }

  Quotes quotes(int cell) {
    return quotes[cell];
  }

  /** The array that holds a value. */
  byte[] data(int cell) {
    return escaped[cell] ? unescaped : data;
  }

  int start(int cell) {
    return starts[cell];
  }

  int end(int cell) {
    return ends[cell];
  }

  boolean is(int cell, byte[] value) {
    return Arrays.equals(data(cell), starts[cell], ends[cell], value, 0, value.length);
  }

  List<String> texts() {
    return IntStream.range(0, Math.min(count, starts.length)).mapToObj(this::text).toList();
  }

  String text(int cell) {
    return new String(data(cell), starts[cell], ends[cell] - starts[cell], UTF_8);
  }

  /** Takes a value, and returns where its separator is, or -1. */
  private int plain(int start, int end) {
    int at = start;
    for (; at < end && data[at] != separator; at++) {
      if (Framer.isBreak(data[at])) {
        return -1;
      }
    }
    int last = at;
    while (last > start && isSpace(data[last - 1])) {
      last--;
    }
    add(start, last, false, Quotes.NONE);
    return at;
  }

  private int quoted(int quote, int end) {
    boolean hasEscape = false;
    boolean hasSeparator = false;
    int at = quote + 1;
    for (; at < end; at++) {
      hasSeparator |= data[at] == separator;
      if (data[at] == '"') {
        if (at + 1 == end || data[at + 1] != '"') {
          break;
        }
        hasEscape = true;
        at++;
      }
    }
    if (at == end) {
      return -1;
    }
    int next = skipSpace(at + 1, end);
    if (next < end && data[next] != separator) {
      // Many writers of TSV quote nothing, so a value may just begin with a quoted word.
      return separator == '\t' && !hasSeparator ? plain(quote, end) : -1;
    }
    if (hasEscape) {
      unescape(quote + 1, at);
    } else {
      add(quote + 1, at, false, hasSeparator ? Quotes.NEEDED : Quotes.BY_CHOICE);
    }
    return next;
  }

  private void unescape(int start, int end) {
    int first = 0;
    for (int cell = Math.min(count, starts.length) - 1; cell >= 0 && first == 0; cell--) {
      first = escaped[cell] ? ends[cell] : 0;
    }
    if (unescaped.length < first + end - start) {
      unescaped = Arrays.copyOf(unescaped, Math.max(first + end - start, unescaped.length * 2));
    }
    int to = first;
    for (int at = start; at < end; at += data[at] == '"' ? 2 : 1) {
      unescaped[to++] = data[at];
    }
    add(first, to, true, Quotes.NEEDED);
  }

  private void add(int start, int end, boolean isEscaped, Quotes around) {
    if (count < starts.length) {
      starts[count] = start;
      ends[count] = end;
      escaped[count] = isEscaped;
      quotes[count] = around;
    }
    count++;
    if (end > start) {
      filled = count;
    }
  }

  private int skipSpace(int from, int end) {
    int at = from;
    while (at < end && isSpace(data[at])) {
      at++;
    }
    return at;
  }

  private boolean isSpace(byte value) {
    return (value == ' ' || value == '\t') && value != separator;
  }
}
