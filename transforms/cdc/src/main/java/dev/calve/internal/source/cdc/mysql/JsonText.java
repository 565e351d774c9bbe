package dev.calve.internal.source.cdc.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Base64;
import java.util.List;

/** Spells MySQL's binary JSON as the server does. */
final class JsonText {
  /**
   * An entry has a value of these types in place of its offset. Those of 32 bits fit only in a
   * large one.
   */
  private static final int LITERAL = 4;

  private static final int INT16 = 5;
  private static final int UINT16 = 6;
  private static final int INT32 = 7;
  private static final int UINT32 = 8;
  private static final int INT64 = 9;
  private static final int UINT64 = 10;
  private static final int DOUBLE = 11;
  private static final int STRING = 12;

  /** Beyond this many digits on either side of the point, a double has an exponent. */
  private static final int PLAIN_DIGITS = 15;

  private static final int MICRO_DIGITS = 6;

  private final StringBuilder text = new StringBuilder();

  private JsonText() {}

  /** A column that was added as NOT NULL has no bytes in its old rows. */
  static String of(ByteBuffer value) {
    if (!value.hasRemaining()) {
      return "null";
    }
    JsonText json = new JsonText();
    json.value(value.get(0), from(value, 1));
    return json.text.toString();
  }

  private void value(int type, ByteBuffer value) {
    switch (type) {
      case 0, 1, 2, 3 -> container(value, type < 2, type % 2 == 0 ? Short.BYTES : Integer.BYTES);
      case LITERAL -> text.append(List.of("null", "true", "false").get(value.get()));
      case INT16 -> text.append(value.getShort());
      case UINT16 -> text.append(Short.toUnsignedInt(value.getShort()));
      case INT32 -> text.append(value.getInt());
      case UINT32 -> text.append(Integer.toUnsignedLong(value.getInt()));
      case INT64 -> text.append(value.getLong());
      case UINT64 -> text.append(Long.toUnsignedString(value.getLong()));
      case DOUBLE -> text.append(number(value.getDouble()));
      case STRING -> quote(BinlogEvent.bytes(value, length(value)));
      default ->
          opaque(
              value.get() & 0xFF,
              ByteBuffer.wrap(BinlogEvent.bytes(value, length(value)))
                  .order(ByteOrder.LITTLE_ENDIAN));
    }
  }

  /** After its count and its size come an entry for each key, and one for each value. */
  private void container(ByteBuffer bytes, boolean isObject, int width) {
    int count = (int) BinlogEvent.unsigned(bytes, width);
    ByteBuffer keys = from(bytes, 2 * width);
    int valuesAt = 2 * width + (isObject ? count * (width + Short.BYTES) : 0);
    text.append(isObject ? '{' : '[');
    for (int i = 0; i < count; i++) {
      text.append(i == 0 ? "" : ", ");
      if (isObject) {
        quote(
            BinlogEvent.bytes(
                from(bytes, (int) BinlogEvent.unsigned(keys, width)),
                (int) BinlogEvent.unsigned(keys, Short.BYTES)));
        text.append(": ");
      }
      int entryAt = valuesAt + i * (1 + width);
      int type = bytes.get(entryAt);
      ByteBuffer entry = from(bytes, entryAt + 1);
      boolean isInPlace = type >= LITERAL && type <= (width == Short.BYTES ? UINT16 : UINT32);
      value(type, isInPlace ? entry : from(bytes, (int) BinlogEvent.unsigned(entry, width)));
    }
    text.append(isObject ? '}' : ']');
  }

  /** A value of one of the server's own types, by that type's code. */
  private void opaque(int code, ByteBuffer value) {
    switch (code) {
      case 246 -> {
        int precision = value.get();
        text.append(PackedValues.decimal(from(value, 2), precision, value.get()));
      }
      case 10 ->
          text.append('"')
              .append(PackedValues.dateTime(value.getLong(), 0), 0, "2025-01-31".length())
              .append('"');
      case 11 ->
          text.append('"').append(PackedValues.time(value.getLong(), MICRO_DIGITS)).append('"');
      case 7, 12 ->
          text.append('"').append(PackedValues.dateTime(value.getLong(), MICRO_DIGITS)).append('"');
      default ->
          text.append("\"base64:type")
              .append(code)
              .append(':')
              .append(
                  Base64.getMimeEncoder(76, new byte[] {'\n'})
                      .encodeToString(BinlogEvent.bytes(value, value.remaining())))
              .append('"');
    }
  }

  private void quote(byte[] utf8) {
    text.append('"');
    new String(utf8, UTF_8)
        .chars()
        .forEach(
            each -> {
              int escape = "\"\\\b\f\n\r\t".indexOf(each);
              if (escape >= 0) {
                text.append('\\').append("\"\\bfnrt".charAt(escape));
              } else {
                text.append(each < ' ' ? "\\u%04x".formatted(each) : String.valueOf((char) each));
              }
            });
    text.append('"');
  }

  /** With the fewest digits that give the same double. */
  private static String number(double value) {
    BigDecimal digits =
        new BigDecimal(NumberOutput.toString(Math.abs(value), true)).stripTrailingZeros();
    BigDecimal oneDigit = digits.round(new MathContext(1));
    digits = oneDigit.doubleValue() == Math.abs(value) ? oneDigit : digits;
    String sign = Double.compare(value, 0.0) < 0 ? "-" : "";
    int point = digits.precision() - digits.scale();
    if (point > -PLAIN_DIGITS && (point <= PLAIN_DIGITS || digits.scale() > 0)) {
      return sign + digits.setScale(Math.max(1, digits.scale())).toPlainString();
    }
    return sign
        + digits.movePointLeft(point - 1).stripTrailingZeros().toPlainString()
        + "e"
        + (point - 1);
  }

  /** Seven bits in each byte, the lowest first. */
  private static int length(ByteBuffer from) {
    int length = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = from.get();
      length |= (next & 0x7F) << shift;
      if (next >= 0) {
        return length;
      }
    }
  }

  private static ByteBuffer from(ByteBuffer bytes, int offset) {
    return bytes.slice(offset, bytes.limit() - offset).order(ByteOrder.LITTLE_ENDIAN);
  }
}
