package dev.calve.internal.ledger.mirror;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column of a database's table.
 *
 * @param number PostgreSQL's {@code attnum}, which it keeps for life, or its place in MySQL
 * @param declared its type, in the form in which the log can be checked against it
 * @param charset that of MySQL's text
 * @param labels the values of a MySQL enum or set, which the log has by number
 * @param masking empty if its values are mirrored as they are. It changes with what is done to
 *     them.
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record SourceColumn(
    String name,
    int number,
    String declared,
    SourceType type,
    @Nullable String charset,
    @Nullable List<String> labels,
    String masking) {
  /** The {@code masking} of a column that is not read at all. */
  public static final String LEFT_OUT = "left-out";

  public SourceColumn masked(String how) {
    return new SourceColumn(name, number, declared, type, charset, labels, how);
  }

  public boolean mirrored() {
    return !masking.equals(LEFT_OUT);
  }
}
