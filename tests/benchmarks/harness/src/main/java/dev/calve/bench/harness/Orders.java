package dev.calve.bench.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.iceberg.types.Types.NestedField.optional;

import java.time.Instant;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.DoubleType;
import org.apache.iceberg.types.Types.ListType;
import org.apache.iceberg.types.Types.LongType;
import org.apache.iceberg.types.Types.StringType;
import org.apache.iceberg.types.Types.StructType;
import org.apache.iceberg.types.Types.TimestampType;

/** Generates orders: JSON with objects two deep and two lists, the same for the same id. */
final class Orders {
  static final Schema COLUMNS =
      new Schema(
          optional(1, "id", LongType.get()),
          optional(2, "ts", TimestampType.withZone()),
          optional(
              3,
              "customer",
              StructType.of(
                  optional(6, "id", LongType.get()),
                  optional(7, "session_id", StringType.get()),
                  optional(
                      8,
                      "address",
                      StructType.of(
                          optional(9, "country", StringType.get()),
                          optional(10, "city", StringType.get()))))),
          optional(
              4,
              "items",
              ListType.ofOptional(
                  11,
                  StructType.of(
                      optional(12, "sku", StringType.get()),
                      optional(13, "quantity", LongType.get()),
                      optional(14, "price", DoubleType.get())))),
          optional(5, "tags", ListType.ofOptional(15, StringType.get())));

  private static final List<String> COUNTRIES = List.of("US", "DE", "BR", "IN", "JP", "FR", "NG");
  private static final List<String> TAGS =
      List.of("[]", "[\"gift\"]", "[\"express\",\"first-order\"]");

  private Orders() {}

  static byte[] event(long id, Instant time) {
    SplittableRandom random = new SplittableRandom(id);
    StringBuilder json = new StringBuilder(400);
    json.append("{\"id\":").append(id).append(",\"ts\":\"").append(time);
    json.append("\",\"customer\":{\"id\":").append(random.nextInt(1_000_000));
    json.append(",\"session_id\":\"").append(Long.toHexString(random.nextLong() | Long.MIN_VALUE));
    json.append("\",\"address\":{\"country\":\"").append(pick(COUNTRIES, random));
    json.append("\",\"city\":\"City ").append(random.nextInt(2_000)).append("\"}},\"items\":[");
    for (int left = random.nextInt(1, 5); left > 0; left--) {
      json.append("{\"sku\":\"SKU-").append(random.nextInt(50_000));
      json.append("\",\"quantity\":").append(random.nextInt(1, 10));
      json.append(",\"price\":").append(random.nextInt(100_000) / 100.0);
      json.append(left > 1 ? "}," : "}");
    }
    json.append("],\"tags\":").append(pick(TAGS, random)).append('}');
    return json.toString().getBytes(UTF_8);
  }

  private static String pick(List<String> values, SplittableRandom random) {
    return values.get(random.nextInt(values.size()));
  }
}
