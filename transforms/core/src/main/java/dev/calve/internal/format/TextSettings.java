package dev.calve.internal.format;

import dev.calve.option.DateOrder;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the user says of text that does not speak for itself. Null, or an empty list, leaves it to
 * the file.
 *
 * @param encoding the name of a character set, for files with no byte order mark
 * @param columns the names of CSV's columns, where no header gives them
 * @param skipLines how many lines stand above a CSV file's header
 * @param nulls the values that stand for null in CSV, beside the empty one
 */
public record TextSettings(
    @Nullable String encoding,
    @Nullable Character separator,
    List<String> columns,
    @Nullable Integer skipLines,
    @Nullable Character decimalMark,
    List<String> nulls,
    DateOrder dateOrder)
    implements Serializable {
  public static final TextSettings AUTO =
      new TextSettings(null, null, List.of(), null, null, List.of(), DateOrder.AUTO);
}
