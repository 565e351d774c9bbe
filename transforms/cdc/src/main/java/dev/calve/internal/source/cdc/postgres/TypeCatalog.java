package dev.calve.internal.source.cdc.postgres;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.ledger.mirror.SourceType;
import dev.calve.internal.ledger.mirror.SourceType.Kind;
import dev.calve.internal.source.cdc.database.Sql;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** PostgreSQL's types: those of some columns, and all that they are made of. */
final class TypeCatalog {
  /** A type's facts are what its values' text depends on, and what can change without a rewrite. */
  private static final String TYPES =
      """
      WITH RECURSIVE used (oid) AS (
        SELECT unnest(?::oid[]) UNION SELECT unnest(%1$s) FROM used JOIN pg_type t ON t.oid = used.oid)
      SELECT t.oid, typname, typnamespace = 'pg_catalog'::regnamespace, typtype, typbasetype, typtypmod,
        CASE WHEN typoutput = 'array_out'::regproc THEN typelem END, typdelim, %1$s::bigint[],
        ARRAY(SELECT format('label %%s %%s', e.oid, enumlabel) FROM pg_enum e WHERE enumtypid = t.oid
              UNION ALL
              SELECT format('fields %%s %%s', t.oid, array_agg(attnum ORDER BY attnum)) FROM pg_attribute
              WHERE attrelid = typrelid AND attnum > 0 AND NOT attisdropped HAVING count(*) > 0),
        scale(0::money::numeric)
      FROM used JOIN pg_type t ON t.oid = used.oid
      """
          .formatted(
              """
              (ARRAY[typbasetype, typelem]
                || ARRAY(SELECT atttypid FROM pg_attribute WHERE attrelid = typrelid AND attnum > 0)
                || ARRAY(SELECT rngsubtype FROM pg_range WHERE t.oid IN (rngtypid, rngmultitypid)))
              """);

  /** A type's modifier counts the four bytes of a value's header. */
  private static final int HEADER = 4;

  private final Map<Long, Entry> byOid = new HashMap<>();

  private record Entry(
      long oid,
      String name,
      boolean isBuiltIn,
      char kind,
      long base,
      int modifier,
      long element,
      char delimiter,
      List<Long> parts,
      List<String> facts,
      int moneyScale) {}

  static TypeCatalog read(Sql sql, long[] oids) {
    TypeCatalog types = new TypeCatalog();
    sql.query(
            "list the types of",
            TYPES,
            row ->
                new Entry(
                    row.getLong(1),
                    row.getString(2),
                    row.getBoolean(3),
                    row.getString(4).charAt(0),
                    row.getLong(5),
                    row.getInt(6),
                    row.getLong(7),
                    row.getString(8).charAt(0),
                    List.of((Long[]) row.getArray(9).getArray()),
                    List.of((String[]) row.getArray(10).getArray()),
                    row.getInt(11)),
            (Object) oids)
        .forEach(entry -> types.byOid.put(entry.oid, entry));
    return types;
  }

  /** A type as the log names it. */
  static String declared(long oid, int modifier) {
    return oid + ":" + modifier;
  }

  SourceType of(long oid, int modifier) {
    Entry type = requireNonNull(byOid.get(oid));
    if (type.kind == 'd') {
      return of(type.base, type.modifier);
    } else if (type.element != 0) {
      return SourceType.arrayOf(
          of(type.element, modifier), requireNonNull(byOid.get(type.element)).delimiter);
    } else if (type.kind == 'e') {
      return SourceType.of(Kind.TEXT);
    }
    return type.isBuiltIn
        ? builtIn(type, modifier)
        : SourceType.of(type.kind == 'b' ? ofExtension(type.name) : Kind.OPAQUE);
  }

  List<String> factsOf(long oid) {
    Entry type = byOid.get(oid);
    return type == null
        ? List.of()
        : Stream.concat(
                type.facts.stream(), type.parts.stream().flatMap(part -> factsOf(part).stream()))
            .toList();
  }

  private static SourceType builtIn(Entry type, int modifier) {
    return switch (type.name) {
      // The scale has 11 bits, with a sign.
      case "numeric" ->
          modifier < HEADER
              ? SourceType.of(Kind.NUMERIC)
              : SourceType.sized(
                  Kind.DECIMAL, (modifier - HEADER) >> 16, (modifier - HEADER) << 21 >> 21);
      case "money" -> SourceType.sized(Kind.MONEY, 0, type.moneyScale);
      case "varchar", "bpchar" -> SourceType.sized(Kind.TEXT, Math.max(0, modifier - HEADER), 0);
      case "bit" ->
          modifier == 1
              ? SourceType.of(Kind.BOOLEAN)
              : SourceType.sized(Kind.BITS, Math.max(0, modifier), 0);
      case "varbit" -> SourceType.sized(Kind.VARYING_BITS, Math.max(0, modifier), 0);
      default -> SourceType.of(type.kind == 'r' ? Kind.TEXT : unsized(type.name));
    };
  }

  private static Kind unsized(String name) {
    return switch (name) {
      case "bool" -> Kind.BOOLEAN;
      case "int2", "int4" -> Kind.INT;
      case "int8", "oid" -> Kind.LONG;
      case "float4" -> Kind.FLOAT;
      case "float8" -> Kind.DOUBLE;
      case "text", "char", "name", "xml", "inet", "cidr", "macaddr", "macaddr8" -> Kind.TEXT;
      case "json", "jsonb" -> Kind.JSON;
      case "uuid" -> Kind.UUID;
      case "bytea" -> Kind.HEX;
      case "date" -> Kind.DATE;
      case "time" -> Kind.TIME;
      case "timetz" -> Kind.TIME_WITH_OFFSET;
      case "timestamp" -> Kind.TIMESTAMP;
      case "timestamptz" -> Kind.INSTANT;
      case "interval" -> Kind.INTERVAL;
      case "point" -> Kind.POINT;
      default -> Kind.OPAQUE;
    };
  }

  private static Kind ofExtension(String name) {
    return switch (name) {
      case "citext", "ltree", "isbn" -> Kind.TEXT;
      case "hstore" -> Kind.HSTORE;
      case "geometry", "geography" -> Kind.EWKB;
      case "vector" -> Kind.VECTOR;
      case "halfvec" -> Kind.HALF_VECTOR;
      case "sparsevec" -> Kind.SPARSE_VECTOR;
      default -> Kind.OPAQUE;
    };
  }
}
