package dev.calve.internal.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.calve.internal.batch.ColumnBatch;
import dev.calve.internal.batch.Span;
import dev.calve.internal.decode.Decoding;
import dev.calve.internal.fixtures.Json;
import dev.calve.internal.fixtures.ScratchTable;
import dev.calve.internal.ledger.Bundle;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.ledger.Range;
import dev.calve.internal.source.Chunk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class BundleWriterTest {
  @RegisterExtension final ScratchTable table = new ScratchTable();

  @BeforeEach
  void createTable() {
    table.create("id:int");
  }

  @Test
  void schemaMayChangeInsideABundle() throws IOException {
    ColumnBatch old = table.decode("{'id':1}");
    try (BundleWriter writer = Writing.open(table, Long.MAX_VALUE, old.anchor())) {
      writer.write(old);
      writer.write(table.decode("{'id':5000000000,'note':'new'}"));
      writer.write(old);
      writer.finish().staged().forEach(table::commit);
    }

    assertThat(table.rows())
        .map(row -> row.get(0), row -> row.get(1))
        .containsExactlyInAnyOrder(tuple(1L, null), tuple(5_000_000_000L, "new"), tuple(1L, null));
  }

  @Test
  void takesOnlyTheNextChunkOfItsRun() throws IOException {
    try (BundleWriter writer = Writing.open(table, Long.MAX_VALUE, table.pinned().uuid())) {
      writer.write(batch("a", 0, 1, 4));

      assertThat(writer.takes(batch("b", 0, 1, 5))).isTrue();
      assertThat(writer.takes(batch("a", 1, 1, 6))).isFalse();
      assertThat(writer.takes(batch("a", 0, 1, 4))).isFalse();
      assertThat(writer.takes(batch("a", 1, 2, 5))).isFalse();
      assertThat(writer.takes(table.decode("{'id':1}"))).isFalse();
    }
  }

  @Test
  void coversOneRangeForEachStream() throws IOException {
    Bundle bundle =
        Writing.write(table, batch("a", 3, 1, 0), batch("b", 7, 1, 1), batch("a", 4, 1, 2));

    assertThat(bundle.ranges()).isEqualTo(Map.of("a", range(3, 5), "b", range(7, 8)));
  }

  @Test
  void isFullAtItsCommitBytes() throws IOException {
    ColumnBatch batch = table.decode("{'id':1}");
    try (BundleWriter writer = Writing.open(table, 2 * batch.inputBytes(), batch.anchor())) {
      writer.write(batch);
      assertThat(writer.isFull()).isFalse();
      writer.write(batch);
      assertThat(writer.isFull()).isTrue();
    }
  }

  @Test
  void rejectsGoToTheirTableAndAreCounted() throws IOException {
    Bundle bundle = Writing.write(table, table.decode("{'id':1}", "{", "{'id':'x'}"));
    bundle.staged().forEach(table::commit);

    assertThat(bundle.rejects()).isEqualTo(Map.of("malformed", 1L, "wrong_type", 1L));
    assertThat(table.values("id")).containsExactly(1);
    assertThat(table.rejectRows())
        .map(row -> row.getField("payload"))
        .containsExactly(
            ByteBuffer.wrap(Json.bytes("{")), ByteBuffer.wrap(Json.bytes("{'id':'x'}")));
  }

  @Test
  void rowsOfADroppedTableCanNeverCommit() throws IOException {
    ColumnBatch batch = table.decode("{'id':1}");
    table.drop();
    table.create("id:string");

    Bundle bundle = Writing.write(table, batch);

    assertThat(bundle.anchor()).isEmpty();
    assertThat(bundle.staged()).isEmpty();
  }

  private ColumnBatch batch(String stream, long from, long run, long index) {
    Span span = new Span(stream, range(from, from + 1), 0, run, index, Map.of(), null);
    return Decoding.decode(
            table.decodeSettings(), new Chunk(stream, Json.chunk("{'id':1}").records(), span))
        .get(0);
  }

  private static Range range(long from, long to) {
    return new Range(Position.of(from), Position.of(to));
  }
}
