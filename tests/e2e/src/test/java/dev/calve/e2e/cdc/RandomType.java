package dev.calve.e2e.cdc;

import dev.calve.internal.column.PlainJson;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;

/**
 * A column's type, with random values for it.
 *
 * @param asMirrored an expression of the column {@code $} for the value that the manual promises
 */
record RandomType(String declared, String asMirrored, Function<Random, String> literal) {
  static final List<RandomType> POSTGRES =
      List.of(
          plain("boolean", r -> String.valueOf(r.nextBoolean())),
          plain("smallint", r -> quote((short) r.nextInt())),
          plain("int", r -> quote(r.nextInt())),
          plain("bigint", r -> quote(r.nextLong() >> r.nextInt(64))),
          new RandomType("real", "$::float8", r -> quote((float) real(r, 30))),
          plain("float8", r -> quote(real(r, 300))),
          plain("numeric(30,9)", r -> quote(decimal(r, 9))),
          plain("numeric", r -> quote(decimal(r, r.nextInt(12)))),
          new RandomType("money", "$::numeric", r -> quote(BigDecimal.valueOf(r.nextInt(), 2))),
          plain("text", r -> quote(text(r, r.nextInt(30) == 0 ? 9_000 : 20))),
          plain("varchar(20)", r -> quote(text(r, 20))),
          plain("char(20)", r -> quote(text(r, 20))),
          plain("bytea", r -> quote("\\x" + hex(r, 20))),
          plain("uuid", r -> quote(new UUID(r.nextLong(), r.nextLong()))),
          new RandomType("date", "to_char($, 'YYYY-MM-DD')", r -> quote(moment(r).toLocalDate())),
          plain("time", r -> quote(moment(r).toLocalTime())),
          new RandomType(
              "timetz",
              "($ AT TIME ZONE 'UTC')::time",
              r -> quote(moment(r).toLocalTime() + "+05:45")),
          plain("timestamp", r -> quote(moment(r))),
          plain("timestamptz", r -> quote(moment(r) + "-09:30")),
          new RandomType(
              "interval",
              "'P' || extract(year FROM $) || 'Y' || extract(month FROM $) || 'M' || extract(day"
                  + " FROM $) || 'DT' || extract(hour FROM $) || 'H' || extract(minute FROM $) ||"
                  + " 'M' || trim_scale(extract(second FROM $)) || 'S'",
              r ->
                  quote(
                      "%d months %d days %s seconds"
                          .formatted(
                              r.nextInt(-30, 30),
                              r.nextInt(-2, 3),
                              BigDecimal.valueOf(r.nextLong() >> r.nextInt(24, 64), 6)
                                  .toPlainString()))),
          plain("json", r -> quote(json(r, 2))),
          plain("jsonb", r -> quote(json(r, 2))),
          plain("inet", r -> quote("10.%d.0.1/16".formatted(r.nextInt(256)))),
          plain("int8range", r -> quote("[%d,)".formatted(r.nextLong()))),
          plain("mood", r -> quote(r.nextBoolean() ? "ok" : "it's sad")),
          plain("price", r -> quote(decimal(r, 2))),
          new RandomType("varbit", "$::text", r -> quote(Long.toBinaryString(r.nextLong()))),
          new RandomType(
              "bit(12)",
              "substr(int4send($::int), 4, 1) || substr(int4send($::int), 3, 1)",
              r -> r.nextInt(4096) + "::bit(12)"),
          new RandomType(
              "pair",
              "convert_to($::text, 'UTF8')",
              r -> "ROW(%d, %s)".formatted(r.nextInt(), quote(text(r, 9)))),
          plain("int[]", r -> "ARRAY[%d, NULL]".formatted(r.nextInt())),
          plain(
              "text[]",
              r ->
                  "ARRAY[%s, 'NULL', NULL, %s]"
                      .formatted(quote("x" + text(r, 9)), quote(text(r, 9) + " "))));

  static final List<RandomType> MYSQL =
      List.of(
          new RandomType("tinyint(1)", "$ + 0", r -> quote((byte) r.nextInt())),
          plain("smallint unsigned", r -> quote(r.nextInt(1 << 16))),
          plain("mediumint", r -> quote(r.nextInt() >> 8)),
          plain("int unsigned", r -> Integer.toUnsignedString(r.nextInt())),
          plain("bigint", r -> quote(r.nextLong() >> r.nextInt(64))),
          plain("bigint unsigned", r -> Long.toUnsignedString(r.nextLong())),
          new RandomType("float", "$ * 1e0", r -> quote((float) real(r, 30))),
          plain("double", r -> quote(real(r, 300))),
          plain("decimal(30,9)", r -> quote(decimal(r, 9))),
          plain("decimal(21,2)", r -> quote(decimal(r, 2))),
          plain("text", r -> quote(text(r, r.nextInt(30) == 0 ? 9_000 : 20))),
          plain("varchar(100)", r -> quote(text(r, 20))),
          plain("char(90)", r -> quote(text(r, 20))),
          plain("varchar(20) CHARSET utf16", r -> quote(text(r, 20))),
          new RandomType(
              "varchar(20) CHARSET latin1",
              "CONVERT($ USING utf8mb4)",
              r -> "_latin1 X'" + hex(r, 20) + "'"),
          plain("varchar(20) CHARSET cp1251", r -> quote("щ€" + r.nextInt())),
          plain("varchar(20) CHARSET sjis", r -> quote("日本ｱ" + r.nextInt())),
          plain("binary(20)", r -> "X'" + hex(r, 20) + "'"),
          plain("mediumblob", r -> "X'" + hex(r, 300) + "'"),
          new RandomType("date", "CAST($ AS char)", r -> quote(moment(r).toLocalDate())),
          new RandomType("year", "$ + 0", r -> quote(r.nextInt(1901, 2156))),
          plain("time(6)", r -> quote(moment(r).toLocalTime())),
          plain(
              "time(1)", r -> quote(moment(r).toLocalTime().withNano(r.nextInt(10) * 100_000_000))),
          plain("datetime(6)", r -> quote(moment(r).withYear(r.nextInt(1600, 9999)))),
          plain("datetime(3)", r -> quote(moment(r).withYear(r.nextInt(1600, 9999)))),
          plain("timestamp(5) NULL", r -> quote(moment(r).withYear(r.nextInt(1971, 2037)))),
          plain("json", r -> quote(json(r, 2))),
          plain("enum('a,b', 'it''s', 'ü')", r -> String.valueOf(r.nextInt(1, 4))),
          plain("set('a', 'b c', 'ü')", r -> String.valueOf(r.nextInt(8))),
          new RandomType(
              "bit(1)", "elt($ + 1, 'false', 'true')", r -> String.valueOf(r.nextInt(2))),
          new RandomType(
              "bit(12)",
              "reverse(unhex(lpad(hex($), 4, '0')))",
              r -> String.valueOf(r.nextInt(4096))));

  private static final int[] CHARACTERS = "ab \t\n\r\\'\",{}()=>N0é中😀".codePoints().toArray();

  private static RandomType plain(String declared, Function<Random, String> literal) {
    return new RandomType(declared, "$", literal);
  }

  /** In MySQL it needs NO_BACKSLASH_ESCAPES. */
  private static String quote(Object value) {
    return "'" + value.toString().replace("'", "''") + "'";
  }

  private static String text(Random random, int most) {
    int[] points =
        random
            .ints(random.nextInt(most + 1), 0, CHARACTERS.length)
            .map(i -> CHARACTERS[i])
            .toArray();
    return new String(points, 0, points.length);
  }

  private static String hex(Random random, int most) {
    byte[] bytes = new byte[random.nextInt(most + 1)];
    random.nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }

  private static double real(Random random, int mostExponent) {
    return random.nextGaussian()
        * Math.pow(10, random.nextInt(-mostExponent, mostExponent) >> random.nextInt(6));
  }

  private static String decimal(Random random, int scale) {
    return BigDecimal.valueOf(random.nextLong() >> random.nextInt(5, 64), scale).toPlainString();
  }

  private static LocalDateTime moment(Random random) {
    return LocalDate.of(2, 1, 1)
        .plusDays(random.nextInt(3_650_000))
        .atStartOfDay()
        .plus(random.nextLong(86_400_000_000L), ChronoUnit.MICROS);
  }

  private static String json(Random random, int depth) {
    return switch (random.nextInt(depth == 0 ? 4 : 7)) {
      case 0 -> PlainJson.write(text(random, 9));
      case 1 -> String.valueOf(random.nextLong() >> random.nextInt(64));
      case 2 -> String.valueOf(real(random, 30));
      case 3 -> List.of("true", "false", "null").get(random.nextInt(3));
      case 4 -> "[" + json(random, depth - 1) + ",  " + json(random, depth - 1) + "]";
      default ->
          "{%s: %s, \"k\":%s}"
              .formatted(
                  PlainJson.write(text(random, 5)),
                  json(random, depth - 1),
                  json(random, depth - 1));
    };
  }
}
