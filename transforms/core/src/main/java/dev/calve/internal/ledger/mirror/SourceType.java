package dev.calve.internal.ledger.mirror;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * How a database spells the values of a column. Its copy and its log are brought to one spelling.
 *
 * @param precision a decimal's digits, or the bits of a bit string
 * @param element that of an array
 * @param delimiter between an array's elements
 */
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
public record SourceType(
    Kind kind, int precision, int scale, @Nullable SourceType element, char delimiter) {
  /** The names are stored. A value is text unless it is said here. */
  public enum Kind {
    BOOLEAN,
    INT,
    LONG,
    FLOAT,
    DOUBLE,
    DECIMAL,
    /** A decimal with no fixed scale. */
    NUMERIC,
    /** Digits among a currency's signs. */
    MONEY,
    TEXT,
    JSON,
    UUID,
    /** Not text. */
    BYTES,
    /** PostgreSQL's bytea. */
    HEX,
    /** Of a type that Calve does not know. Its column holds the text as bytes. */
    OPAQUE,
    DATE,
    TIME,
    TIME_WITH_OFFSET,
    TIMESTAMP,
    INSTANT,
    INTERVAL,
    /** Zeros and ones, so many each time. */
    BITS,
    /** Any number of zeros and ones. */
    VARYING_BITS,
    HSTORE,
    /** Two numbers in parentheses. */
    POINT,
    /** PostGIS's extended well-known binary, in hexadecimal. */
    EWKB,
    /** MySQL's bytes: an SRID and well-known binary. */
    GEOMETRY,
    /** The same, of a point. */
    GEOMETRY_POINT,
    /** Numbers in square brackets. */
    VECTOR,
    HALF_VECTOR,
    SPARSE_VECTOR,
    /** MySQL's bytes: floats of four bytes each. */
    PACKED_VECTOR,
    ARRAY
  }

  public static SourceType of(Kind kind) {
    return sized(kind, 0, 0);
  }

  public static SourceType sized(Kind kind, int precision, int scale) {
    return new SourceType(kind, precision, scale, null, '\0');
  }

  public static SourceType arrayOf(SourceType element, char delimiter) {
    return new SourceType(Kind.ARRAY, 0, 0, element, delimiter);
  }

  /** The type of its values, or of an array's elements. */
  public SourceType leaf() {
    return element == null ? this : element.leaf();
  }

  public boolean holdsBytes() {
    return kind == Kind.BYTES
        || kind == Kind.GEOMETRY
        || kind == Kind.GEOMETRY_POINT
        || kind == Kind.PACKED_VECTOR;
  }
}
