package dev.calve.e2e.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.internal.commit.CommitFn;
import dev.calve.internal.config.StoredJsonCoder;
import dev.calve.internal.fixtures.ScratchTable;
import dev.calve.internal.ledger.Bundle;
import dev.calve.internal.ledger.LedgerReader;
import dev.calve.internal.sequence.Handover;
import dev.calve.internal.sequence.Sequence;
import dev.calve.internal.sequence.SequenceSettings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.beam.runners.direct.DirectOptions;
import org.apache.beam.runners.direct.DirectRunner;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.testing.TestStream;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.PCollectionTuple;
import org.apache.beam.sdk.values.TupleTagList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

class SequenceOnTimerTest {
  private static final int BUNDLES = 3;

  @RegisterExtension final ScratchTable table = new ScratchTable();

  @Test
  @Timeout(120)
  void drainCommitsTheQueueBehindAFullBacklog() {
    table.create("id:long");
    DirectOptions options = PipelineOptionsFactory.as(DirectOptions.class);
    options.setRunner(DirectRunner.class);
    options.setEnforceImmutability(false);
    options.setEnforceEncodability(false);
    Pipeline pipeline = Pipeline.create(options);
    Duration day = Duration.ofDays(1);
    SequenceSettings settings =
        new SequenceSettings(day, Long.MAX_VALUE, day, true, Handover.MARK_END, null);

    PCollectionTuple committed =
        pipeline
            .apply(
                TestStream.create(new StoredJsonCoder<>(Bundle.class))
                    .addElements(
                        large(0),
                        IntStream.range(1, BUNDLES).mapToObj(this::large).toArray(Bundle[]::new))
                    .advanceWatermarkToInfinity())
            .apply(new Sequence(table.destination(), settings, false))
            .apply(
                ParDo.of(new CommitFn(table.destination(), table.settings().commit(), null, false))
                    .withOutputTags(CommitFn.COMMITS, TupleTagList.of(CommitFn.ROUNDS)));
    committed.get(CommitFn.COMMITS).setRowSchema(CommitFn.SCHEMA);
    committed.get(CommitFn.ROUNDS).setCoder(new StoredJsonCoder<>(CommitFn.Round.class));
    pipeline.run().waitUntilFinish();

    var ledger = new LedgerReader(table.catalog()::get, table.destination()).read().ledger();
    assertThat(ledger.streams().values())
        .extracting(Object::toString)
        .containsExactly((BUNDLES + 1) + "#end");
  }

  /** Two of these fill the backlog. */
  private Bundle large(int number) {
    return new Bundle(
        "b" + number,
        table.pinned().uuid(),
        System.currentTimeMillis(),
        Map.of(),
        List.of(),
        1,
        1,
        Map.of(),
        "x".repeat(4 << 20),
        Map.of(),
        null,
        null);
  }
}
