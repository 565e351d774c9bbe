package dev.calve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.calve.internal.column.LongColumn;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.Limits;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.fixtures.Json;
import dev.calve.internal.fixtures.ScratchTable;
import dev.calve.internal.ledger.rejects.Reason;
import dev.calve.internal.ledger.rejects.Reject;
import dev.calve.internal.pipeline.InputFacts;
import dev.calve.internal.source.Chunk;
import dev.calve.internal.source.RawRecords;
import dev.calve.option.Format;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.logicaltypes.EnumerationType;
import org.apache.beam.sdk.schemas.logicaltypes.SqlTypes;
import org.apache.beam.sdk.values.Row;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Users' functions from records to rows, from a chunk to its tables and through a replay. */
class MapperTest {
  private static final String TABLE = "db.events";
  private static final Schema WORD =
      Schema.builder().addInt64Field("id").addStringField("word").build();
  private static final Schema TEXT =
      Schema.builder().addInt64Field("id").addNullableStringField("text").build();
  private static final Queue<String> CALLS = new ConcurrentLinkedQueue<>();

  @RegisterExtension final ScratchTable table = new ScratchTable();

  /** A row for each word. It fails late, when it comes to the word "secret". */
  private static final class Words implements Mapper<Row> {
    private static final long serialVersionUID = 1L;
    private transient String separator;

    @Override
    public void setUp() {
      separator = " ";
      CALLS.add("up");
    }

    @Override
    public Iterable<Row> map(Row text) {
      return () ->
          Stream.of(text.getString("text").split(separator))
              .filter(word -> !word.isEmpty())
              .map(
                  word ->
                      word(
                          text.getInt64("id"),
                          word.equals("secret") ? "" + Long.parseLong(word) : word))
              .iterator();
    }

    @Override
    public void tearDown() {
      CALLS.add("down");
    }
  }

  @Test
  void recordBecomesAnyNumberOfRowsOrIsRejectedWhole() throws IOException {
    CALLS.clear();
    start(words(TABLE));
    assertThat(CALLS).isEmpty();

    List<Reject> rejects =
        table.load(
            text(1, "a b"), text(2, ""), text(3, "c secret"), "{'id':'x'}", "{}", "", text(4, "d"));

    assertThat(rows(TABLE)).containsExactly("1 a", "1 b", "4 d");
    assertThat(rejects)
        .extracting(Reject::reason)
        .containsExactly(Reason.EXPRESSION, Reason.WRONG_TYPE, Reason.MISSING_VALUE);
    assertThat(rejects.get(0).message())
        .contains("MapperTest$Words threw java.lang.NumberFormatException at MapperTest.java:")
        .doesNotContain("secret");
    assertThat(rejects.get(0).payload()).isEqualTo(Json.bytes(text(3, "c secret")));
    assertThat(rejects.get(1).message()).endsWith("in the mapper's input schema.");
    assertThat(CALLS).containsExactly("up", "down");
  }

  @Test
  void rowThatDoesNotFitItsTableTakesItsSiblingsAlongFromEveryRoutedTable() throws IOException {
    start(words("db.{word}"));

    List<Reject> rejects = table.load(text(1, "a b"), text(2, "a no/name"), text(3, "b"));

    assertThat(rows("db.a")).containsExactly("1 a");
    assertThat(rows("db.b")).containsExactly("1 b", "3 b");
    assertThat(rejects).extracting(Reject::reason).containsExactly(Reason.UNROUTABLE);
    assertThatThrownBy(() -> table.writtenBy(WriteEvents.to("db.{word}")).replayRejects(false))
        .hasMessageContaining("without their mapper");
  }

  @Test
  void eachTableOfAListHasItsOwnCopyOfAMapperOrNone() throws IOException {
    CALLS.clear();
    Words shared = new Words();
    start(
        WriteEvents.to("db.raw,db.a,db.b")
            .withTable("db.a", own -> own.withRowMapper(TEXT, WORD, shared))
            .withTable("db.b", own -> own.withRowMapper(TEXT, WORD, shared)));

    List<Reject> rejects = table.load(text(1, "x y"), text(2, "secret"));

    assertThat(table.ids("db.raw")).containsExactly(1L, 2L);
    assertThat(rows("db.a")).containsExactly("1 x", "1 y").isEqualTo(rows("db.b"));
    assertThat(rejects).extracting(Reject::target).containsExactly("db.a", "db.b");
    assertThat(CALLS).containsExactly("up", "up", "down", "down");
    assertThat(shared.separator).isNull();
  }

  @Test
  void rawRecordHasItsBytesKeyTopicAndMetadataAndATombstoneIsRejected() throws IOException {
    start(
        WriteEvents.to(TABLE)
            .withRecordMapper(
                WORD,
                record ->
                    List.of(
                        word(
                            (Long) record.metadata().get("_kafka_offset"),
                            String.join(
                                "|",
                                new String(record.value(), UTF_8),
                                new String(record.key(), UTF_8),
                                record.topic())))));
    RawRecords records =
        new RawRecords(
            new org.apache.iceberg.Schema(
                NestedField.optional(1, "_kafka_offset", Types.LongType.get())),
            0);
    for (String value : new String[] {"[INFO] up", null, "[{},{}]"}) {
      records.values().add(value == null ? null : value.getBytes(UTF_8));
      ((LongColumn) records.metadata().field(0)).add(records.size());
      records.endRecord(records.size(), "k".getBytes(UTF_8));
    }

    List<Reject> rejects = table.load(new Chunk("kafka:logs/id/0", records, null));

    assertThat(rows(TABLE)).containsExactly("0 [INFO] up|k|logs", "2 [{},{}]|k|logs");
    assertThat(rejects).extracting(Reject::reason).containsExactly(Reason.TOMBSTONE);
  }

  @Test
  void withJsonAsTheFormatARawRecordIsAnElementOfItsArray() throws IOException {
    start(
        WriteEvents.to(TABLE)
            .withFormat(Format.JSON)
            .withRecordMapper(WORD, record -> List.of(word(0, new String(record.value(), UTF_8)))));

    assertThat(table.load("[{'a':1}, {'a':2}]", "[]")).isEmpty();

    assertThat(rows(TABLE)).containsExactly("0 {\"a\":1}", "0 {\"a\":2}");
  }

  @Test
  void decodedRowHasTheValuesOfBeamsTypes() throws IOException {
    EnumerationType colours = EnumerationType.create("red", "green");
    Schema all =
        Schema.builder()
            .addByteField("tiny")
            .addDecimalField("price")
            .addDateTimeField("millis")
            .addLogicalTypeField("micros", SqlTypes.TIMESTAMP)
            .addLogicalTypeField("day", SqlTypes.DATE)
            .addLogicalTypeField("colour", colours)
            .addArrayField("words", FieldType.row(WORD))
            .addMapField("counts", FieldType.STRING, FieldType.INT16)
            .build();
    Row expected =
        Row.withSchema(all)
            .addValues(
                (byte) 7,
                new BigDecimal("1.500000000"),
                org.joda.time.Instant.ofEpochMilli(1),
                Instant.ofEpochSecond(0, 1_000),
                LocalDate.of(2025, 3, 1),
                colours.valueOf("green"),
                List.of(word(1, "a")),
                Map.of("a", (short) 2))
            .build();
    start(
        WriteEvents.to(TABLE)
            .withRowMapper(all, all, row -> row.equals(expected) ? List.of(row) : List.of()));
    String record =
        "{'tiny':7,'price':1.5,'millis':'1970-01-01T00:00:00.001Z','micros':'1970-01-01T00:00:00.000001Z',"
            + "'day':'2025-03-01','colour':'green','words':[{'id':1,'word':'a'}],'counts':{'a':2},'other':1}";

    List<Reject> rejects =
        table.load(
            record,
            record.replace(":7", ":128"),
            record.replace(".001Z", ".0011Z"),
            record.replace("green", "secret"),
            record.replace("'words':[", "'words':[null,"));

    assertThat(table.values("colour")).containsExactly("green");
    assertThat(rejects)
        .hasSize(4)
        .allSatisfy(
            reject ->
                assertThat(reject.message()).contains("input schema").doesNotContain("secret"));
  }

  @Test
  void resultsPastTheLimitsOrOfAnotherSchemaAreRejected() throws IOException {
    Row large = word(0, "x".repeat(1 << 20));
    start(
        WriteEvents.to(TABLE)
            .withRowMapper(
                TEXT,
                WORD,
                row ->
                    switch (row.getString("text")) {
                      case "endless" -> () -> Stream.generate(() -> word(0, "x")).iterator();
                      case "large" -> Collections.nCopies(33, large);
                      case "other" -> List.of(word(0, "x"), row);
                      case "most" -> Collections.nCopies(Limits.JOINED_ROWS, word(0, "x"));
                      default -> null;
                    }));

    List<Reject> rejects =
        table.load(
            Stream.of("endless", "large", "most", "other", "null")
                .map(what -> text(0, what))
                .toArray(String[]::new));

    assertThat(table.rows()).hasSize(Limits.JOINED_ROWS);
    assertThat(rejects)
        .extracting(Reject::reason)
        .containsExactly(Reason.TOO_LARGE, Reason.TOO_LARGE, Reason.EXPRESSION, Reason.EXPRESSION);
  }

  @Test
  void errorsAndInterruptionsFailTheJob() {
    start(
        WriteEvents.to(TABLE)
            .withRecordMapper(
                WORD,
                record -> {
                  switch (new String(record.value(), UTF_8)) {
                    case "memory" -> throw new IllegalStateException(new OutOfMemoryError());
                    case "interrupt" -> throw new InterruptedException();
                    default -> throw new AssertionError("secret");
                  }
                }));

    assertThatThrownBy(() -> table.load("memory")).isInstanceOf(OutOfMemoryError.class);
    assertThatThrownBy(() -> table.load("secret"))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("a lambda in dev.calve.MapperTest threw java.lang.AssertionError")
        .hasMessageNotContaining("secret")
        .hasNoCause();
    assertThatThrownBy(() -> table.load("interrupt")).isInstanceOf(CancellationException.class);
    assertThat(Thread.interrupted()).isTrue();
  }

  private record Unready(Object model) implements Mapper<RawRecord> {
    @Override
    public void setUp() throws IOException {
      throw new IOException("no model");
    }

    @Override
    public Iterable<Row> map(RawRecord record) {
      return List.of();
    }
  }

  @Test
  void mapperThatCannotTravelIsRefusedAndOneThatCannotSetUpFailsTheJob() {
    assertThatThrownBy(
            () -> WriteEvents.to(TABLE).withRecordMapper(WORD, new Unready(new Object())))
        .isInstanceOf(BadOptionException.class)
        .hasMessageContainingAll("NotSerializableException", "transient");

    start(WriteEvents.to(TABLE).withRecordMapper(WORD, new Unready("a name")));
    assertThatThrownBy(() -> table.load("a")).hasMessageContainingAll("Cannot set up", "no model");
  }

  @Test
  void rejectsAreReplayedOnceThroughAMendedMapperAndNeverWithoutOne() throws IOException {
    start(words(TABLE));
    table.load(text(1, "a"), text(2, "b secret"), "{");
    WriteEvents without = table.writtenBy(WriteEvents.to(TABLE));

    assertThatThrownBy(() -> without.replayRejects(false))
        .hasMessageContainingAll("MapperTest$Words", "replayRejects");
    assertThat(without.withRowMapper(TEXT, WORD, new Words()).replayRejects(false))
        .isEqualTo(new ReplayResult(0, Map.of("expression", 1L, "malformed", 1L)));
    WriteEvents mended =
        without.withRowMapper(TEXT, WORD, row -> List.of(word(row.getInt64("id"), "mended")));
    assertThat(mended.replayRejects(false)).isEqualTo(new ReplayResult(1, Map.of("malformed", 1L)));
    assertThat(mended.replayRejects(false).moved()).isZero();

    assertThat(rows(TABLE)).containsExactly("1 a", "2 mended");
    assertThatThrownBy(() -> without.replayRejects(false))
        .hasMessageContaining("without their mapper");
  }

  @Test
  void whatCannotBeRightIsRefusedAtLaunch() {
    assertThatThrownBy(() -> start(words(TABLE).withSql("SELECT id FROM events")))
        .hasMessageContaining("both a mapper and --sql");
    assertThatThrownBy(() -> start(words(TABLE).withFormat(Format.DEBEZIUM)))
        .hasMessageContaining("on updates or deletes");
    assertThatThrownBy(
            () ->
                start(
                    WriteEvents.to("db.{word}")
                        .withTable("db.a", own -> own.withRowMapper(TEXT, WORD, new Words()))))
        .hasMessageContaining("share one query or mapper");
    assertThatThrownBy(() -> start(words(TABLE).withPartitionBy("text")))
        .hasMessageContaining("no such column");
    assertThat(table.handle(TABLE).find()).isEmpty();
    assertThatThrownBy(() -> table.writtenBy(words(TABLE)).replayRejects(false))
        .hasMessageContaining("there is no table");
  }

  private static WriteEvents words(String to) {
    return WriteEvents.to(to).withRowMapper(TEXT, WORD, new Words());
  }

  private void start(WriteEvents write) {
    table.writtenBy(write);
    table.start(new InputFacts.Messages(null, StructType.of(), true));
  }

  private List<String> rows(String name) throws IOException {
    return table.rows(name).stream()
        .map(row -> row.getField("id") + " " + row.getField("word"))
        .sorted()
        .toList();
  }

  private static String text(int id, String text) {
    return "{'id':%d,'text':'%s'}".formatted(id, text);
  }

  private static Row word(long id, String word) {
    return Row.withSchema(WORD).addValues(id, word).build();
  }
}
