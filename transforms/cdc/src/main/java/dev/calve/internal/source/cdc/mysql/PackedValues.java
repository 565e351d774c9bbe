package dev.calve.internal.source.cdc.mysql;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import org.apache.commons.lang3.StringUtils;

/** Spells decimals, dates and times, from MySQL's binary forms, as the server would. */
final class PackedValues {
  private static final int GROUP_DIGITS = 9;
  private static final int FRACTION_BITS = 24;
  private static final int MICRO_DIGITS = 6;

  private PackedValues() {}

  static int decimalBytes(int precision, int scale) {
    return bytesOf(precision - scale) + bytesOf(scale);
  }

  /**
   * Groups of nine digits, from the point outwards. The first bit is set unless all are inverted.
   */
  static String decimal(ByteBuffer value, int precision, int scale) {
    byte[] bytes = BinlogEvent.bytes(value, decimalBytes(precision, scale));
    boolean isNegative = bytes[0] >= 0;
    bytes[0] ^= (byte) 0x80;
    for (int i = 0; isNegative && i < bytes.length; i++) {
      bytes[i] = (byte) ~bytes[i];
    }
    ByteBuffer groups = ByteBuffer.wrap(bytes);
    StringBuilder text = new StringBuilder(isNegative ? "-0" : "0");
    int whole = precision - scale;
    group(groups, whole % GROUP_DIGITS, text);
    for (int i = 0; i < whole / GROUP_DIGITS + scale / GROUP_DIGITS; i++) {
      group(groups, GROUP_DIGITS, text);
    }
    group(groups, scale % GROUP_DIGITS, text);
    return new BigDecimal(text.toString()).movePointLeft(scale).toPlainString();
  }

  static String date(ByteBuffer value) {
    int bits = (int) BinlogEvent.unsigned(value, 3);
    return date(new StringBuilder(), bits >> 9, bits >> 5 & 0xF, bits & 0x1F).toString();
  }

  static String dateTime(ByteBuffer value, int digits) {
    long whole = BinlogEvent.bigEndian(value, 5) - (1L << 39);
    return dateTime(whole << FRACTION_BITS | micros(value, digits), digits);
  }

  /** The seconds since 1970, where zero stands for the zero date. */
  static String timestamp(ByteBuffer value, int digits) {
    long seconds = BinlogEvent.bigEndian(value, Integer.BYTES);
    long micros = micros(value, digits);
    if (seconds == 0 && micros == 0) {
      return dateTime(0, digits);
    }
    LocalDateTime time = LocalDateTime.ofEpochSecond(seconds, 0, ZoneOffset.UTC);
    StringBuilder text =
        date(new StringBuilder(), time.getYear(), time.getMonthValue(), time.getDayOfMonth())
            .append(' ');
    return clock(
        text, time.getHour() << 12 | time.getMinute() << 6 | time.getSecond(), micros, digits);
  }

  /** With its fraction it is one number, whose middle stands for zero. */
  static String time(ByteBuffer value, int digits) {
    int fractionBits = (digits + 1) / 2 * Byte.SIZE;
    int bits = FRACTION_BITS + fractionBits;
    long signed = BinlogEvent.bigEndian(value, bits / Byte.SIZE) - (1L << (bits - 1));
    long size = Math.abs(signed);
    return time(
        Long.signum(signed)
            * (size >> fractionBits << FRACTION_BITS
                | toMicros(size & ((1L << fractionBits) - 1), digits)),
        digits);
  }

  /** Takes the form that a time has in the server's memory, and in JSON. */
  static String time(long packed, int digits) {
    long size = Math.abs(packed);
    return clock(
        new StringBuilder(packed < 0 ? "-" : ""), size >> FRACTION_BITS, size & 0xFF_FFFF, digits);
  }

  /** The same, of a date and a time. A year has 13 months, with the zero one. */
  static String dateTime(long packed, int digits) {
    long day = packed >> (FRACTION_BITS + 17);
    StringBuilder text =
        date(new StringBuilder(), (day >> 5) / 13, (day >> 5) % 13, day & 0x1F).append(' ');
    return clock(text, packed >> FRACTION_BITS & 0x1_FFFF, packed & 0xFF_FFFF, digits);
  }

  private static long micros(ByteBuffer value, int digits) {
    return toMicros(BinlogEvent.bigEndian(value, (digits + 1) / 2), digits);
  }

  /** A byte holds two digits. */
  private static long toMicros(long fraction, int digits) {
    return fraction * (digits <= 2 ? 10_000 : digits <= 4 ? 100 : 1);
  }

  private static StringBuilder date(StringBuilder text, long year, long month, long day) {
    return padded(padded(padded(text, year, 4).append('-'), month, 2).append('-'), day, 2);
  }

  private static String clock(StringBuilder text, long bits, long micros, int digits) {
    padded(
        padded(padded(text, bits >> 12, 2).append(':'), bits >> 6 & 0x3F, 2).append(':'),
        bits & 0x3F,
        2);
    if (digits > 0) {
      padded(text.append('.'), micros, MICRO_DIGITS)
          .setLength(text.length() - MICRO_DIGITS + digits);
    }
    return text.toString();
  }

  private static void group(ByteBuffer from, int digits, StringBuilder to) {
    if (digits > 0) {
      padded(to, BinlogEvent.bigEndian(from, bytesOf(digits)), digits);
    }
  }

  private static int bytesOf(int digits) {
    return digits / GROUP_DIGITS * Integer.BYTES + (digits % GROUP_DIGITS + 1) / 2;
  }

  private static StringBuilder padded(StringBuilder text, long number, int digits) {
    return text.append(StringUtils.leftPad(Long.toString(number), digits, '0'));
  }
}
