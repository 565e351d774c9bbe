package dev.calve.internal.source.cdc.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.calve.internal.format.mirror.Cells;
import dev.calve.internal.ledger.mirror.SourceColumn;
import dev.calve.internal.ledger.mirror.TableName;
import dev.calve.internal.source.cdc.database.Sql;
import dev.calve.internal.source.cdc.database.TableBusyException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;

/**
 * Brings a value of the binlog to the spelling that a query gives it, so that both have one
 * conversion.
 */
final class CellText {
  private static final int MOST_LABELS = 10_000;
  private static final int FIRST_YEAR = 1900;

  private final Sql sql;
  private final CharacterSets characterSets;
  private final Map<List<Object>, String> labels = new HashMap<>();

  CellText(Sql sql) {
    this.sql = sql;
    this.characterSets = new CharacterSets(sql);
  }

  void add(
      TableName table, SourceColumn column, TableMap.Column logged, ByteBuffer value, Cells to) {
    int size = logged.size();
    switch (logged.type()) {
      case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT ->
          to.add(whole(value, DeclaredType.isUnsigned(column.declared())));
      case YEAR ->
          to.add(Integer.toString(value.get(0) == 0 ? 0 : FIRST_YEAR + (value.get(0) & 0xFF)));
      case FLOAT -> to.add(Double.toString(value.getFloat()));
      case DOUBLE -> to.add(Double.toString(value.getDouble()));
      case DECIMAL -> to.add(PackedValues.decimal(value, size, logged.scale()));
      case DATE -> to.add(PackedValues.date(value));
      case TIME -> to.add(PackedValues.time(value, size));
      case DATETIME -> to.add(PackedValues.dateTime(value, size));
      case TIMESTAMP -> to.add(PackedValues.timestamp(value, size));
      case BIT ->
          to.add(
              StringUtils.leftPad(
                  Long.toBinaryString(BinlogEvent.bigEndian(value, value.remaining())), size, '0'));
      case ENUM, SET ->
          to.add(label(table, column, logged.type(), BinlogEvent.unsigned(value, size)));
      case JSON -> to.add(JsonText.of(value));
      case CHAR, VARCHAR, BLOB, GEOMETRY, VECTOR, UNKNOWN -> {
        byte[] bytes = BinlogEvent.bytes(value, value.remaining());
        if (column.charset() != null) {
          to.add(characterSets.toUtf8(bytes, column.charset()));
        } else {
          // The log leaves out the zeros that fill a BINARY.
          to.add(logged.type() == DeclaredType.CHAR ? Arrays.copyOf(bytes, size) : bytes);
        }
      }
    }
  }

  private static String whole(ByteBuffer value, boolean isUnsigned) {
    int spare = Long.SIZE - Byte.SIZE * value.remaining();
    long bits = BinlogEvent.unsigned(value, value.remaining());
    return isUnsigned ? Long.toUnsignedString(bits) : Long.toString(bits << spare >> spare);
  }

  private String label(TableName table, SourceColumn column, DeclaredType type, long number) {
    List<String> all = requireNonNull(column.labels());
    String text =
        type == DeclaredType.ENUM
            ? (number < 1 || number > all.size() ? "" : all.get((int) number - 1))
            : IntStream.range(0, all.size())
                .filter(i -> (number >> i & 1) != 0)
                .mapToObj(all::get)
                .collect(joining(","));
    return text.indexOf('?') < 0 ? text : fromRow(table, column, number).orElse(text);
  }

  /** The catalog has a question mark for each character of four bytes, such as an emoji. */
  private Optional<String> fromRow(TableName table, SourceColumn column, long number) {
    List<Object> key = List.of(table, column, number);
    if (!labels.containsKey(key)) {
      if (labels.size() >= MOST_LABELS) {
        labels.clear();
      }
      try {
        sql.first(
                "read " + table + " from",
                "SELECT %1$s FROM %2$s WHERE %1$s + 0 = %3$s LIMIT 1"
                    .formatted(
                        MySqlConnections.quote(column.name()),
                        MySqlConnections.quote(table),
                        Long.toUnsignedString(number)),
                row -> row.getString(1))
            .ifPresent(label -> labels.put(key, label));
      } catch (TableBusyException aboutToBeCopiedAgain) {
        return Optional.empty();
      }
    }
    return Optional.ofNullable(labels.get(key));
  }
}
