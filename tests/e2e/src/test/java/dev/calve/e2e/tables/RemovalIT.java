package dev.calve.e2e.tables;

import dev.calve.testing.Warehouse;
import java.time.temporal.ChronoUnit;
import java.util.stream.IntStream;
import dev.calve.testing.Scenario;
import java.time.Duration;
import dev.calve.internal.launcher.job.Sources;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import dev.calve.internal.launcher.options.IcebergOptions;
import dev.calve.internal.config.BadOptionException;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.api.Test;
import dev.calve.internal.launcher.job.Job;
import java.io.IOException;
import java.util.List;
import java.time.Instant;
import org.apache.iceberg.catalog.TableIdentifier;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** Retention and erasure, from the command line and in whole jobs. */
class RemovalIT extends Scenario {

  @Test
  void retentionTrimsRawRowsAndSparesTheirTotals() throws Exception {
    startFiles(events("a", 1, 40, 400), "--partitionBy=day(ts)").awaitEnd();
    count();

    assertThat(cli("maintain", List.of("--retention=30d", "--eventTime=ts")).exits(0).err()).contains("past their retention from 2 files");
    count();

    assertThat(warehouse.ids()).containsExactly(1L);
    assertThat(warehouse.rows("db.totals")).map(row -> row.getField("n")).containsExactly(3L);
  }

  @Test
  void routedTableHasItsOwnRetention() throws Exception {
    events("a", 1, 10, 40);
    startFiles(events("b", 1, 10, 40).getParent(), "--table=db.t_{kind}", "--eventTime=ts", "--retention=30d", "--tables={\"db.t_b\":{\"retention\":\"5d\"}}").awaitEnd();

    assertThat(warehouse.ids("db.t_a")).containsExactly(1L, 10L);
    assertThat(warehouse.ids("db.t_b")).containsExactly(1L);
  }

  @ParameterizedTest
  @CsvSource(delimiter = '|', textBlock = """
      --sortBy=id                                   | needs --eventTime
      --eventTime=ts;--primaryKey=id                | it has a key
      --eventTime=ts;--sql=SELECT COUNT(*) AS n FROM events | it holds totals
      --eventTime=ts;--sql=SELECT id, ts AS t FROM events   | does not keep the column 'ts'
      --eventTime=ts;--dedupeBy=id;--dedupeWithin=40d       | shorter than --dedupeWithin
      """)
  void retentionIsRefusedWhereRowsCannotExpire(String flags, String why) throws IOException {
    Path input = events("a", 1);

    assertThatThrownBy(() -> startFiles(input, (flags + ";--retention=30d").split(";")))
        .isInstanceOf(BadOptionException.class)
        .hasMessageContaining(why);
    assertThat(warehouse.catalog().tableExists(TableIdentifier.parse(Warehouse.TABLE))).isFalse();
  }

  private void count() throws Exception {
    start(Job.of(options(IcebergOptions.class, List.of("--sourceTable=db.t"), "--table=db.totals", "--stopAtEnd", "--sql=SELECT COUNT(*) AS n FROM events"), Sources::table).build()).awaitEnd();
  }

  /** Each row's id is its age in days. */
  private Path events(String kind, int... ages) throws IOException {
    Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    return Files.write(
        Files.createDirectories(folder.resolve("in")).resolve(kind + ".jsonl"),
        IntStream.of(ages).mapToObj(days -> "{\"id\":%d,\"kind\":\"%s\",\"ts\":\"%s\"}".formatted(days, kind, now.minus(Duration.ofDays(days)))).toList());
  }
}
