package dev.calve.internal.sql.expression;

import java.util.Locale;
import java.util.function.DoublePredicate;
import java.util.stream.IntStream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** The functions with a fixed signature. */
public enum Scalar {
  UPPER("t:t"),
  LOWER("t:t"),
  LENGTH("w:t"),
  SUBSTRING("t:tw|w"),
  POSITION("w:tt"),
  LEFT("t:tw"),
  RIGHT("t:tw"),
  TRIM("t:t|t"),
  LTRIM("t:t|t"),
  RTRIM("t:t|t"),
  LPAD("t:tw|t"),
  RPAD("t:tw|t"),
  REPLACE("t:ttt"),
  SPLIT_PART("t:ttw"),
  /** The operator {@code ||}. */
  JOIN("t:tt"),
  CONCAT("t:t*"),
  CONCAT_WS("t:tt*"),
  STARTS_WITH("b:tt"),
  ENDS_WITH("b:tt"),
  LIKE("b:tt|t"),
  ILIKE("b:tt|t"),
  REGEXP_LIKE("b:tt|t"),
  REGEXP_EXTRACT("t:tt|w"),
  REGEXP_REPLACE("t:ttt|t"),
  PARSE_URL("t:tt|t"),
  URL_DECODE("t:t"),
  TRY_URL_DECODE("t:t"),
  MD5("t:t"),
  SHA256("t:t"),
  POWER("f:ff"),
  SQRT("f:f"),
  EXP("f:f"),
  LN("f:f"),
  LOG10("f:f");

  private final char result;
  private final String parameters;
  private final int required;
  private final boolean repeats;

  /**
   * A signature is the result and the parameters: t for text, w whole, f floating and b boolean.
   * Those after a bar are optional, and a star repeats the last.
   */
  Scalar(String signature) {
    result = signature.charAt(0);
    parameters = signature.substring(2).replaceAll("[|*]", "");
    required = signature.contains("|") ? signature.indexOf('|') - 2 : parameters.length();
    repeats = signature.endsWith("*");
  }

  public Type result() {
    return type(result);
  }

  public Type parameter(int index) {
    return type(parameters.charAt(Math.min(index, parameters.length() - 1)));
  }

  public int minArguments() {
    return required;
  }

  public int maxArguments() {
    return repeats ? Integer.MAX_VALUE : parameters.length();
  }

  /** Whether nulls are passed to the function. Otherwise a null operand makes the result null. */
  boolean takesNulls() {
    return repeats;
  }

  @Nullable Object apply(Arguments a) {
    return switch (this) {
      case UPPER -> a.text(0).toUpperCase(Locale.ROOT);
      case LOWER -> a.text(0).toLowerCase(Locale.ROOT);
      case LENGTH -> Text.length(a.text(0));
      case SUBSTRING ->
          a.count() > 2
              ? Text.substring(a.text(0), a.whole(1), a.whole(2))
              : Text.substring(a.text(0), Math.max(1, a.whole(1)), Long.MAX_VALUE);
      case POSITION -> Text.position(a.text(0), a.text(1));
      case LEFT -> Text.left(a.text(0), a.whole(1));
      case RIGHT -> Text.right(a.text(0), a.whole(1));
      case TRIM, LTRIM, RTRIM -> Text.trim(a.text(0), a.text(1, " "), this != RTRIM, this != LTRIM);
      case LPAD, RPAD -> Text.pad(a, this == LPAD);
      case REPLACE -> Text.replace(a);
      case SPLIT_PART -> Text.part(a.text(0), a.text(1), a.whole(2));
      case JOIN, CONCAT -> Text.join(a, 0, "");
      case CONCAT_WS -> a.isNull(0) ? null : Text.join(a, 1, a.text(0));
      case STARTS_WITH -> a.text(0).startsWith(a.text(1));
      case ENDS_WITH -> a.text(0).endsWith(a.text(1));
      case LIKE, ILIKE -> Text.like(a.text(0), a.text(1), a.text(2, ""), this == ILIKE);
      case REGEXP_LIKE -> a.regex(a.text(2, "")).isIn(a.text(0));
      case REGEXP_EXTRACT -> a.regex("").extract(a.text(0), a.count() > 2 ? a.whole(2) : 0);
      case REGEXP_REPLACE -> a.regex(a.text(3, "")).replace(a.text(0), a.text(2), a::checkLength);
      case PARSE_URL -> Urls.part(a.text(0), a.text(1), a.count() > 2 ? a.text(2) : null);
      case URL_DECODE, TRY_URL_DECODE -> Urls.decode(a.text(0), this == TRY_URL_DECODE);
      case MD5 -> DigestUtils.md5Hex(a.text(0));
      case SHA256 -> DigestUtils.sha256Hex(a.text(0));
      // StrictMath gives the same on every machine, so a replay does too.
      case POWER -> real(a, power(a.floating(0), a.floating(1)));
      case SQRT -> real(a, StrictMath.sqrt(a.floating(0)));
      case EXP -> real(a, StrictMath.exp(a.floating(0)));
      case LN -> real(a, StrictMath.log(a.floating(0)));
      case LOG10 -> real(a, StrictMath.log10(a.floating(0)));
    };
  }

  /** Java gives NaN where 1 or -1 meets a power that is not finite, but SQL engines give 1. */
  private static double power(double base, double exponent) {
    // Calcite rewrites SQRT to a power of 0.5.
    if (exponent == 0.5) {
      return StrictMath.sqrt(base);
    }
    return base == 1 || (base == -1 && Double.isInfinite(exponent))
        ? 1
        : StrictMath.pow(base, exponent);
  }

  /** A result may be NaN or infinite only if an argument is. */
  private double real(Arguments a, double value) {
    DoublePredicate explains = Double.isNaN(value) ? Double::isNaN : Double::isInfinite;
    if (!Double.isFinite(value)
        && IntStream.range(0, a.count()).mapToDouble(a::floating).noneMatch(explains)) {
      throw new RowFailure((this == POWER ? "POWER or SQRT" : name()) + " has no finite result");
    }
    return value;
  }

  private static Type type(char code) {
    return switch (code) {
      case 't' -> Types.StringType.get();
      case 'w' -> Types.LongType.get();
      case 'f' -> Types.DoubleType.get();
      default -> Types.BooleanType.get();
    };
  }
}
