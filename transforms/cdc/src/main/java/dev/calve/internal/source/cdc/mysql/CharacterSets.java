package dev.calve.internal.source.cdc.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.calve.internal.source.cdc.database.Sql;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;

/**
 * Turns a column's text into UTF-8. Java's tables differ from MySQL's in places, and lack some of
 * its character sets, so the server is asked what each character is.
 */
final class CharacterSets {
  private static final Map<String, Charset> UNICODE =
      Map.of(
          "ucs2",
          StandardCharsets.UTF_16BE,
          "utf16",
          StandardCharsets.UTF_16BE,
          "utf16le",
          StandardCharsets.UTF_16LE,
          "utf32",
          Charset.forName("UTF-32BE"));

  private final Sql sql;

  /** By character set, each character's UTF-8 by its bytes as a number. */
  private final Map<String, Map<Long, byte[]>> known = new HashMap<>();

  CharacterSets(Sql sql) {
    this.sql = sql;
  }

  byte[] toUtf8(byte[] text, String charset) {
    if (charset.startsWith("utf8")) {
      return text;
    } else if (UNICODE.containsKey(charset)) {
      return new String(text, UNICODE.get(charset)).getBytes(UTF_8);
    }
    Map<Long, byte[]> characters = known.computeIfAbsent(charset, any -> new HashMap<>());
    ByteArrayOutputStream utf8 = new ByteArrayOutputStream(text.length);
    for (ByteBuffer left = ByteBuffer.wrap(text); left.hasRemaining(); ) {
      int length = Math.min(left.remaining(), lengthOf(left, charset));
      utf8.writeBytes(
          characters.computeIfAbsent(
              BinlogEvent.bigEndian(left, length), code -> ask(code, length, charset)));
    }
    return utf8.toByteArray();
  }

  private byte[] ask(long code, int length, String charset) {
    String query =
        "SELECT coalesce(CONVERT(CONVERT(X'%s' USING %s) USING utf8mb4), '?')"
            .formatted(
                HexFormat.of().toHexDigits(code, 2 * length), MySqlConnections.quote(charset));
    return sql.one("convert text in", query, row -> row.getBytes(1));
  }

  /** The bytes of the next character. */
  private static int lengthOf(ByteBuffer text, String charset) {
    int first = text.get(text.position()) & 0xFF;
    return first <= 0x80
        ? 1
        : switch (charset) {
          case "big5", "gbk", "gb2312", "euckr" -> 2;
          case "sjis", "cp932" -> first >= 0xA0 && first < 0xE0 ? 1 : 2;
          case "ujis", "eucjpms" -> first == 0x8F ? 3 : 2;
          case "gb18030" ->
              text.remaining() > 1 && Character.isDigit(text.get(text.position() + 1)) ? 4 : 2;
          default -> 1;
        };
  }
}
