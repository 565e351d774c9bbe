package dev.calve.e2e.runners;

import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.testing.Scenario;
import dev.calve.testing.Warehouse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** The launcher, which has Spark beside Flink's libraries. */
class SparkLauncherIT extends Scenario {
  @Test
  void filesAreLoadedOnSpark() throws Exception {
    Path input = Files.writeString(folder.resolve("in.jsonl"), "{\"id\":0}\n{\n{\"id\":1}\n");

    cli("files-to-iceberg", List.of("--input=" + input), "--runner=SparkRunner").exits(0);

    warehouse.assertIds(LongStream.range(0, 2));
    assertThat(warehouse.count(Warehouse.REJECTS)).isEqualTo(1);
  }
}
