package dev.calve.e2e.upgrade;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.calve.Calve;
import dev.calve.Events;
import dev.calve.WriteEvents;
import dev.calve.WriteRows;
import dev.calve.internal.batch.Changes;
import dev.calve.internal.batch.ColumnBatch;
import dev.calve.internal.batch.RowKey;
import dev.calve.internal.batch.Span;
import dev.calve.internal.batch.TableRows;
import dev.calve.internal.column.BytesColumn;
import dev.calve.internal.column.ListColumn;
import dev.calve.internal.column.LongColumn;
import dev.calve.internal.column.StructColumn;
import dev.calve.internal.config.StoredJson;
import dev.calve.internal.format.FileHeader;
import dev.calve.internal.launcher.job.Job;
import dev.calve.internal.launcher.job.Sources;
import dev.calve.internal.launcher.options.Catalogs;
import dev.calve.internal.launcher.options.FilesOptions;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.ledger.Range;
import dev.calve.internal.ledger.rejects.Reason;
import dev.calve.internal.ledger.rejects.Reject;
import dev.calve.internal.source.Chunk;
import dev.calve.internal.source.RawRecords;
import dev.calve.option.Format;
import dev.calve.testing.Scenario;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CoderException;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.util.CoderUtils;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Pins all that a savepoint or an update depends on. A change to a pinned file breaks both for
 * running jobs, so it needs a line in CHANGELOG.md. {@code -Dcalve.repin} rewrites the text files.
 */
class UpgradeTest extends Scenario {
  private static final Path PINS = Path.of("src/test/resources/pins");
  private static final org.apache.beam.sdk.schemas.Schema ID =
      org.apache.beam.sdk.schemas.Schema.builder().addInt64Field("id").build();
  private static final Schema COLUMNS =
      new Schema(
          NestedField.optional(1, "id", Types.LongType.get()),
          NestedField.optional(2, "tags", Types.ListType.ofOptional(3, Types.StringType.get())));
  private static final Span SPAN =
      new Span(
          "file:/a@0",
          new Range(Position.of(1), Position.of(2, 3).withProof("ab")),
          4,
          5,
          6,
          Map.of("file:/b@0", Position.of(7)),
          null);

  /** The direct runner's pipeline is also Dataflow's. */
  @ParameterizedTest
  @CsvSource({FLINK + ", flink.txt", DIRECT + ", dataflow.txt"})
  void stepsKeepTheirNamesStateAndCoders(String runner, String file) throws IOException {
    assertPinned(
        file,
        "# With positions\n"
            + withPositions(runner).text()
            + "\n# Events with none\n"
            + events(runner).text()
            + "\n# Rows\n"
            + rows(runner).text());
  }

  /** A field that is renamed, dropped or added would not come back as it went in. */
  @Test
  void stateInJsonIsReadAndWrittenAsBefore() throws IOException {
    Map<String, Coder<?>> coders = withPositions(DIRECT).jsonCoders();
    JsonNode samples = new ObjectMapper().readTree(PINS.resolve("state.json").toFile());
    assertThat(samples.propertyStream().map(Map.Entry::getKey))
        .containsExactlyInAnyOrderElementsOf(coders.keySet());

    for (Map.Entry<String, JsonNode> sample : samples.properties()) {
      byte[] stored = encode(sample.getValue());
      JsonNode current = ((ObjectNode) sample.getValue()).put("version", StoredJson.STATE_VERSION);
      assertThat(again(coders.get(sample.getKey()), stored))
          .asString(ISO_8859_1)
          .isEqualTo(new String(encode(current), ISO_8859_1));
    }
  }

  @Test
  void chunksAndBatchesKeepTheirBytes() throws IOException {
    List<byte[]> encoded =
        List.of(
            CoderUtils.encodeToByteArray(Chunk.coder(), chunk()),
            CoderUtils.encodeToByteArray(ColumnBatch.coder(), batch()));

    assertPinned(
        "elements.txt",
        encoded.stream()
            .map(Base64.getMimeEncoder(96, new byte[] {'\n'})::encodeToString)
            .collect(joining("\n\n", "", "\n")));
    assertThat(again(Chunk.coder(), encoded.get(0))).isEqualTo(encoded.get(0));
    assertThat(again(ColumnBatch.coder(), encoded.get(1))).isEqualTo(encoded.get(1));
  }

  @Test
  void chunksAndBatchesOfVersionOneAreRead() throws IOException {
    String[] stored = Files.readString(PINS.resolve("elements-v1.txt")).split("\n\n");
    List<Coder<?>> coders = List.of(Chunk.coder(), ColumnBatch.coder());

    for (int i = 0; i < coders.size(); i++) {
      byte[] bytes = Base64.getMimeDecoder().decode(stored[i]);
      byte[] written = again(coders.get(i), bytes);
      bytes[0] = StoredJson.STATE_VERSION;
      assertThat(written).isEqualTo(bytes);
    }
  }

  private static byte[] encode(JsonNode state) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    StringUtf8Coder.of().encode(state.toString(), bytes);
    return bytes.toByteArray();
  }

  private static <T> byte[] again(Coder<T> coder, byte[] bytes) throws CoderException {
    return CoderUtils.encodeToByteArray(coder, CoderUtils.decodeFromByteArray(coder, bytes));
  }

  private static void assertPinned(String name, String text) throws IOException {
    if (Boolean.getBoolean("calve.repin")) {
      Files.writeString(PINS.resolve(name), text);
    }
    assertThat(PINS.resolve(name)).hasContent(text);
  }

  private StateLayout withPositions(String runner) {
    return new StateLayout(Job.of(options(runner), Sources::files).build());
  }

  private StateLayout events(String runner) {
    Pipeline pipeline = Pipeline.create(Calve.configure(options(runner)));
    pipeline
        .apply("Input", GenerateSequence.from(0))
        .apply("Input text", MapElements.into(TypeDescriptors.strings()).via(Object::toString))
        .apply("Read", Events.fromText())
        .apply("Write", WriteEvents.to("db.events").withCatalog(Catalogs.from(options(runner))));
    return new StateLayout(pipeline);
  }

  private StateLayout rows(String runner) {
    Pipeline pipeline = Pipeline.create(Calve.configure(options(runner)));
    pipeline
        .apply("Input", GenerateSequence.from(0))
        .apply(
            "Input rows",
            MapElements.into(TypeDescriptors.rows())
                .via((Long id) -> Row.withSchema(ID).addValue(id).build()))
        .setRowSchema(ID)
        .apply("Write", WriteRows.to("db.rows").withCatalog(Catalogs.from(options(runner))));
    return new StateLayout(pipeline);
  }

  private FilesOptions options(String runner) {
    return options(
        FilesOptions.class, List.of("--input=" + folder.resolve("*.jsonl"), "--watch"), runner);
  }

  private static Chunk chunk() {
    RawRecords records = new RawRecords(new FileHeader(Format.CSV, "header"), COLUMNS, 0);
    records.values().add(new byte[] {8});
    addValues(records.metadata());
    records.endRecord(9, new byte[] {10});
    records.failLast(Reason.TOO_LARGE, "fault");
    return new Chunk("source", records, SPAN);
  }

  private static ColumnBatch batch() {
    StructColumn rows = StructColumn.of(COLUMNS.columns());
    addValues(rows);
    rows.endRow();
    Reject reject =
        new Reject(
            "source",
            "position",
            "target",
            Reason.MALFORMED,
            "message",
            new byte[] {11},
            new byte[] {12},
            "context",
            "metadata",
            13);
    Changes changes = new Changes(new RowKey(List.of(1), true, 1), COLUMNS);
    for (Changes.Step step :
        List.of(Changes.Step.WRITE, Changes.Step.DELETE, Changes.Step.TRUNCATE)) {
      changes.add(step, new byte[] {14}, 1, 15);
    }
    changes.addPatch(
        Changes.Step.PATCH,
        new byte[] {16},
        17,
        new Changes.Patch(List.of(2), true, new byte[] {18}, reject),
        rows,
        0);
    return new ColumnBatch(
        "anchor",
        new TableRows("db.t", "uuid", COLUMNS, rows, List.of(changes)),
        List.of(reject),
        19,
        21,
        22L,
        Set.of("db.users@7", "db.shops@8"),
        SPAN,
        20,
        true);
  }

  private static void addValues(StructColumn row) {
    ((LongColumn) row.field(0)).add(21);
    ListColumn tags = (ListColumn) row.field(1);
    ((BytesColumn) tags.elements()).add(new byte[] {'t'});
    tags.elements().addNull();
    tags.endList();
  }
}
