package dev.calve.internal.format.csv;

import dev.calve.internal.format.text.Framer;
import dev.calve.internal.format.text.Magic;
import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds rows that have a table's shape and are not its data: a second header, units, and totals.
 * Loaded, they would turn columns into text and be counted twice, so they are rejected.
 */
final class OddRows {
  private static final Pattern TOTAL =
      Pattern.compile("(?i)(grand |sub-?)?(totals?|sum|summe|gesamt):?");
  private static final int LONGEST_TOTAL = "grand totals:".length();
  private static final Pattern NO_UNIT =
      Pattern.compile("(?i)n/?a|nan|null|none|true|false|\\?|#.*|.*inf(inity)?|\\d.*");

  private final byte[] headerRow;
  private final ColumnSample sample;
  private final int width;
  private final CsvCells cells;
  private final long unitsAt;

  /**
   * @param headerRow as it is in the file. Empty if there is none.
   * @param first the row below it, which {@code sample} does not cover
   */
  OddRows(byte[] headerRow, CsvHeader header, @Nullable SampledRow first, ColumnSample sample) {
    this.headerRow = headerRow;
    this.sample = sample;
    this.width = header.required();
    this.cells = new CsvCells(header.separator(), Math.max(1, width));
    this.unitsAt = first != null && headerRow.length > 0 && isUnits(first) ? first.start() : -1;
  }

  static boolean isTotal(String firstValue) {
    return firstValue.length() <= LONGEST_TOTAL && TOTAL.matcher(firstValue).matches();
  }

  /** Why the row at this offset is to be rejected, or null. */
  @Nullable String problem(long offset, byte[] data, int start, int end) {
    if (start == end || width < 2) {
      return null;
    }
    if (offset == unitsAt) {
      return "Cannot read the row below the header as data: it seems to give units, as it has only"
          + " text in columns of numbers. If it is data, give those columns other values in"
          + " the file.";
    }
    int first = start + Magic.byteOrderMark(data, start, end);
    if (Arrays.equals(data, first, end, headerRow, 0, headerRow.length)) {
      return "Cannot read the row as data: it repeats the header, as where files were joined. No"
          + " data is lost.";
    }
    return mayBeTotal(data, start, end) && isTotal(data, start, end)
        ? "Cannot read the row as data: it seems to be a total of other rows. If it is data, change"
            + " its first value."
        : null;
  }

  /** Whether the line after the break at {@code start} has as many values as a row. */
  boolean startsRow(byte[] data, int start, int limit) {
    int first = start;
    while (first < limit && Framer.isBreak(data[first])) {
      first++;
    }
    int end = first;
    while (end < limit && !Framer.isBreak(data[end])) {
      end++;
    }
    return cells.split(data, first, end) && cells.count() >= width && cells.filled() <= width;
  }

  private boolean isUnits(SampledRow row) {
    // A dash can also mean a missing value, but such a data row has values in its other columns.
    boolean dashIsUnit = lacksUsualValue(column -> row.value(column).isEmpty());
    return row.width() >= width
        && row.filledWidth() <= width
        && IntStream.range(0, width)
            .filter(column -> !row.value(column).isEmpty())
            .allMatch(
                column ->
                    sample.isOnlyTyped(column)
                        && (row.value(column).equals("-")
                            ? dashIsUnit
                            : isUnit(row.value(column))));
  }

  private boolean lacksUsualValue(IntPredicate isEmpty) {
    return IntStream.range(0, width)
        .anyMatch(column -> isEmpty.test(column) && sample.isNeverEmpty(column));
  }

  private static boolean isUnit(String value) {
    return !NO_UNIT.matcher(value).matches()
        && value.chars().filter(Character::isDigit).count() < 2
        && value.chars().anyMatch(each -> !Character.isDigit(each) && "+-.,".indexOf(each) < 0);
  }

  /** A quick test of the first two letters, so that few rows are split twice. */
  private static boolean mayBeTotal(byte[] data, int start, int end) {
    int at = data[start] == '"' ? start + 1 : start;
    if (end - at < 3) {
      return false;
    }
    int letters = ((data[at] | 0x20) << 8) | (data[at + 1] | 0x20);
    return letters == ('t' << 8 | 'o')
        || letters == ('s' << 8 | 'u')
        || letters == ('g' << 8 | 'r')
        || letters == ('g' << 8 | 'e');
  }

  /** The word alone is not enough, as it may be a name or a category. */
  private boolean isTotal(byte[] data, int start, int end) {
    return cells.split(data, start, end)
        && isTotal(cells.text(0))
        && (sample.isOnlyTyped(0) || lacksUsualValue(cells::isEmpty));
  }
}
