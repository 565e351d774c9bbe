package dev.calve.internal.format.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.calve.internal.ledger.mirror.SourceType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The types of extensions and of geometry, as plain Java maps and lists. */
final class CompoundValues {
  private static final String QUOTED = "\"((?:[^\"\\\\]++|\\\\.)*+)\"";
  private static final Pattern HSTORE_ENTRY =
      Pattern.compile("(?s)" + QUOTED + "=>(?:NULL|" + QUOTED + ")");
  private static final int HAS_SRID = 0x2000_0000;

  /** In well-known binary, the byte order and the type come before the rest. */
  private static final int WKB_HEADER = 1 + Integer.BYTES;

  private CompoundValues() {}

  static Object parse(SourceType.Kind kind, byte[] value) {
    return switch (kind) {
      case HSTORE -> hstore(new String(value, UTF_8));
      case POINT -> point(numbers(value).map(Double::valueOf).toList());
      case EWKB -> postGis(HexFormat.of().parseHex(new String(value, UTF_8)));
      case GEOMETRY, GEOMETRY_POINT -> mySql(value, kind == SourceType.Kind.GEOMETRY_POINT);
      case VECTOR -> numbers(value).map(Double::valueOf).toList();
      case HALF_VECTOR -> numbers(value).map(Float::valueOf).toList();
      case SPARSE_VECTOR -> sparse(numbers(value).toList());
      case PACKED_VECTOR ->
          floats(ByteBuffer.wrap(value).order(ByteOrder.LITTLE_ENDIAN).asFloatBuffer());
      default -> throw new IllegalArgumentException(kind + " has no parts.");
    };
  }

  private static Map<String, @Nullable String> hstore(String text) {
    Map<String, @Nullable String> entries = new LinkedHashMap<>();
    for (Matcher entry = HSTORE_ENTRY.matcher(text); entry.find(); ) {
      entries.put(
          unescape(entry.group(1)), entry.group(2) == null ? null : unescape(entry.group(2)));
    }
    return entries;
  }

  private static String unescape(String quoted) {
    return quoted.replaceAll("(?s)\\\\(.)", "$1");
  }

  private static Stream<String> numbers(byte[] text) {
    return Arrays.stream(new String(text, UTF_8).split("[(){}\\[\\],:/]"))
        .filter(each -> !each.isEmpty());
  }

  private static Map<String, @Nullable Object> point(List<Double> xy) {
    ByteBuffer wkb =
        ByteBuffer.allocate(WKB_HEADER + 2 * Double.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    return geometry(
        wkb.put((byte) 1).putInt(1).putDouble(xy.get(0)).putDouble(xy.get(1)).array(), 0, true);
  }

  private static Map<String, @Nullable Object> postGis(byte[] wkb) {
    ByteBuffer fields = fieldsOf(wkb);
    return geometry(wkb, (fields.getInt(1) & HAS_SRID) == 0 ? 0 : fields.getInt(WKB_HEADER), false);
  }

  private static Map<String, @Nullable Object> mySql(byte[] value, boolean isPoint) {
    if (value.length == 0) {
      // What a column that is NOT NULL gives the rows that were there before it.
      return Map.of("wkb", value);
    }
    int srid = ByteBuffer.wrap(value).order(ByteOrder.LITTLE_ENDIAN).getInt();
    return geometry(Arrays.copyOfRange(value, Integer.BYTES, value.length), srid, isPoint);
  }

  private static Map<String, @Nullable Object> geometry(byte[] wkb, int srid, boolean isPoint) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    if (isPoint) {
      fields.put("x", fieldsOf(wkb).getDouble(WKB_HEADER));
      fields.put("y", fieldsOf(wkb).getDouble(WKB_HEADER + Double.BYTES));
    }
    fields.put("wkb", wkb);
    fields.put("srid", srid == 0 ? null : srid);
    return fields;
  }

  private static ByteBuffer fieldsOf(byte[] wkb) {
    return ByteBuffer.wrap(wkb).order(wkb[0] == 0 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
  }

  /** Takes each index and its value, and last the dimensions. */
  private static Map<String, Object> sparse(List<String> numbers) {
    Map<Integer, Double> vector = new LinkedHashMap<>();
    for (int i = 0; i + 1 < numbers.size(); i += 2) {
      vector.put(Integer.valueOf(numbers.get(i)), Double.valueOf(numbers.get(i + 1)));
    }
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("dimensions", Integer.valueOf(numbers.get(numbers.size() - 1)));
    fields.put("vector", vector);
    return fields;
  }

  private static List<Float> floats(FloatBuffer packed) {
    return IntStream.range(0, packed.limit()).mapToObj(packed::get).toList();
  }
}
