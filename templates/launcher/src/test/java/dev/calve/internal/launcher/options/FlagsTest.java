package dev.calve.internal.launcher.options;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.calve.internal.config.BadOptionException;
import dev.calve.option.EpochUnit;
import dev.calve.option.OnDataLoss;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.beam.runners.flink.FlinkRunner;
import org.apache.beam.sdk.options.ExperimentalOptions;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FlagsTest {
  private static final String[] NEEDED = {"--bootstrapServers=b:1", "--topics=t", "--table=db.t"};

  @TempDir Path folder;

  @Test
  void defaultsArePinned() {
    KafkaOptions options = parse();

    assertThat(options.getRunner()).isEqualTo(FlinkRunner.class);
    assertThat(
            List.of(options.getCommitInterval(), options.getStartFrom(), options.getCatalogName()))
        .containsExactly("30s", "earliest", "calve");
    assertThat(
            List.<Object>of(
                options.getOnDataLoss(), options.getEpochUnit(), options.getStopAtEnd()))
        .containsExactly(OnDataLoss.FAIL, EpochUnit.AUTO, false);
  }

  @Test
  void configGivesListsAndMapsAndTheCommandLineWins() throws IOException {
    Path config =
        Files.writeString(
            folder.resolve("job.yaml"),
            """
            table: db.other
            pipelineId: 007
            onDataLoss: skip
            partitionBy:
              - bucket(16,id)
              - day(ts)
            kafkaProperties:
              password: ${env:NOT_SET_ANYWHERE}
            """);

    KafkaOptions options = parse("--config=" + config);

    assertThat(List.of(options.getTable(), options.getPipelineId(), options.getPartitionBy()))
        .containsExactly("db.t", "007", "bucket(16,id),day(ts)");
    assertThat(options.getOnDataLoss()).isEqualTo(OnDataLoss.SKIP);
    assertThat(Flags.map("kafkaProperties", options.getKafkaProperties()))
        .isEqualTo(Map.of("password", "${env:NOT_SET_ANYWHERE}"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--partitonBy=x | Did you mean 'partitionBy'?",
        "--sortBy | without a value",
        "--stopAtEnd=yes | true or false",
        "--format=xml | expected json",
        "--parallelism=two | a whole number",
        "--table=db.u | twice",
        "--pipelineId=${env:NOT_SET_ANYWHERE} | not set",
        "--config=missing.yaml | --config=missing.yaml",
        "--runner=Samza | Samza",
        "--runner=SparkRunner | CALVE_WITH=spark",
        "--runner=DataflowRunner | CALVE_WITH=dataflow",
        "stray | --name=value"
      })
  void wrongFlagIsNamed(String flag, String message) {
    assertThatThrownBy(() -> parse(flag))
        .isInstanceOf(BadOptionException.class)
        .hasMessageContaining(message);
  }

  @Test
  void replayRefusesAJobsDryRun() throws IOException {
    Path config = Files.writeString(folder.resolve("job.yaml"), "table: db.t\ndryRun: true");

    assertThatThrownBy(() -> Flags.parse(ReplayOptions.class, "--config=" + config))
        .isInstanceOf(BadOptionException.class)
        .hasMessageContaining("dryRun");
  }

  @Test
  void tablesTakePlaceholdersForNamesForFlagsAndAsAWhole() throws IOException {
    String word = "${file:" + Files.writeString(folder.resolve("word"), "id") + "}";
    String json = "{\"db.%s\":{\"sortBy\":\"%s\"}}".formatted(word, word);
    String whole = "${file:" + Files.writeString(folder.resolve("tables.json"), json) + "}";

    for (String value : List.of(json, whole)) {
      assertThat(Flags.tables(parse("--tables=" + value).getTables()))
          .hasEntrySatisfying("db.id", own -> assertThat(own.getSortBy()).isEqualTo("id"));
    }
  }

  @Test
  void beamsListsMayComeInSeveralFlags() {
    assertThat(
            parse("--experiments=a,b", "--experiments=c")
                .as(ExperimentalOptions.class)
                .getExperiments())
        .containsExactly("a", "b", "c");
  }

  @Test
  void secretsStayOutOfErrorsDisplayDataAndSerializedOptions() throws IOException {
    KafkaOptions options =
        parse(
            "--kafkaProperties={\"k\":\"hunter2\"}",
            "--catalogProperties={\"k\":\"hunter2\"}",
            "--schemaRegistryUrl=http://u:hunter2@127.0.0.1",
            "--schemaRegistryProperties={\"k\":\"hunter2\"}",
            "--catalogUri=jdbc:x?p=hunter2");
    Path broken = Files.writeString(folder.resolve("job.yaml"), "a: b\nc: [hunter2");

    assertThat(DisplayData.from(options) + new ObjectMapper().writeValueAsString(options))
        .contains("db.t")
        .doesNotContain("hunter2");
    assertThatThrownBy(() -> Flags.map("x", "{\"k\":hunter2}"))
        .hasNoCause()
        .hasMessageNotContaining("hunter2");
    assertThatThrownBy(() -> parse("--config=" + broken))
        .hasMessageContaining("line 2")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void catalogsTypeComesFromItsUri() {
    assertThat(
            Catalogs.from(
                    parse(
                        "--catalogUri=https://localhost/api",
                        "--warehouse=w",
                        "--catalogProperties={\"any.key\":1}"))
                .getCatalogProperties())
        .isEqualTo(
            Map.of(
                "type", "rest", "uri", "https://localhost/api", "warehouse", "w", "any.key", "1"));
    assertThatThrownBy(() -> Catalogs.from(parse("--warehouse=s3://bucket/w")))
        .hasMessageContaining("--catalogUri");
    assertThatThrownBy(() -> Catalogs.from(parse())).hasMessageContaining("--warehouse=DIR");
  }

  private static KafkaOptions parse(String... flags) {
    return Flags.parse(KafkaOptions.class, ArrayUtils.addAll(NEEDED, flags));
  }
}
