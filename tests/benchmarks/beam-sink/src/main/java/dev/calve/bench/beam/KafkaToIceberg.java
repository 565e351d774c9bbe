package dev.calve.bench.beam;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.beam.runners.flink.FlinkRunner;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.iceberg.IcebergCatalogConfig;
import org.apache.beam.sdk.io.iceberg.IcebergIO;
import org.apache.beam.sdk.io.kafka.KafkaIO;
import org.apache.beam.sdk.options.ExperimentalOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.iceberg.catalog.TableIdentifier;
import org.joda.time.Duration;

/** Copies a topic into an existing table. Takes: servers, topic, warehouse, table. */
public final class KafkaToIceberg {
  private static final int PARALLELISM = 2;
  private static final Duration COMMIT_INTERVAL =
      Duration.standardSeconds(Long.getLong("commit.seconds", 10));
  // IcebergIO keeps a whole bundle on the heap, and then writes a file for it.
  private static final long BUNDLE_ROWS = 100_000;

  /**
   * With a folder it keeps its checkpoints there, commits offsets to a group, and runs until it is
   * stopped.
   */
  private static final String STATE = System.getProperty("state.folder", "");

  private static final String RESTORE = System.getProperty("state.restore", "");

  private KafkaToIceberg() {}

  public static void main(String[] arguments) throws IOException {
    Pipeline pipeline = Pipeline.create(options());
    pipeline
        .apply("Read", read(arguments[0], arguments[1]))
        .apply("Parse", ParDo.of(new ParseClick()))
        .setRowSchema(ParseClick.SCHEMA)
        .apply("Write", write(arguments[2], arguments[3]));
    pipeline.run().waitUntilFinish();
    // Idle library threads must not add to the wall time.
    System.exit(0);
  }

  private static KafkaIO.Read<byte[], byte[]> read(String servers, String topic) {
    KafkaIO.Read<byte[], byte[]> read =
        KafkaIO.readBytes()
            .withBootstrapServers(servers)
            .withTopic(topic)
            .withReadCommitted()
            .withConsumerConfigUpdates(
                Map.of("auto.offset.reset", "earliest", "max.poll.records", 10_000));
    return STATE.isEmpty()
        ? read.withTimestampPolicyFactory(StopAtEnd.of(servers, topic))
        : read.withConsumerConfigUpdates(Map.of("group.id", topic)).commitOffsetsInFinalize();
  }

  private static IcebergIO.WriteRows write(String warehouse, String table) {
    IcebergCatalogConfig catalog =
        IcebergCatalogConfig.builder()
            .setCatalogName("calve")
            .setCatalogProperties(
                Map.of(
                    "type",
                    "jdbc",
                    "uri",
                    "jdbc:sqlite:" + warehouse + "/catalog.db",
                    "warehouse",
                    warehouse,
                    // Checking for its tables leaves a query open, whose lock blocks other writers.
                    "jdbc.init-catalog-tables",
                    "false"))
            // Hadoop's default would compute and write a checksum file beside each file.
            .setConfigProperties(Map.of("fs.file.impl", "org.apache.hadoop.fs.RawLocalFileSystem"))
            .build();
    return IcebergIO.writeRows(catalog)
        .to(TableIdentifier.parse(table))
        .withTriggeringFrequency(COMMIT_INTERVAL)
        // Every bundle is written where it was read, so no row is shuffled or kept in state.
        .withDirectWriteByteLimit(1);
  }

  private static FlinkPipelineOptions options() throws IOException {
    FlinkPipelineOptions options = PipelineOptionsFactory.as(FlinkPipelineOptions.class);
    options.setRunner(FlinkRunner.class);
    options.setFlinkMaster("[local]");
    options.setFlinkConfDir(flinkSettings().toString());
    options.setStreaming(true);
    options.setParallelism(PARALLELISM);
    options.setCheckpointingInterval(COMMIT_INTERVAL.getMillis());
    // A restart would count as slowness, when it is a failure.
    options.setNumberOfExecutionRetries(0);
    options.setShutdownSourcesAfterIdleMs(0L);
    options.setFasterCopy(true);
    options.setObjectReuse(true);
    options.setDisableMetrics(true);
    options.setMaxBundleSize(BUNDLE_ROWS);
    options.setMaxBundleTimeMills(COMMIT_INTERVAL.getMillis());
    // The default, a fifth of the bundle time, would delay the end.
    options.setAutoWatermarkInterval(200L);
    // Otherwise rows that a bundle releases at a checkpoint are encoded into its state.
    options.setFinishBundleBeforeCheckpointing(true);
    // Otherwise the runner wraps the source in a splittable DoFn, which is slower.
    ExperimentalOptions.addExperiment(options.as(ExperimentalOptions.class), "use_deprecated_read");
    return options;
  }

  // Beam passes Flink's own settings only through a file.
  private static Path flinkSettings() throws IOException {
    Path directory = Files.createDirectories(Path.of("flink").toAbsolutePath());
    Files.writeString(
        directory.resolve("config.yaml"),
        """
        rest.bind-address: localhost
        jobmanager.bind-host: localhost
        taskmanager.bind-host: localhost
        state.checkpoints.dir: %s
        """
                .formatted(STATE.isEmpty() ? directory.toUri() : STATE)
            + (RESTORE.isEmpty() ? "" : "execution.state-recovery.path: " + RESTORE + "\n"));
    return directory;
  }
}
