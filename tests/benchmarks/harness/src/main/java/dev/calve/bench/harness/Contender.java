package dev.calve.bench.harness;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.iceberg.TableProperties;

/** A program that copies a topic into a table. */
enum Contender {
  CALVE("Calve"),
  UNMAINTAINED("Calve with no maintenance"),
  FLINK("Iceberg's Flink sink"),
  FLINK1("The Flink sink at zstd level 1"),
  CONNECT("Iceberg's Kafka Connect sink"),
  BEAM("Beam's IcebergIO");

  private final String title;

  Contender(String title) {
    this.title = title;
  }

  static List<Contender> parseList(String ids) {
    return Arrays.stream(ids.split(",", -1)).map(Contender::parse).distinct().toList();
  }

  private static Contender parse(String id) {
    return Arrays.stream(values())
        .filter(contender -> contender.id().equals(id))
        .findAny()
        .orElseThrow(
            () -> new IllegalArgumentException("Cannot run '" + id + "': no such contender."));
  }

  boolean isCalve() {
    return this == CALVE || this == UNMAINTAINED;
  }

  /** Which of the peers' programs it runs. */
  Contender program() {
    return this == FLINK1 ? FLINK : this;
  }

  Map<String, String> tableProperties() {
    return this == FLINK1 ? Map.of(TableProperties.PARQUET_COMPRESSION_LEVEL, "1") : Map.of();
  }

  String id() {
    return name().toLowerCase(Locale.ROOT);
  }

  String title() {
    return title;
  }
}
