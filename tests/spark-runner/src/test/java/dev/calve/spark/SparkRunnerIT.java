package dev.calve.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.calve.ReadIceberg;
import dev.calve.internal.faults.Faults;
import dev.calve.internal.table.CatalogSpec;
import dev.calve.internal.table.SharedCatalog;
import dev.calve.kafka.ReadKafka;
import dev.calve.testing.RunnerContract;
import dev.calve.testing.Warehouse;
import dev.calve.testing.servers.Topic;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.beam.runners.direct.DirectRunner;
import org.apache.beam.runners.spark.SparkRunner;
import org.apache.beam.runners.spark.structuredstreaming.SparkStructuredStreamingRunner;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.state.TimerSpec;
import org.apache.beam.sdk.state.TimerSpecs;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The contract on a local Spark, with what Spark adds to it: retries and recomputation. */
class SparkRunnerIT extends RunnerContract {
  private static final String SPARK = "--runner=SparkRunner";

  /** With this master Beam would copy the whole class path for each job. */
  private static final List<String> WITH_RETRIES =
      List.of(SPARK, "--sparkMaster=local[2,4]", "--filesToStage=pom.xml");

  /** Keeps the job's connection open after its task has ended, so that a commit can land late. */
  private SharedCatalog connection;

  private List<String> runner = List.of(SPARK, "--sparkMaster=local[2]");

  /** What becomes of a commit whose executor is lost. */
  enum Lost {
    NEVER_LANDS,
    LANDS,
    /** While the next attempt commits, as with a speculative task. */
    LANDS_LATE
  }

  @Override
  protected List<String> runner() {
    return runner;
  }

  @BeforeEach
  void claimConnection() {
    connection = new SharedCatalog(CatalogSpec.of(catalog()));
  }

  @AfterEach
  void cleanUp() {
    connection.close();
    TaskFaults.remove();
  }

  @Test
  void rowsAreWrittenOnceWhenEveryTaskRunsTwice() {
    runEveryTaskTwice();

    writeHundredRows();

    assertRowsWritten();
    assertThat(unusedFiles()).isPositive();
  }

  @Test
  void topicIsWrittenOnceInScheduledBatchesWhenEveryTaskRunsTwice() throws Exception {
    runEveryTaskTwice();
    Topic topic = new Topic(3);
    for (int batch = 0; batch < 2; batch++) {
      topic.send(30);
      topic.sendRaw("{");
      Pipeline pipeline = pipeline();
      pipeline
          .apply(
              ReadKafka.from(topic.broker.kafka.bootstrapServers(), topic.name).withStopAtEnd(true))
          .apply(writeEvents().withEventTime("ts"));
      pipeline.run().waitUntilFinish();
    }

    warehouse.assertIds(topic.ids());
    assertThat(warehouse.count(Warehouse.REJECTS)).isEqualTo(2);
    assertThat(warehouse.table().properties())
        .containsEntry("calve.complete-until", "2025-03-01T09:59:00Z");
    assertThat(unusedFiles()).isPositive();
  }

  @ParameterizedTest
  @EnumSource
  void rowsAreWrittenOnceWhenAllIsRecomputed(Lost commit) {
    loseExecutorAtFirstCommit(commit, () -> {});

    writeHundredRows();

    assertRowsWritten();
    assertThat(unusedFiles()).isPositive();
  }

  @ParameterizedTest
  @EnumSource
  void filesAreWrittenOnceWhenTheyHaveGrownBeforeAllIsRecomputed(Lost commit) throws Exception {
    addLines(0, 20);
    loseExecutorAtFirstCommit(commit, () -> Uncheck.run(() -> addLines(20, 40)));

    if (commit == Lost.LANDS_LATE) {
      // The second attempt's files begin before the ledger's positions, and end after them.
      assertThatThrownBy(() -> load(writeEvents())).hasStackTraceContaining("Run the job again");
      warehouse.assertIds(LongStream.range(0, 20));
    }
    load(writeEvents());

    warehouse.assertIds(LongStream.range(0, 40));
  }

  @Test
  void rollbackPastWhatTheReadersSkippedFailsTheBatch() throws Exception {
    addLines(0, 4);
    load(writeEvents());
    long early = warehouse.table().currentSnapshot().snapshotId();
    addLines(4, 8);
    load(writeEvents());
    warehouse.setFaults(
        new Faults() {
          @Override
          public void beforeLoad(String table) {
            TaskContext task = TaskContext.get();
            if (task != null && task.stageId() > 0) {
              warehouse.setFaults(Faults.NONE);
              warehouse.table().manageSnapshots().rollbackTo(early).commit();
            }
          }
        });

    assertThatThrownBy(() -> load(writeEvents())).hasStackTraceContaining("Run the job again");
    load(writeEvents());

    warehouse.assertIds(LongStream.range(0, 8));
  }

  @Test
  void localSparkListensOnLoopbackOnly() {
    List<String> seen = new ArrayList<>();
    onCommit(
        land -> {
          seen.add(SparkEnv.get().conf().get("spark.driver.host"));
          seen.add("UI " + SparkContext.getOrCreate().uiWebUrl().isDefined());
          land.run();
        });

    writeHundredRows();

    assertThat(seen).containsExactly("127.0.0.1", "UI false");
  }

  @Test
  void whatSparkCannotDoIsRefusedBeforeAnythingIsMade() throws Exception {
    addLines(0, 1);
    assertThatThrownBy(() -> pipeline().apply(readFiles().withWatch(true)).apply(writeEvents()))
        .hasMessageContainingAll("never ends on SparkRunner", "files without withWatch");
    assertThatThrownBy(() -> endlessRows(pipeline()).apply(writeRows()))
        .hasMessageContaining("never ends on SparkRunner");
    assertThatThrownBy(() -> rows(pipeline("--streaming")).apply(writeRows()))
        .hasMessageContaining("--streaming");
    assertThatThrownBy(() -> load(writeEvents().withCommitBytes(1)))
        .hasMessageContaining("a batch commits once");
    warehouse
        .catalog()
        .createTable(
            TableIdentifier.of("db", "source"),
            new org.apache.iceberg.Schema(
                Types.NestedField.optional(1, "id", Types.LongType.get())));
    assertThatThrownBy(
            () ->
                pipeline()
                    .apply(ReadIceberg.from(catalog(), "db.source").withStopAtEnd(true))
                    .apply(writeEvents()))
        .hasMessageContaining("until earlier ones are committed");
    runner = List.of(SPARK, "--sparkMaster=spark://127.0.0.1:1");
    assertThatThrownBy(() -> rows(pipeline()).apply(writeRows())).hasMessageContaining("SQLite");
    runner = List.of("--runner=SparkStructuredStreamingRunner");
    assertThatThrownBy(() -> rows(pipeline()).apply(writeRows()))
        .hasMessageContainingAll("SparkStructuredStreamingRunner", "--runner=SparkRunner");

    assertThat(warehouse.catalog().tableExists(TableIdentifier.parse(Warehouse.TABLE))).isFalse();
  }

  /** The reasons for two refusals. If this fails with a newer Beam, they may be gone. */
  @Test
  void sparkCannotRunWhatIsRefused() {
    Pipeline stream = unchecked();
    stream.apply(GenerateSequence.from(0)).apply(WithKeys.of(0)).apply(ParDo.of(new EndsOnTimer()));
    Pipeline batch = unchecked();
    rows(batch).apply(writeRows());

    assertThatThrownBy(
            () ->
                SparkRunner.fromOptions(stream.getOptions())
                    .run(stream)
                    .waitUntilFinish(org.joda.time.Duration.standardSeconds(60)))
        .hasStackTraceContaining("EVENT_TIME not yet supported in streaming mode");
    assertThatThrownBy(
            () ->
                SparkStructuredStreamingRunner.fromOptions(batch.getOptions())
                    .run(batch)
                    .waitUntilFinish())
        .hasStackTraceContaining("States and timers are not supported");
  }

  /** Has the timer by which the sequencer learns that its input has ended. */
  static final class EndsOnTimer extends DoFn<KV<Integer, Long>, Void> {
    private static final long serialVersionUID = 1L;

    @TimerId("end")
    @SuppressWarnings("unused")
    private final TimerSpec end = TimerSpecs.timer(TimeDomain.EVENT_TIME);

    @ProcessElement
    public void process() {}

    @OnTimer("end")
    public void onEnd() {}
  }

  /** A pipeline that gets the stages of the direct runner, which refuses nothing. */
  private Pipeline unchecked() {
    runner = List.of(SPARK, "--sparkMaster=local[2]", "--checkpointDir=" + folder.resolve("spark"));
    Pipeline pipeline = pipeline();
    pipeline.getOptions().setRunner(DirectRunner.class);
    return pipeline;
  }

  private void runEveryTaskTwice() {
    TaskFaults.runEachTwice();
    runner = WITH_RETRIES;
  }

  private void loseExecutorAtFirstCommit(Lost commit, Runnable meanwhile) {
    runner = WITH_RETRIES;
    TaskFaults.loseAllAtFirstRetry();
    onCommit(
        first -> {
          onCommit(
              second -> {
                onCommit(Runnable::run);
                if (commit == Lost.LANDS_LATE) {
                  first.run();
                }
                second.run();
              });
          if (commit == Lost.LANDS) {
            first.run();
          }
          meanwhile.run();
          throw new Faults.Crash();
        });
  }

  /** The data files that no snapshot has ever had, which shows that a writer ran twice. */
  private int unusedFiles() {
    Set<String> added = new HashSet<>();
    warehouse
        .snapshots()
        .forEach(each -> warehouse.filesAddedBy(each).forEach(file -> added.add(file.location())));
    return FileUtils.listFiles(warehouse.folder.resolve("db/t/data").toFile(), null, true).size()
        - added.size();
  }

  private void writeHundredRows() {
    Pipeline pipeline = pipeline();
    rows(pipeline).apply(writeRows());
    pipeline.run().waitUntilFinish();
  }

  private static PCollection<Row> rows(Pipeline pipeline) {
    return toRows(pipeline.apply(GenerateSequence.from(0).to(100)));
  }

  private static PCollection<Row> endlessRows(Pipeline pipeline) {
    return toRows(pipeline.apply(GenerateSequence.from(0)));
  }

  private static PCollection<Row> toRows(PCollection<Long> ids) {
    return ids.apply(MapElements.into(TypeDescriptors.rows()).via(id -> row(id))).setRowSchema(ROW);
  }
}
