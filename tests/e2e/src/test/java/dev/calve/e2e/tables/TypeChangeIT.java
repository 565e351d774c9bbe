package dev.calve.e2e.tables;

import static dev.calve.testing.Exec.args;
import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.internal.fixtures.Schemas;
import dev.calve.internal.table.Replacements;
import dev.calve.testing.Cli;
import dev.calve.testing.Scenario;
import dev.calve.testing.servers.Topic;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Columns that change their type in whole jobs. */
class TypeChangeIT extends Scenario {
  private static final int OLD_ROWS = 400;

  @Test
  void twinsAndAKillBetweenTheStepsLoseNoValueOfARoutedTable() throws Exception {
    Topic topic = new Topic(2);
    IntStream.range(0, OLD_ROWS).forEach(id -> send(topic, id));
    Cli first = job(topic);
    first.until("the old rows", () -> count() == OLD_ROWS);
    Cli twin = job(topic);

    IntStream.range(OLD_ROWS, 2 * OLD_ROWS).forEach(id -> send(topic, id));
    first.until("the new column", () -> !Replacements.of(warehouse.table("db.t0")).isEmpty());
    first.close();
    IntStream.range(2 * OLD_ROWS, 3 * OLD_ROWS).forEach(id -> send(topic, id));
    twin.until(
        "the last step",
        () ->
            count() == 3 * OLD_ROWS && schemaOf("db.t0").equals("id:long,kind:long,price:double"));
    twin.close();

    assertThat(schemaOf("db.t1")).isEqualTo("id:long,kind:long,price:long");
    assertThat(Stream.of("db.t0", "db.t1").flatMap(name -> warehouse.rows(name).stream()))
        .map(row -> Map.entry(row.getField("id"), ((Number) row.getField("price")).doubleValue()))
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(0, 3 * OLD_ROWS)
                .mapToObj(id -> Map.<Object, Double>entry((long) id, price(id).doubleValue()))
                .toList());
    assertThat(warehouse.count("db.calve_rejects")).isZero();
  }

  private Cli job(Topic topic) throws IOException {
    List<String> arguments =
        args(
            "kafka-to-iceberg",
            "--warehouse=" + warehouse.folder,
            topic.flags(),
            "--table=db.t{kind}",
            "--commitInterval=1s",
            "--partitionBy=bucket(8,id)");
    return track(new Cli(folder, Map.of(), arguments));
  }

  private long count() {
    return warehouse.count("db.t0") + warehouse.count("db.t1");
  }

  private String schemaOf(String table) {
    return Schemas.text(warehouse.table(table).schema());
  }

  private static void send(Topic topic, int id) {
    topic.sendRaw("{\"id\":%d,\"kind\":%d,\"price\":%s}".formatted(id, id % 2, price(id)));
  }

  /** Only the first table's prices turn fractional. */
  private static BigDecimal price(int id) {
    return new BigDecimal(id >= OLD_ROWS && id % 2 == 0 ? id + ".5" : String.valueOf(id));
  }
}
