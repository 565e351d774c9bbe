package dev.calve.internal.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.calve.internal.config.RefusedException;
import dev.calve.internal.fixtures.ScratchTable;
import dev.calve.internal.ledger.rejects.Reason;
import dev.calve.internal.source.ChunkSource;
import dev.calve.internal.table.ChangeList;
import dev.calve.internal.table.Manifest;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Values of version 1, with every field set. Unknown fields are ignored, so a rename is silent. */
class StoredLedgerTest {
  private static final String NEWER = "{\"version\":100}";

  @RegisterExtension final ScratchTable table = new ScratchTable();

  @Test
  void everyFieldIsRead() {
    Ledger ledger =
        StoredLedger.read(
            "db.t",
            """
            {"version":1, "commit":1, "time":2, "streams":{"a":"3:4#ab"}, "epochsUsedAt":{"epoch:e":5},
             "archived":{"commit":6, "rows":7},
             "completeness":{"until":8, "closed":9, "oncePaid":10, "table":11,
              "streams":{"a":{"eventTime":12, "readAt":13}},
              "filesToConfirm":{"eventTime":14, "readAt":15}},
             "owed":[{"table":"db.u", "uuid":"uuid",
              "manifest":{"location":"m.avro", "length":16, "specId":17, "files":18, "rows":19},
              "changes":{"location":"c.changes", "placesAt":20, "deletes":21, "patches":22, "folds":23}}],
             "snapshot":{"id":24, "sequence":25}}
            """);

    assertThat(ledger)
        .isEqualTo(
            new Ledger(
                1,
                2,
                Map.of("a", Position.of(3, 4).withProof("ab")),
                Map.of("epoch:e", 5L),
                new Ledger.Archived(6, 7),
                new Completeness(
                    8L, 9L, 10L, 11L, Map.of("a", new LastRead(12L, 13)), new LastRead(14L, 15)),
                List.of(
                    new Staged(
                        "db.u",
                        "uuid",
                        new Manifest("m.avro", 16, 17, 18, 19),
                        new ChangeList("c.changes", 20, 21, 22, 23))),
                null,
                new Ledger.SnapshotMark(24, 25)));
  }

  @Test
  void version2SpellsEachTopicOnce() {
    String json =
        """
        {"version":2,"commit":1,"time":2,"groups":{"":{"at":{"kafka:cluster":"0#c"}},\
        "kafka:t/id/":{"at":{"0":"3#p","1":"4"},"read":{"0":[5,6],"2":[null,7]}}},\
        "epochsUsedAt":{},"archived":{"commit":0,"rows":0},\
        "completeness":{"until":8,"streams":{}},"owed":[]}\
        """;
    Ledger ledger =
        new Ledger(
            1,
            2,
            Map.of(
                "kafka:cluster", Position.parse("0#c"),
                "kafka:t/id/0", Position.parse("3#p"),
                "kafka:t/id/1", Position.of(4)),
            Map.of(),
            Ledger.EMPTY.archived(),
            new Completeness(
                8L,
                null,
                null,
                null,
                Map.of("kafka:t/id/0", new LastRead(5L, 6), "kafka:t/id/2", new LastRead(null, 7)),
                null),
            List.of(),
            null,
            null);

    assertThat(StoredLedger.write(ledger, List.of(), null)).isEqualTo(json);
    assertThat(StoredLedger.read("db.t", json)).isEqualTo(ledger);
  }

  @Test
  void referenceThatHasLostItsFileIsNotTakenForAnEmptyLedger() {
    assertThatThrownBy(() -> StoredLedger.read("db.t", "{\"version\":2,\"commit\":4}"))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("damaged");
  }

  @Test
  void reasonsKeepTheirCodes() {
    assertThat(Stream.of(Reason.values()).map(Reason::code))
        .contains(
            "malformed",
            "wrong_type",
            "missing_value",
            "duplicate_name",
            "unknown_column",
            "too_large",
            "tombstone",
            "unknown_schema",
            "unroutable",
            "expression",
            "late");
  }

  @Test
  void summaryOfANewerVersionIsRefused() {
    table.create("id:long");
    table.iceberg().newAppend().set("calve.ledger.db.events", NEWER).commit();

    assertThatThrownBy(table::start)
        .isInstanceOf(RefusedException.class)
        .hasMessageContainingAll("the ledger of db.events", "Upgrade Calve");
  }

  @Test
  void readersMarkOfANewerVersionIsRefused() throws IOException {
    ByteArrayOutputStream stored = new ByteArrayOutputStream();
    StringUtf8Coder.of().encode(NEWER, stored);
    ByteArrayInputStream in = new ByteArrayInputStream(stored.toByteArray());

    assertThatThrownBy(() -> new ChunkSource().getCheckpointMarkCoder().decode(in))
        .isInstanceOf(RefusedException.class)
        .hasMessageContainingAll("the job's state", "Upgrade Calve");
  }
}
