package dev.calve.internal.source.cdc.mysql;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.calve.internal.ledger.mirror.SourceColumn;
import dev.calve.internal.ledger.mirror.SourceType;
import dev.calve.internal.ledger.mirror.TableCopy.Order;
import dev.calve.internal.ledger.mirror.TableName;
import dev.calve.internal.source.cdc.database.Database;
import dev.calve.internal.source.cdc.database.FoundTable;
import dev.calve.internal.source.cdc.database.Sql;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;

/** Divides a table into ranges of its key's first column, by a few look-ups in its index. */
record MySqlSplitter(Sql sql, FoundTable table) {
  private static final String ACTION = "plan a copy from";

  /** Their values are not compared in the order of their index, or that has only a prefix. */
  private static final Set<DeclaredType> UNORDERED =
      EnumSet.of(DeclaredType.ENUM, DeclaredType.SET, DeclaredType.BIT, DeclaredType.BLOB);

  /** So many bytes of a text tell where it lies between two others. */
  private static final int PREFIX_BYTES = 24;

  Database.Ranges split(Set<Order> allowed) {
    TableName name = table.name();
    long[] sizes =
        sql.first(
                ACTION,
                "SELECT data_length, table_rows FROM information_schema.tables WHERE table_schema ="
                    + " ? AND table_name = ?",
                row -> new long[] {row.getLong(1), row.getLong(2)},
                name.namespace(),
                name.name())
            .orElse(new long[2]);
    List<SourceColumn> key = table.definition().keyColumns();
    if (!allowed.contains(Order.KEY)
        || key.isEmpty()
        || key.stream()
            .anyMatch(column -> UNORDERED.contains(DeclaredType.of(column.declared())))) {
      return new Database.Ranges(Order.SNAPSHOT, List.of(), sizes[1]);
    }
    int count = Database.Ranges.countFor(sizes[0]);
    return new Database.Ranges(
        Order.KEY, count == 1 ? List.of() : splits(key.get(0), count), sizes[1]);
  }

  /** Guesses evenly between the first and the last value, and takes the next real one for each. */
  private List<List<String>> splits(SourceColumn column, int ranges) {
    String name = MySqlConnections.quote(column.name());
    String first = value(column, "ORDER BY " + name).orElse(null);
    String last = value(column, "ORDER BY " + name + " DESC").orElse(null);
    if (first == null || last == null) {
      return List.of();
    }
    List<String> guesses =
        IntStream.range(1, ranges)
            .mapToObj(i -> between(column.type(), first, last, i, ranges))
            .flatMap(Optional::stream)
            .toList();
    // Each lies after the one before, whatever the collation makes of the guesses.
    List<List<String>> splits = new ArrayList<>();
    String previous = first;
    for (String guess : guesses) {
      Optional<String> next =
          value(
              column,
              "WHERE %s >= %s ORDER BY %1$s".formatted(name, QuerySession.literal(guess, column)));
      if (next.isPresent()
          && value(
                  column,
                  "WHERE %s > %s AND %1$s = %s"
                      .formatted(
                          name,
                          QuerySession.literal(previous, column),
                          QuerySession.literal(next.get(), column)))
              .isPresent()) {
        previous = next.get();
        splits.add(List.of(previous));
      }
    }
    return splits;
  }

  private Optional<String> value(SourceColumn column, String clauses) {
    String name = MySqlConnections.quote(column.name());
    return sql.with(
        ACTION,
        connection -> {
          try (Statement statement = connection.createStatement();
              ResultSet row =
                  statement.executeQuery(
                      "SELECT "
                          + name
                          + " FROM "
                          + MySqlConnections.quote(table.name())
                          + " "
                          + clauses
                          + " LIMIT 1")) {
            return row.next()
                ? Optional.of(
                    column.type().holdsBytes()
                        ? HexFormat.of().formatHex(row.getBytes(1))
                        : new String(row.getBytes(1), UTF_8))
                : Optional.empty();
          }
        });
  }

  /** The value that lies {@code step} of {@code steps} on the way, for numbers, text and bytes. */
  private static Optional<String> between(
      SourceType type, String first, String last, int step, int steps) {
    BinaryOperator<BigInteger> between =
        (low, high) ->
            low.add(
                high.subtract(low)
                    .multiply(BigInteger.valueOf(step))
                    .divide(BigInteger.valueOf(steps)));
    return switch (type.kind()) {
      case INT, LONG, DECIMAL ->
          Optional.of(
              between
                  .apply(new BigDecimal(first).toBigInteger(), new BigDecimal(last).toBigInteger())
                  .toString());
      case BYTES ->
          Optional.of(
              HexFormat.of()
                  .formatHex(
                      bytes(
                          between.apply(
                              number(HexFormat.of().parseHex(first)),
                              number(HexFormat.of().parseHex(last))))));
      case TEXT ->
          Optional.of(
              new String(
                      bytes(
                          between.apply(
                              number(first.getBytes(UTF_8)), number(last.getBytes(UTF_8)))),
                      US_ASCII)
                  .replaceAll("[^ -~]", "0"));
      default -> Optional.empty();
    };
  }

  private static BigInteger number(byte[] value) {
    return new BigInteger(1, Arrays.copyOf(value, PREFIX_BYTES));
  }

  private static byte[] bytes(BigInteger number) {
    byte[] marked = number.setBit(PREFIX_BYTES * Byte.SIZE).toByteArray();
    return Arrays.copyOfRange(marked, 1, marked.length);
  }
}
