package dev.calve.bench.harness;

import static org.apache.iceberg.types.Types.NestedField.optional;

import dev.calve.sandbox.Clicks;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;

/** What a topic's events look like. */
enum Input {
  JSON("flat JSON"),
  AVRO("Avro"),
  NESTED("nested JSON");

  private static final Schema FLAT =
      new Schema(
          optional(1, "id", Types.LongType.get()),
          optional(2, "ts", Types.TimestampType.withZone()),
          optional(3, "user_id", Types.LongType.get()),
          optional(4, "session_id", Types.StringType.get()),
          optional(5, "event_type", Types.StringType.get()),
          optional(6, "url", Types.StringType.get()),
          optional(7, "country", Types.StringType.get()),
          optional(8, "device", Types.StringType.get()),
          optional(9, "duration_ms", Types.LongType.get()),
          optional(10, "amount", Types.DoubleType.get()));

  private final String title;

  Input(String title) {
    this.title = title;
  }

  static Input parse(String id) {
    return Arrays.stream(values())
        .filter(input -> input.name().toLowerCase(Locale.ROOT).equals(id))
        .findAny()
        .orElseThrow(
            () -> new IllegalArgumentException("Cannot use --input=" + id + ": no such input."));
  }

  String title() {
    return title;
  }

  /** The table that Calve infers, and that the peers are given. */
  Schema columns() {
    return this == NESTED ? Orders.COLUMNS : FLAT;
  }

  /** The job for Beam's IcebergIO has a parser for flat JSON only. */
  List<Contender> contenders() {
    return this == JSON ? List.of(Contender.values()) : List.of(Contender.CALVE, Contender.FLINK);
  }

  byte[] event(long id, Instant time) {
    return switch (this) {
      case JSON -> Clicks.event(id, time);
      case AVRO -> AvroClicks.event(id, time);
      case NESTED -> Orders.event(id, time);
    };
  }
}
