package dev.calve.internal.source.cdc.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.calve.internal.ledger.mirror.Definition;
import dev.calve.internal.ledger.mirror.SourceColumn;
import dev.calve.internal.ledger.mirror.TableName;
import dev.calve.internal.source.cdc.database.Log;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A table as the binlog describes it: by its columns' types, without their names. */
record TableMap(TableName name, String table, List<Column> columns) implements Log.Shape {
  static final int NULL = -1;

  /**
   * A column's type, and what its values' lengths depend on.
   *
   * @param size by type: a decimal's digits, a fraction's, a number of bits, the most bytes of a
   *     text, or the bytes of an enum or of a blob's length
   */
  record Column(DeclaredType type, int size, int scale) {}

  static TableMap parse(ByteBuffer body, Function<TableName, String> logIds) {
    TableName name = new TableName(text(body), text(body));
    byte[] codes = BinlogEvent.bytes(body, (int) BinlogEvent.packed(body));
    BinlogEvent.packed(body);
    List<Column> columns = new ArrayList<>();
    for (byte code : codes) {
      Column column = column(DeclaredType.ofCode(code & 0xFF), body);
      columns.add(column);
      if (column.type == DeclaredType.UNKNOWN) {
        break;
      }
    }
    return new TableMap(name, logIds.apply(name), columns);
  }

  boolean isReadable() {
    return columns.get(columns.size() - 1).type != DeclaredType.UNKNOWN;
  }

  /** It may have further columns at its end, which the user may not see. */
  @Override
  public Optional<Log.Located> locate(Definition definition, @Nullable Definition proven) {
    List<SourceColumn> mirrored = definition.mirrored();
    return definition.columns().stream()
            .allMatch(
                column ->
                    column.number() <= columns.size()
                        && columns.get(column.number() - 1).type
                            == DeclaredType.of(column.declared()))
        ? Optional.of(
            new Log.Located(
                mirrored, mirrored.stream().mapToInt(column -> column.number() - 1).toArray()))
        : Optional.empty();
  }

  /**
   * Passes over a row, and returns for each value where it begins, or {@link #NULL}, and its
   * length.
   */
  int[] findCells(ByteBuffer body) {
    int nullsAt = body.position();
    BinlogEvent.skip(body, (columns.size() + 7) / Byte.SIZE);
    int[] cells = new int[2 * columns.size()];
    for (int i = 0; i < columns.size(); i++) {
      if ((body.get(nullsAt + i / Byte.SIZE) >> (i % Byte.SIZE) & 1) != 0) {
        cells[2 * i] = NULL;
      } else {
        cells[2 * i + 1] = length(columns.get(i), body);
        cells[2 * i] = body.position();
        BinlogEvent.skip(body, cells[2 * i + 1]);
      }
    }
    return cells;
  }

  private static int length(Column column, ByteBuffer body) {
    int fraction = (column.size + 1) / 2;
    return switch (column.type) {
      case TINYINT, YEAR -> 1;
      case SMALLINT -> 2;
      case MEDIUMINT, DATE -> 3;
      case INT, FLOAT -> 4;
      case BIGINT, DOUBLE -> 8;
      case TIME -> 3 + fraction;
      case TIMESTAMP -> 4 + fraction;
      case DATETIME -> 5 + fraction;
      case DECIMAL -> PackedValues.decimalBytes(column.size, column.scale);
      case BIT -> (column.size + 7) / Byte.SIZE;
      case ENUM, SET -> column.size;
      case CHAR, VARCHAR -> (int) BinlogEvent.unsigned(body, column.size > 0xFF ? 2 : 1);
      case BLOB, JSON, GEOMETRY, VECTOR -> (int) BinlogEvent.unsigned(body, column.size);
      case UNKNOWN -> throw new IllegalStateException("Cannot measure a value of an unknown type.");
    };
  }

  private static Column column(DeclaredType type, ByteBuffer metadata) {
    return switch (type) {
      case FLOAT, DOUBLE, TIME, TIMESTAMP, DATETIME, BLOB, JSON, GEOMETRY, VECTOR ->
          new Column(type, metadata.get(), 0);
      case DECIMAL -> new Column(type, metadata.get(), metadata.get());
      case VARCHAR -> new Column(type, metadata.getShort() & 0xFFFF, 0);
      case BIT -> new Column(type, metadata.get() + Byte.SIZE * metadata.get(), 0);
      case CHAR -> {
        // Enums and sets come as this type too. Two bits of the real type, inverted, are the
        // length's highest.
        int real = metadata.get() & 0xFF;
        yield new Column(
            DeclaredType.ofCode(real | 0x30), (~real & 0x30) << 4 | (metadata.get() & 0xFF), 0);
      }
      default -> new Column(type, 0, 0);
    };
  }

  private static String text(ByteBuffer body) {
    String text = new String(BinlogEvent.bytes(body, (int) BinlogEvent.packed(body)), UTF_8);
    body.get();
    return text;
  }
}
