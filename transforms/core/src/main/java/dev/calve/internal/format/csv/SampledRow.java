package dev.calve.internal.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.calve.internal.config.Limits;
import dev.calve.internal.format.text.ReadBuffer;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;

/**
 * One of a file's first rows.
 *
 * @param start where it starts in the file's content
 * @param end where its value ends there
 * @param next where the next row starts
 * @param values empty if its quotes are malformed
 */
record SampledRow(int start, int end, int next, List<String> values) {
  /** The first rows that are not blank. {@code isWhole} says that the last needs no line break. */
  static List<SampledRow> read(
      byte[] sample, int from, boolean isWhole, Charset charset, char separator, int max) {
    List<SampledRow> rows = new ArrayList<>();
    ReadBuffer buffer = ReadBuffer.of(sample);
    CsvCells cells = new CsvCells(separator, Limits.COLUMNS + 1);
    CsvFramer framer = new CsvFramer(separator, null);
    framer.resume(from, 0);
    while (rows.size() < max
        && (framer.advance(buffer, sample.length) || (isWhole && framer.finish(buffer)))) {
      int start = (int) framer.start();
      int end = (int) framer.end();
      byte[] utf8 = new String(sample, start, end - start, charset).getBytes(UTF_8);
      boolean sound = cells.split(utf8, 0, utf8.length);
      if (!sound || cells.filled() > 0) {
        rows.add(new SampledRow(start, end, (int) framer.at(), sound ? cells.texts() : List.of()));
      }
      framer.next();
    }
    return rows;
  }

  int width() {
    return values.size();
  }

  String value(int column) {
    return column < values.size() ? values.get(column) : "";
  }

  int filledCount() {
    return (int) values.stream().filter(value -> !value.isEmpty()).count();
  }

  /** How many values there are up to the last that is not empty. */
  int filledWidth() {
    int width = values.size();
    while (width > 0 && values.get(width - 1).isBlank()) {
      width--;
    }
    return width;
  }
}
