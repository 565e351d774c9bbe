package dev.calve.e2e.library;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.calve.Calve;
import dev.calve.CalveOptions;
import dev.calve.ReadFiles;
import dev.calve.ReadIceberg;
import dev.calve.ReplayResult;
import dev.calve.WriteEvents;
import dev.calve.internal.faults.OtherEngine;
import dev.calve.internal.fixtures.CompiledJar;
import dev.calve.internal.launcher.options.SinkOptions;
import dev.calve.internal.table.TableHandle;
import dev.calve.kafka.ReadKafka;
import dev.calve.testing.Cli;
import dev.calve.testing.Scenario;
import dev.calve.testing.Warehouse;
import dev.calve.testing.servers.Daemon;
import dev.calve.testing.servers.Topic;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.values.Row;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;

/** Users' mappers and SQL functions in whole jobs. */
class UsersCodeIT extends Scenario {
  private static final Schema ID = Schema.builder().addInt64Field("id").build();

  /** Takes: brokers, topic, warehouse. Makes two rows of each line such as {@code [7]}. */
  public static final class Program {
    private Program() {}

    public static void main(String[] args) {
      Pipeline pipeline =
          Pipeline.create(
              Calve.configure(
                  PipelineOptionsFactory.fromArgs(
                          FLINK, "--commitInterval=300ms", "--parallelism=2")
                      .as(CalveOptions.class)));
      pipeline.apply(ReadKafka.from(args[0], args[1])).apply(write(Path.of(args[2]), "[\\[\\]]"));
      pipeline.run().waitUntilFinish();
    }

    static WriteEvents write(Path warehouse, String brackets) {
      return WriteEvents.to(Warehouse.TABLE)
          .withCatalog(Calve.localCatalog(warehouse))
          .withRecordMapper(
              ID,
              record -> {
                long number =
                    Long.parseLong(new String(record.value(), UTF_8).replaceAll(brackets, ""));
                return List.of(row(2 * number), row(2 * number + 1));
              });
    }
  }

  /** Its results differ for an insert and the delete of the same row. */
  public static final class Flag {
    static final AtomicBoolean IS_UP = new AtomicBoolean();

    private Flag() {}

    public static boolean eval() {
      return IS_UP.get();
    }
  }

  @Test
  void mappedRecordsTakeEffectOnceThroughKillsWithNoStateAndAReplay() throws Exception {
    Topic topic = new Topic(2);
    topic.sendRaw("(" + topic.nextId() + ")");
    String brokers = topic.broker.kafka.bootstrapServers();
    for (int kill = 0; kill < 2; kill++) {
      long before = warehouse.count(Warehouse.TABLE);
      Path log = folder.resolve("job" + kill + "/log.txt");
      try (Daemon job = new Daemon(log, Map.of(), commandWithoutSql(brokers, topic.name))) {
        job.until(
            "more commits",
            () -> {
              topic.sendKeyed("" + topic.sent(), ("[" + topic.nextId() + "]").getBytes(UTF_8));
              return warehouse.count(Warehouse.TABLE) > before
                  && warehouse.count(Warehouse.TABLE) > 2 * topic.sent() - 20;
            });
      }
      assertThat(Files.readString(log)).doesNotContain("(0)");
    }
    Pipeline rest = pipeline();
    rest.apply(ReadKafka.from(brokers, topic.name).withStopAtEnd(true))
        .apply(Program.write(warehouse.folder, "[\\[\\]]"));
    start(rest).awaitEnd();
    warehouse.assertIds(LongStream.range(2, 2 * topic.sent()));

    assertThat(cli("replay", List.of()).exits(2).err())
        .contains("without their mapper", "replayRejects");
    assertThat(Program.write(warehouse.folder, "\\D").replayRejects(false))
        .isEqualTo(new ReplayResult(1, Map.of()));

    warehouse.assertIds(LongStream.range(0, 2 * topic.sent()));
  }

  @Test
  void launcherRunsAJarsFunctionAndAChangedJarMendsItsRejects() throws Exception {
    Path input =
        Files.writeString(folder.resolve("in.jsonl"), "{\"n\":\"a0\"}\n{\"n\":\"secret1\"}\n");
    Path jar = folder.resolve("f.jar");
    String code =
        "public static long eval(String n) { return Long.parseLong(n.replaceAll(\"%s\", \"\")); }";
    String[] flags = {
      "--sql=SELECT digits(n) AS id FROM events",
      "--functions={\"digits\":\"com.acme.F\"}",
      "--functionJars=" + jar
    };
    CompiledJar.ofFunction(jar, code.formatted("a"));

    Cli job = cli("files-to-iceberg", List.of("--input=" + input), flags).exits(0);

    warehouse.assertIds(LongStream.of(0));
    assertThat(job.err()).doesNotContain("secret");
    assertThat(warehouse.rows(Warehouse.REJECTS))
        .singleElement()
        .satisfies(
            row ->
                assertThat((String) row.getField("message"))
                    .contains("digits threw java.lang.NumberFormatException at F.java:1"));

    CompiledJar.ofFunction(jar, code.formatted("[a-z]"));
    cli("replay", List.of(), flags).exits(0);

    warehouse.assertIds(LongStream.of(0, 1));
  }

  @Test
  void mapperUpsertsButOnlyAQueryThatKeepsTheKeyFollowsTheChanges() throws Exception {
    upsert(1, 2);
    WriteEvents mapped = write().withRowMapper(ID, ID, List::of);
    WriteEvents query = write().withFunctions(Map.of("is_up", Flag.class.getName()));
    WriteEvents filtered = query.withSql("SELECT id FROM events WHERE is_up()");

    assertThatThrownBy(() -> follow(mapped)).hasMessageContaining("on updates or deletes");
    assertThatThrownBy(
            () -> follow(query.withSql("SELECT COUNT(*) AS n FROM events WHERE is_up()")))
        .hasMessageContaining("Cannot call withFunctions(...) on changes");
    Flag.IS_UP.set(true);
    follow(filtered);
    warehouse.assertIds(LongStream.of(1, 2));

    upsert(2, 2);
    Flag.IS_UP.set(false);
    follow(filtered);

    assertThat(warehouse.ids("db.raw")).containsExactly(1L, 2L);
    warehouse.assertIds(LongStream.of(1));
  }

  @Test
  void mapperReadsATableWithNoKeyUntilThatDeletesARow() throws Exception {
    new TableHandle(warehouse::catalog, "db.raw")
        .loadOrCreate(
            new org.apache.iceberg.Schema(NestedField.optional(1, "id", Types.LongType.get())),
            UnaryOperator.identity());
    OtherEngine.append(warehouse.table("db.raw"), 1);
    WriteEvents mapped = write().withRowMapper(ID, ID, row -> List.of(row, row));
    Schema other = Schema.builder().addNullableInt64Field("other").build();

    assertThatThrownBy(() -> follow(write().withRecordMapper(ID, record -> List.of())))
        .hasMessageContaining("Use withRowMapper");
    assertThatThrownBy(() -> follow(write().withRowMapper(other, ID, List::of)))
        .hasMessageContaining("has no column 'other'");
    follow(mapped);
    warehouse.table("db.raw").newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();

    assertThatThrownBy(() -> follow(mapped)).hasStackTraceContaining("on updates or deletes");
    warehouse.assertIds(LongStream.of(1, 1));
  }

  private void upsert(long first, long second) throws Exception {
    Path input = Files.writeString(folder.resolve(first + ".txt"), first + "\n" + second + "\n");
    Pipeline pipeline = pipeline();
    pipeline
        .apply(ReadFiles.from(input.toString()))
        .apply(
            WriteEvents.to("db.raw")
                .withCatalog(Calve.localCatalog(warehouse.folder))
                .withPrimaryKey("id")
                .withRecordMapper(
                    ID, line -> List.of(row(Long.parseLong(new String(line.value(), UTF_8))))));
    start(pipeline).awaitEnd();
  }

  private void follow(WriteEvents write) throws Exception {
    Pipeline pipeline = pipeline();
    pipeline
        .apply(ReadIceberg.from(Calve.localCatalog(warehouse.folder), "db.raw").withStopAtEnd(true))
        .apply(write);
    start(pipeline).awaitEnd();
  }

  private WriteEvents write() {
    return WriteEvents.to(Warehouse.TABLE).withCatalog(Calve.localCatalog(warehouse.folder));
  }

  private Pipeline pipeline() {
    return Pipeline.create(Calve.configure(options(SinkOptions.class, List.of(), FLINK)));
  }

  private List<String> commandWithoutSql(String brokers, String topic) {
    List<String> all = List.of(System.getProperty("java.class.path").split(File.pathSeparator));
    List<String> kept =
        all.stream()
            .filter(entry -> !entry.matches(".*(calve-sql|transforms/sql/|calcite-).*"))
            .toList();
    assertThat(kept).hasSizeLessThan(all.size());
    return Daemon.java(
        "--add-opens=java.base/java.util=ALL-UNNAMED",
        "--add-opens=java.base/java.lang=ALL-UNNAMED",
        "--add-opens=java.base/java.nio=ALL-UNNAMED",
        "-Djava.io.tmpdir=" + folder,
        "-cp",
        String.join(File.pathSeparator, kept),
        Program.class.getName(),
        brokers,
        topic,
        warehouse.folder.toString());
  }

  private static Row row(long id) {
    return Row.withSchema(ID).addValue(id).build();
  }
}
