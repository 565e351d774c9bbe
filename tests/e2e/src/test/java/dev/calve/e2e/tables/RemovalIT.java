package dev.calve.e2e.tables;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.calve.internal.command.delete.Deletion;
import dev.calve.internal.command.delete.Erasure;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.fixtures.Traces;
import dev.calve.internal.launcher.job.Job;
import dev.calve.internal.launcher.job.Sources;
import dev.calve.internal.launcher.options.IcebergOptions;
import dev.calve.internal.maintain.MaintenanceSettings;
import dev.calve.option.DeleteMode;
import dev.calve.option.Maintenance;
import dev.calve.testing.EmbeddedRun;
import dev.calve.testing.Run;
import dev.calve.testing.Scenario;
import dev.calve.testing.Warehouse;
import dev.calve.testing.servers.Topic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Retention and erasure, from the command line and in whole jobs. */
class RemovalIT extends Scenario {
  private final AtomicInteger sent = new AtomicInteger();

  @Test
  void retentionTrimsRawRowsAndSparesTheirTotals() throws Exception {
    startFiles(events("a", 1, 40, 400), "--partitionBy=day(ts)").awaitEnd();
    count();

    assertThat(cli("maintain", List.of("--retention=30d", "--eventTime=ts")).exits(0).err())
        .contains("past their retention from 2 files");
    count();

    assertThat(warehouse.ids()).containsExactly(1L);
    assertThat(warehouse.rows("db.totals")).map(row -> row.getField("n")).containsExactly(3L);
  }

  @Test
  void routedTableHasItsOwnRetention() throws Exception {
    events("a", 1, 10, 40);
    startFiles(
            events("b", 1, 10, 40).getParent(),
            "--table=db.t_{kind}",
            "--eventTime=ts",
            "--retention=30d",
            "--tables={\"db.t_b\":{\"retention\":\"5d\"}}")
        .awaitEnd();

    assertThat(warehouse.ids("db.t_a")).containsExactly(1L, 10L);
    assertThat(warehouse.ids("db.t_b")).containsExactly(1L);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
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

  @Test
  void purgeLeavesNoCopyAndTheJobGoesOn() throws Exception {
    Path input =
        Files.writeString(
            folder.resolve("in.jsonl"),
            "{\"id\":1,\"mail\":\"gone@example.com\"}\n{\"id\":2,\"mail\":\"kept@example.com\"}\n");
    startFiles(input, "--primaryKey=id").awaitEnd();

    cli("delete", List.of("--where=mail = 'gone@example.com'", "--purge")).exits(0);
    Files.writeString(
        input, "{\"id\":3,\"mail\":\"new@example.com\"}\n", StandardOpenOption.APPEND);
    startFiles(input).awaitEnd();

    assertThat(warehouse.ids()).containsExactly(2L, 3L);
    assertThat(Traces.of("gone@", warehouse.folder)).isEmpty();
  }

  @Test
  void personIsErasedFromAChainOfJobsThatNeverPause() throws Exception {
    Topic topic = new Topic(1);
    int people = 3;
    IntStream.range(0, people)
        .forEach(id -> topic.sendRaw("{\"id\":%d,\"mail\":\"gone%d@\"}".formatted(-1 - id, id)));
    Runnable send =
        () ->
            IntStream.range(0, 5)
                .forEach(
                    any ->
                        topic.sendRaw(
                            "{\"id\":%d,\"mail\":\"kept%d\"}"
                                .formatted(sent.get() % 40, sent.getAndIncrement())));
    send.run();
    EmbeddedRun first =
        start(topic, "--primaryKey=id", "--commitInterval=200ms", "--maxSnapshots=100");
    first.untilRows(warehouse, people);
    EmbeddedRun second = chain("--table=db.copy", "--pollInterval=100ms");
    ScheduledExecutorService sender = Executors.newSingleThreadScheduledExecutor();
    Future<?> sending = sender.scheduleWithFixedDelay(send, 0, 50, TimeUnit.MILLISECONDS);
    try {
      for (int id = 0; id < people; id++) {
        String mail = "gone" + id + "@";
        second.until("the person in both tables", () -> warehouse.count("db.copy") > 40);
        assertThat(erase(Warehouse.TABLE, mail)).isEmpty();
        assertThat(erase("db.copy", mail)).isEmpty();
        assertThat(Traces.of(mail, warehouse.folder)).isEmpty();
      }
      assertThat(sending).isNotDone();
    } finally {
      sender.shutdown();
    }
    assertThat(sender.awaitTermination(1, TimeUnit.MINUTES)).isTrue();

    List<String> last =
        IntStream.range(sent.get() - 40, sent.get()).mapToObj(n -> "kept" + n).sorted().toList();
    first.until("the last rows", () -> mails(Warehouse.TABLE).equals(last));
    second.until("their copies", () -> mails("db.copy").equals(last));
  }

  private List<String> erase(String table, String mail) {
    Duration day = Duration.ofDays(1);
    Erasure.Settings settings =
        new Erasure.Settings(
            new MaintenanceSettings(Maintenance.AUTO, null, null, 500, day, day, 1, Map.of()),
            table + "_rejects",
            Run.TIMEOUT,
            false,
            false);
    Deletion deletion = new Deletion(warehouse::catalog, table, "mail = '" + mail + "'");
    deletion.run(DeleteMode.MERGE_ON_READ);
    try (Erasure erasure = new Erasure(warehouse::catalog, deletion, settings, line -> {})) {
      return erasure.run();
    }
  }

  private List<String> mails(String table) {
    return warehouse.rows(table).stream()
        .map(row -> (String) row.getField("mail"))
        .sorted()
        .toList();
  }

  private EmbeddedRun chain(String... flags) {
    return start(
        Job.of(options(IcebergOptions.class, List.of("--sourceTable=db.t"), flags), Sources::table)
            .build());
  }

  private void count() throws Exception {
    chain("--table=db.totals", "--stopAtEnd", "--sql=SELECT COUNT(*) AS n FROM events").awaitEnd();
  }

  /** Each row's id is its age in days. */
  private Path events(String kind, int... ages) throws IOException {
    Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    return Files.write(
        Files.createDirectories(folder.resolve("in")).resolve(kind + ".jsonl"),
        IntStream.of(ages)
            .mapToObj(
                days ->
                    "{\"id\":%d,\"kind\":\"%s\",\"ts\":\"%s\"}"
                        .formatted(days, kind, now.minus(Duration.ofDays(days))))
            .toList());
  }
}
