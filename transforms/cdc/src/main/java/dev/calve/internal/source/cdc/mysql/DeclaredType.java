package dev.calve.internal.source.cdc.mysql;

import dev.calve.internal.ledger.mirror.SourceType;
import dev.calve.internal.ledger.mirror.SourceType.Kind;
import java.util.Arrays;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** MySQL's types, with the code that each has in the binlog. */
enum DeclaredType {
  TINYINT(1, "tinyint"),
  SMALLINT(2, "smallint"),
  INT(3, "int"),
  FLOAT(4, "float"),
  DOUBLE(5, "double"),
  BIGINT(8, "bigint"),
  MEDIUMINT(9, "mediumint"),
  DATE(10, "date"),
  YEAR(13, "year"),
  VARCHAR(15, "varchar|varbinary"),
  BIT(16, "bit"),
  TIMESTAMP(17, "timestamp"),
  DATETIME(18, "datetime"),
  TIME(19, "time"),
  VECTOR(242, "vector"),
  JSON(245, "json"),
  DECIMAL(246, "decimal"),
  ENUM(247, "enum"),
  SET(248, "set"),
  BLOB(252, "(tiny|medium|long)?(blob|text)"),
  CHAR(254, "char|binary"),
  GEOMETRY(255, "geometry|geomcollection|(multi)?(point|linestring|polygon)"),
  UNKNOWN(-1, ".*");

  private static final Pattern LABEL = Pattern.compile("(?s)'((?:[^']|'')*+)'");
  private static final Pattern ESCAPE = Pattern.compile("(?s)\\\\(.)|''");
  private static final int UNSIGNED_DIGITS = 20;

  private final int code;
  private final Pattern names;

  DeclaredType(int code, String names) {
    this.code = code;
    this.names = Pattern.compile("(?s)(?:" + names + ")(?:[( ].*)?");
  }

  /** Takes a type as the catalog spells it, such as {@code int unsigned}. */
  static DeclaredType of(String declared) {
    return Arrays.stream(values())
        .filter(type -> type.names.matcher(declared).matches())
        .findFirst()
        .orElseThrow();
  }

  static DeclaredType ofCode(int code) {
    return Arrays.stream(values()).filter(type -> type.code == code).findFirst().orElse(UNKNOWN);
  }

  static boolean isUnsigned(String declared) {
    return declared.contains(" unsigned");
  }

  /** Null unless it is an enum or a set. */
  static @Nullable List<String> labels(String declared) {
    return of(declared) != ENUM && of(declared) != SET
        ? null
        : LABEL
            .matcher(declared)
            .results()
            .map(label -> ESCAPE.matcher(label.group(1)).replaceAll(DeclaredType::unescape))
            .toList();
  }

  /** {@code length} is in characters, and {@code precision} in digits or bits. */
  SourceType sourceType(String declared, boolean isText, int length, int precision, int scale) {
    return switch (this) {
      case TINYINT, SMALLINT, MEDIUMINT, YEAR -> SourceType.of(Kind.INT);
      case INT -> SourceType.of(isUnsigned(declared) ? Kind.LONG : Kind.INT);
      case BIGINT ->
          isUnsigned(declared)
              ? SourceType.sized(Kind.DECIMAL, UNSIGNED_DIGITS, 0)
              : SourceType.of(Kind.LONG);
      case FLOAT -> SourceType.of(Kind.FLOAT);
      case DOUBLE -> SourceType.of(Kind.DOUBLE);
      case DECIMAL -> SourceType.sized(Kind.DECIMAL, precision, scale);
      case BIT ->
          precision == 1 ? SourceType.of(Kind.BOOLEAN) : SourceType.sized(Kind.BITS, precision, 0);
      case DATE -> SourceType.of(Kind.DATE);
      case TIME -> SourceType.of(Kind.TIME);
      case DATETIME -> SourceType.of(Kind.TIMESTAMP);
      case TIMESTAMP -> SourceType.of(Kind.INSTANT);
      case CHAR, VARCHAR -> SourceType.sized(isText ? Kind.TEXT : Kind.BYTES, length, 0);
      case BLOB -> SourceType.of(isText ? Kind.TEXT : Kind.BYTES);
      case ENUM, SET -> SourceType.of(Kind.TEXT);
      case JSON -> SourceType.of(Kind.JSON);
      case GEOMETRY ->
          SourceType.of(declared.equals("point") ? Kind.GEOMETRY_POINT : Kind.GEOMETRY);
      case VECTOR -> SourceType.of(Kind.PACKED_VECTOR);
      case UNKNOWN -> SourceType.of(Kind.BYTES);
    };
  }

  private static String unescape(MatchResult escape) {
    return Matcher.quoteReplacement(
        escape.group(1) == null
            ? "'"
            : switch (escape.group(1)) {
              case "0" -> "\0";
              case "n" -> "\n";
              case "r" -> "\r";
              default -> escape.group(1);
            });
  }
}
