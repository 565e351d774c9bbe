package dev.calve.e2e.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.e2e.LineSource;
import dev.calve.internal.fixtures.Json;
import dev.calve.internal.launcher.job.Job;
import dev.calve.internal.launcher.job.Sources;
import dev.calve.internal.launcher.options.KinesisOptions;
import dev.calve.testing.EmbeddedRun;
import dev.calve.testing.Quick;
import dev.calve.testing.servers.FakeKinesis;
import dev.calve.testing.servers.Topic;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Real jobs go on from the savepoints and positions of each version. A savepoint may need to be
 * frozen anew when Beam's version changes, and for no other reason.
 */
class StoredJobsIT extends FrozenScenario {
  @ParameterizedTest
  @MethodSource(VERSIONS)
  void filesGoOnWithNoState(String version) throws Exception {
    Frozen.thaw(version, "files");

    assertOnlyNewRecordsAreLoaded(FLINK);
  }

  @Quick
  @ParameterizedTest
  @MethodSource(VERSIONS)
  void filesGoOnFromTheirSavepoint(String version) throws Exception {
    Frozen.thaw(version, "files");

    assertOnlyNewRecordsAreLoaded(savepoint(), AS_USERS_RUN_IT);
  }

  @Quick
  @ParameterizedTest
  @MethodSource(VERSIONS)
  void savepointCommitsTheRowsThatOnlyItHasAndReadsOn(String version) throws Exception {
    Frozen.thaw(version, "lines");
    append(LineSource.FILE, "{'id':4}");

    EmbeddedRun run = loadLines(savepoint(), AS_USERS_RUN_IT);
    run.until("the new row", () -> table.ids(TABLE).contains(4L));
    run.stop(true, folder);

    assertThat(table.ids(TABLE)).containsExactly(0L, 1L, 2L, 3L, 4L);
    assertThat(table.rejectReasons()).containsExactly("malformed");
  }

  @ParameterizedTest
  @MethodSource(SINCE_TWO)
  void listGoesOnFromEachOfItsLedgers(String version) throws Exception {
    Frozen.thaw(version, "list");
    append(INPUT + "a.jsonl", order(3, 1, "a"), order(4, 2, "b"));

    loadList("db.items", "db.sold");

    assertThat(table.ids("db.raw")).containsExactly(0L, 1L, 2L, 3L, 4L);
    assertThat(rows("db.items", "id", "sku", "tier"))
        .containsExactly("0 a pro", "1 a free", "2 b pro", "3 a pro", "4 b free");
    assertThat(rows("db.sold", "sku", "buyers")).containsExactly("a 2", "b 2");
  }

  @ParameterizedTest
  @MethodSource(SINCE_TWO)
  void fileGoesOnInsideItsArrayAndTheRejectedElementIsReplayed(String version) throws Exception {
    Frozen.thaw(version, "array");

    loadFiles(DIRECT, "--recordPath=data").awaitEnd();

    assertThat(job.replay().moved()).isEqualTo(1);
    assertThat(table.ids(TABLE)).isEqualTo(LongStream.range(0, 40).boxed().toList());
  }

  @Test
  void localFileGoesOnFromItsPosition() throws Exception {
    Path file = Files.write(folder.resolve("a.jsonl"), Json.bytes("{'id':0}\n{'id':1}\n"));
    warehouse.createWithVersionOneLedger("'file:" + file + "@0':'0:9#609c5b9f5a4bf3bd'");

    startFiles(file).awaitEnd();

    assertThat(warehouse.ids()).containsExactly(1L);
  }

  @Test
  void kafkaGoesOnFromItsOffsets() throws Exception {
    Topic topic = new Topic(2);
    topic.send(6);
    Object id = topic.id();
    warehouse.createWithVersionOneLedger(
        "'kafka:%s/%s/0':'2','kafka:%1$s/%2$s/1':'1'".formatted(topic.name, id));

    start(topic, "--stopAtEnd").awaitEnd();

    assertThat(warehouse.ids()).containsExactly(3L, 4L, 5L);
  }

  @Test
  void kinesisGoesOnAfterAShardThatEndedAndInItsChild() throws Exception {
    try (FakeKinesis kinesis = new FakeKinesis()) {
      int parent = kinesis.open();
      kinesis.put(parent, Topic.event(0));
      int child = kinesis.open(parent);
      kinesis.put(child, Topic.event(1));
      kinesis.put(child, Topic.event(2));
      warehouse.createWithVersionOneLedger(
          """
          'kinesis:s/1700000000/shardId-000000000000':'%s07:2#end',
          'kinesis:s/1700000000/shardId-000000000001':'%1$s14:1:1740823200000'\
          """
              .formatted("1" + "0".repeat(53)));

      KinesisOptions options = options(KinesisOptions.class, kinesis.flags(), "--stopAtEnd");
      start(Job.of(options, Sources::kinesis).build()).awaitEnd();
    }

    assertThat(warehouse.ids()).containsExactly(2L);
  }

  private void assertOnlyNewRecordsAreLoaded(String... flags) throws Exception {
    // The first file's position is in the archive, and the others are in the ledger.
    append(INPUT + "0.jsonl", "{'id':177}");
    append(INPUT + "last.jsonl", "{'id':178}");
    append(INPUT + "packed.jsonl.gz", "{'id':179}");
    append(INPUT + "more.csv", "180;5,5");
    append(INPUT + "new.jsonl", "{'id':181}");

    loadFiles(flags).awaitEnd();

    assertThat(table.ids(TABLE))
        .isEqualTo(
            LongStream.concat(LongStream.rangeClosed(0, 171), LongStream.rangeClosed(176, 181))
                .boxed()
                .toList());
    assertThat(table.rejectRows()).hasSize(5);
  }

  private String savepoint() {
    return "--savepointPath=" + store.resolve("savepoint");
  }
}
