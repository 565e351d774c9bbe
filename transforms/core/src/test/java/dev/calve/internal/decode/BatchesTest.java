package dev.calve.internal.decode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.iceberg.util.ByteBuffers.toByteArray;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.calve.internal.batch.ColumnBatch;
import dev.calve.internal.column.BytesColumn;
import dev.calve.internal.command.replay.ReplayCounts;
import dev.calve.internal.fixtures.Json;
import dev.calve.internal.fixtures.ScratchJob;
import dev.calve.internal.fixtures.ScratchTable;
import dev.calve.internal.format.Elements;
import dev.calve.internal.format.FileHeader;
import dev.calve.internal.format.FormatSettings;
import dev.calve.internal.format.RecordPath;
import dev.calve.internal.format.SchemaSettings;
import dev.calve.internal.format.TextSettings;
import dev.calve.internal.format.codecs.Codecs;
import dev.calve.internal.ledger.rejects.Reject;
import dev.calve.internal.schema.Dedupe;
import dev.calve.internal.source.Chunk;
import dev.calve.internal.source.RawRecords;
import dev.calve.option.Format;
import dev.calve.option.SchemaChanges;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Messages that hold many records. */
class BatchesTest {
  private static final String TABLE = "db.events";

  @RegisterExtension final ScratchTable table = new ScratchTable();

  private final ScratchJob job = new ScratchJob(table);

  @Test
  void eachElementIsARowOrAReject() throws IOException {
    table.columnTypes("id:long");
    job.send("{'id':1}", "[{'id':2},{'id':'x'},{'id':3}]", "[]", " [null,{'id':4},[{'id':9}]]");
    job.send("\0\0\0\0\7[{'id':5},{'id':oops}]", "[{'id':9},{'id':").run();
    job.run();

    assertThat(table.ids(TABLE)).containsExactly(1L, 2L, 3L, 4L, 5L);
    assertThat(rejects())
        .containsExactly(
            "1:1 {'id':'x'}",
            "3:0 null",
            "3:2 [{'id':9}]",
            "4:1 {'id':oops}",
            "5 [{'id':9},{'id':");
    assertThat(table.iceberg().currentSnapshot().summary()).containsEntry("calve.records", "10");
  }

  @Test
  void emptyArraysAloneMoveThePosition() throws IOException {
    table.create("id:long");
    job.send("[]", "[ ]").run();

    assertThat(table.iceberg().currentSnapshot()).isNotNull();
    assertThat(table.rows()).isEmpty();
    assertThat(rejects()).isEmpty();
  }

  @Test
  void rejectRateCountsElements() throws IOException {
    table.columnTypes("id:long").maxRejectRate(0.3);
    job.send("[{'id':1},{'id':2},{'id':3},{'id':'x'}]").run();
    assertThat(table.ids(TABLE)).hasSize(3);

    job.send("[{'id':4},{'id':'x'}]");
    assertThatThrownBy(job::run).hasMessageContaining("1 of the last 2 records");
  }

  @Test
  void upsertsApplyInTheArraysOrderAmongTombstones() throws IOException {
    table.primaryKey("id").columnTypes("id:long");
    job.send("[{'id':1,'v':'a'},{'id':2,'v':'b'},{'id':1,'v':'c'},{'id':3,'v':'d'}]");
    job.sendKeyed("2", null).sendKeyed("3", null).send("[{'id':3,'v':'e'}]").run();

    assertThat(table.values("v")).containsExactlyInAnyOrder("c", "e");
  }

  @Test
  void elementsAreRoutedAndDeduplicatedEachByItself() throws IOException {
    table.routeTo("db.{kind}").dedupe(new Dedupe(List.of("id"), null, null));
    job.send("[{'kind':'a','id':1},{'kind':'b','id':2},{'id':3},{'kind':'a','id':1}]").run();

    assertThat(table.ids("db.a")).containsExactly(1L);
    assertThat(table.ids("db.b")).containsExactly(2L);
    assertThat(rejects()).containsExactly("0:2 {'id':3}");
  }

  @Test
  void eachRowHasItsMessagesMetadataHoweverLarge() throws IOException {
    table.create("id:long,_kafka_key:string");
    String key = "k".repeat(1 << 20);
    Chunk chunk = withMetadata("_kafka_key", key, "[" + "{'id':1},".repeat(39) + "{'id':'x'}]");

    List<ColumnBatch> batches = Decoding.decode(table.decodeSettings(), chunk);
    table.write(batches.toArray(ColumnBatch[]::new));

    assertThat(batches).allMatch(batch -> batch.rows().values().bytes() < DecodePass.MOST_BYTES);
    assertThat(batches.stream().mapToInt(ColumnBatch::records).sum()).isEqualTo(40);
    assertThat(table.values("_kafka_key")).hasSize(39).allMatch(key::equals);
    assertThat(rejects()).containsExactly("null {'id':'x'}");
  }

  @Test
  void keyThatOnlyNamesTheMessageDropsNoElement() throws IOException {
    String id = "_pubsub_message_id";
    table.dedupe(new Dedupe(List.of(id), null, null)).create("id:long," + id + ":string");

    assertThat(table.load(withMetadata(id, "7", "[{'id':1},{'id':2}]")))
        .hasSize(2)
        .allMatch(reject -> reject.message().contains("Add a field of their own"));
    assertThat(job.replay().moved()).isZero();

    table.dedupe(new Dedupe(List.of(id, "id"), null, null));
    job.replay();
    assertThat(table.ids(TABLE)).containsExactly(1L, 2L);
  }

  @Test
  void primaryKeyThatOnlyNamesTheMessageIsRejectedToo() throws IOException {
    String id = "_pubsub_message_id";
    table.primaryKey(id).create("id:long," + id + ":string");

    assertThat(table.decode("{'" + id + "':'6'}").rejects()).isEmpty();
    assertThat(table.load(withMetadata(id, "7", "[{'id':1},{'id':2}]"))).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void replayAddsJustTheRejectedElementOnce(boolean repeatsPath) throws IOException {
    table.changes(SchemaChanges.REJECT).format(path("data")).create("id:long");
    job.send("{'data':[{'id':1},{'id':2,'data':[{'id':9}]},{'id':'x'}]}", "{'id':9}").run();

    table.changes(SchemaChanges.EVOLVE).format(path(repeatsPath ? "data" : null));
    assertThat(job.replay().moved()).isOne();
    assertThat(job.replay().moved()).isZero();

    assertThat(table.ids(TABLE)).containsExactly(1L, 2L);
    assertThat(rejects()).containsExactly("0:2 {'id':'x'}", "1 {'id':9}");
  }

  @Test
  void elementOfAFileIsReplayedAsItIs() throws IOException {
    table.changes(SchemaChanges.REJECT).format(path("data")).create("id:long");
    RawRecords records = new RawRecords(new FileHeader(Format.JSON, ""), RawRecords.NO_METADATA, 0);
    records.values().add(Json.bytes("{'id':2,'data':[{'id':9}]}"));
    records.endRecord(0, Elements.key());
    assertThat(table.load(new Chunk("file:/a.json@0", records, null))).map(Reject::key).hasSize(1);

    table.changes(SchemaChanges.EVOLVE);
    job.replay();

    assertThat(table.ids(TABLE)).containsExactly(2L);
  }

  @Test
  void replayThatFindsAnEmptyArrayKeepsTheReject() throws IOException {
    table.format(path("wrong")).create("id:long");
    job.send("{'errors':[],'data':[{'id':5}]}").run();

    table.format(path("errors"));
    assertThat(job.replay().moved()).isZero();
    table.format(path("data"));
    job.replay();

    assertThat(table.ids(TABLE)).containsExactly(5L);
  }

  @Test
  void replayWithTheRightPathSplitsAMessageAndKeepsWhatDoesNotFit() throws IOException {
    table.format(path("wrong")).changes(SchemaChanges.REJECT).create("id:long");
    String message = "{'tags':[{'id':'t'}],'data':[{'id':1},{'id':2,'new':1},{'id':3}]}";
    job.send("{'id':4}", message).run();

    table.format(path("tags"));
    assertThat(job.replay().moved()).isZero();
    assertThat(rejects()).containsExactly("0 {'id':4}", "1 " + message);

    table.format(path("data"));
    ReplayCounts counts = job.replay();
    assertThat(counts.moved()).isEqualTo(2);
    assertThat(counts.left()).isEqualTo(Map.of("malformed", 1L, "unknown_column", 1L));
    assertThat(rejects()).containsExactly("0 {'id':4}", "1:1 {'id':2,'new':1}");

    table.format(path(".")).changes(SchemaChanges.EVOLVE);
    job.replay();
    assertThat(table.ids(TABLE)).containsExactly(1L, 2L, 3L, 4L);
    assertThat(rejects()).isEmpty();
  }

  @Test
  void rollbackTakesBackTheRejectsOfItsMessagesOnly() throws IOException {
    table.columnTypes("id:long");
    job.send("[{'id':1},{'id':'x'}]").run();
    job.send("[{'id':'y'},{'id':2}]").run();
    Table events = table.iceberg();
    events.manageSnapshots().rollbackTo(events.currentSnapshot().parentId()).commit();

    job.run();

    assertThat(table.ids(TABLE)).containsExactly(1L, 2L);
    assertThat(rejects()).containsExactly("0:1 {'id':'x'}", "1:0 {'id':'y'}");
  }

  @ParameterizedTest
  @EnumSource(names = "JSON", mode = EnumSource.Mode.EXCLUDE)
  void pathIsRefusedForOtherFormats(Format format) {
    FormatSettings settings =
        new FormatSettings(format, SchemaSettings.NONE, TextSettings.AUTO, RecordPath.parse("a"));
    assertThatThrownBy(() -> new Codecs(settings, Duration.ZERO).check(false))
        .hasMessageStartingWith("Cannot use --recordPath");
  }

  private static FormatSettings path(String text) {
    return new FormatSettings(
        null, SchemaSettings.NONE, TextSettings.AUTO, text == null ? null : RecordPath.parse(text));
  }

  private Chunk withMetadata(String column, String value, String message) {
    RawRecords records = new RawRecords(table.iceberg().schema().select(column), 0);
    records.values().add(Json.bytes(message));
    ((BytesColumn) records.metadata().field(0)).add(value.getBytes(UTF_8));
    records.endRecord(0, null);
    return new Chunk("test", records, null);
  }

  /** Each reject's position and payload. */
  private List<String> rejects() throws IOException {
    return table.rejectRows().stream()
        .map(
            row ->
                row.getField("position")
                    + " "
                    + new String(toByteArray((ByteBuffer) row.getField("payload")), UTF_8))
        .map(text -> text.replace('"', '\''))
        .sorted()
        .toList();
  }
}
