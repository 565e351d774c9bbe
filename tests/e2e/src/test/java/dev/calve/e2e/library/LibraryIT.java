package dev.calve.e2e.library;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.calve.Calve;
import dev.calve.Events;
import dev.calve.ReadFiles;
import dev.calve.WriteEvents;
import dev.calve.WriteResult;
import dev.calve.WriteRows;
import dev.calve.internal.faults.Faults;
import dev.calve.internal.launcher.options.Catalogs;
import dev.calve.internal.launcher.options.SinkOptions;
import dev.calve.testing.EmbeddedRun;
import dev.calve.testing.Results;
import dev.calve.testing.Scenario;
import dev.calve.testing.Warehouse;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.io.iceberg.IcebergCatalogConfig;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.testing.TestStream;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TimestampedValue;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.apache.iceberg.catalog.TableIdentifier;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The transforms in users' own pipelines. */
class LibraryIT extends Scenario {
  private static final Schema ROW =
      Schema.builder().addInt64Field("id").addStringField("n").build();

  /** What reached the steps after the write. */
  private static final Queue<String> SEEN = new ConcurrentLinkedQueue<>();

  @BeforeEach
  void forgetResults() {
    SEEN.clear();
  }

  @Test
  void boundedRowsCommitOnceWhenTheWholeJobIsRepeated() throws Exception {
    Pipeline pipeline = pipeline("--streaming", RESTARTS);
    pipeline.apply(Create.of(row(0), row(1)).withRowSchema(ROW)).apply(write(pipeline));
    Consumer<Runnable> landsAndCrashes =
        land -> {
          land.run();
          throw new Faults.Crash();
        };
    Queue<Consumer<Runnable>> left = onCommits(Warehouse.TABLE, List.of(landsAndCrashes));

    start(pipeline).awaitEnd();

    assertThat(left).isEmpty();
    warehouse.assertIds(LongStream.range(0, 2));
  }

  @ParameterizedTest
  @ValueSource(strings = {DIRECT, FLINK})
  void lateRowsInWindowsAreWrittenToo(String runner) throws Exception {
    Pipeline pipeline = pipeline(runner);
    TestStream<Row> stream =
        TestStream.create(ROW)
            .addElements(TimestampedValue.of(row(0), Instant.ofEpochMilli(0)))
            .advanceWatermarkTo(Instant.ofEpochMilli(3_600_000))
            .addElements(
                TimestampedValue.of(row(1), Instant.ofEpochMilli(5)),
                TimestampedValue.of(row(2), Instant.ofEpochMilli(4_000_000)))
            .advanceWatermarkToInfinity();
    pipeline
        .apply(stream)
        .apply(Window.into(FixedWindows.of(Duration.standardMinutes(1))))
        .apply(write(pipeline));

    start(pipeline).awaitEnd();

    warehouse.assertIds(LongStream.range(0, 3));
  }

  @ParameterizedTest
  @ValueSource(strings = {DIRECT, FLINK})
  void endlessTextReportsItsCommitsAndDrainsWithStepsAfterIt(String runner) throws Exception {
    Pipeline pipeline = pipeline(runner);
    observe(
        pipeline
            .apply(GenerateSequence.from(0).withRate(20, Duration.standardSeconds(1)))
            .apply(
                MapElements.into(TypeDescriptors.strings()).via((Long id) -> "{\"id\":" + id + "}"))
            .apply(Events.fromText())
            .apply(writeEvents(pipeline)));

    try (EmbeddedRun run = start(pipeline)) {
      run.until("three commits", () -> SEEN.size() >= 3);
      if (runner.equals(FLINK)) {
        run.stop(true, folder);
      }
    }

    assertThat(warehouse.ids()).isNotEmpty().doesNotHaveDuplicates();
  }

  @Test
  void unsafeUsesAreRefusedBeforeAnythingIsMade() {
    Pipeline unconfigured = Pipeline.create(PipelineOptionsFactory.fromArgs(FLINK).create());
    Events events =
        unconfigured.apply(ReadFiles.from(folder.resolve("*.jsonl").toString()).withWatch(true));
    IcebergCatalogConfig local = Calve.localCatalog(warehouse.folder);
    assertThatThrownBy(() -> events.apply(WriteEvents.to(Warehouse.TABLE).withCatalog(local)))
        .hasMessageContaining("Calve.configure");

    Pipeline remote = pipeline("--flinkMaster=localhost:1");
    PCollection<Row> rows = remote.apply(Create.of(row(0)).withRowSchema(ROW));
    assertThatThrownBy(() -> rows.apply(write(remote).withCommitBytes(1)))
        .hasMessageContainingAll("SQLite", "withCommitBytes(...)");
    assertThat(warehouse.catalog().tableExists(TableIdentifier.parse(Warehouse.TABLE))).isFalse();
  }

  private Pipeline pipeline(String... flags) {
    return Pipeline.create(Calve.configure(options(SinkOptions.class, List.of(), flags)));
  }

  private static IcebergCatalogConfig catalog(Pipeline pipeline) {
    return Catalogs.from(pipeline.getOptions().as(SinkOptions.class));
  }

  private static WriteEvents writeEvents(Pipeline pipeline) {
    return WriteEvents.to(Warehouse.TABLE).withCatalog(catalog(pipeline));
  }

  private static WriteRows write(Pipeline pipeline) {
    return WriteRows.to(Warehouse.TABLE).withCatalog(catalog(pipeline)).withColumnTypes("n:long");
  }

  private static Row row(long id) {
    return Row.withSchema(ROW).addValues(id, id == 13 ? "thirteen" : String.valueOf(id)).build();
  }

  private static void observe(WriteResult result) {
    Results.describe(result)
        .apply("See", MapElements.into(TypeDescriptors.booleans()).via(text -> SEEN.add(text)));
  }
}
