package dev.calve.internal.commit;

import dev.calve.internal.config.Causes;
import dev.calve.internal.config.Pulse;
import dev.calve.internal.config.Retry;
import dev.calve.internal.ledger.Pending;
import dev.calve.internal.ledger.PositionListener;
import dev.calve.internal.ledger.RoutedTables;
import dev.calve.internal.metrics.LocalMetrics;
import dev.calve.internal.metrics.Metric;
import dev.calve.internal.metrics.ProgressGauges;
import dev.calve.internal.metrics.Sample;
import dev.calve.internal.table.Destination;
import dev.calve.internal.table.SharedCatalog;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TupleTag;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the {@link Committer}, and emits one row for each snapshot that it makes. */
public class CommitFn extends DoFn<Pending, Row> {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(CommitFn.class);

  public static final Schema SCHEMA =
      Schema.builder()
          .addStringField("table")
          .addInt64Field("snapshotId")
          .addDateTimeField("time")
          .addInt64Field("rows")
          .addInt64Field("files")
          .addInt64Field("rejects")
          .build();

  public static final TupleTag<Row> COMMITS = new TupleTag<>("commits");
  public static final TupleTag<Round> ROUNDS = new TupleTag<>("rounds");

  /**
   * The result of one call of the committer.
   *
   * @param tables all the tables of the job
   * @param last whether the input has ended
   * @param samples for the next step to report, as Flink loses a committer's own metrics
   */
  public record Round(
      List<String> tables, List<String> changed, boolean last, List<Sample> samples) {}

  private final Destination destination;
  private final CommitSettings settings;
  private final @Nullable PositionListener listener;
  private final boolean measuresTables;
  private transient SharedCatalog catalog;
  private transient Committer committer;

  /**
   * {@code measuresTables} has it report the tables' file counts, which maintenance reports if it
   * is on.
   */
  public CommitFn(
      Destination destination,
      CommitSettings settings,
      @Nullable PositionListener listener,
      boolean measuresTables) {
    this.measuresTables = measuresTables;
    this.destination = destination;
    this.settings = settings;
    this.listener = listener;
  }

  /** A committer that the runner calls only once a checkpoint holds its input. */
  public static final class AfterCheckpoint extends CommitFn {
    private static final long serialVersionUID = 1L;

    public AfterCheckpoint(
        Destination destination, CommitSettings settings, boolean measuresTables) {
      super(destination, settings, null, measuresTables);
    }

    @Override
    @RequiresStableInput
    @ProcessElement
    public void process(@Element Pending pending, MultiOutputReceiver out) {
      super.process(pending, out);
    }
  }

  @Setup
  public void setUp() {
    catalog = new SharedCatalog(destination.catalog());
    committer = new Committer(catalog::get, destination, settings, Clock.systemUTC(), Retry.OUTAGE);
  }

  @ProcessElement
  public void process(@Element Pending pending, MultiOutputReceiver out) {
    List<Sample> samples = new ArrayList<>();
    Committer.Outcome outcome = commitAndMeasure(pending, samples);
    if (listener != null) {
      try {
        listener.publish(outcome.view().ledger().streams());
      } catch (RuntimeException e) {
        LOG.warn("Cannot tell the source what is committed: {}", Causes.describe(e));
      }
    }
    for (Committed commit : outcome.commits()) {
      out.get(COMMITS)
          .output(
              Row.withSchema(SCHEMA)
                  .addValues(
                      commit.table(),
                      commit.snapshotId(),
                      org.joda.time.Instant.ofEpochMilli(commit.timeMillis()),
                      commit.rows(),
                      commit.files(),
                      commit.rejected())
                  .build());
    }
    out.get(ROUNDS).output(round(outcome, pending.last(), samples));
  }

  private Committer.Outcome commitAndMeasure(Pending pending, List<Sample> samples) {
    Optional<LocalMetrics> local = LocalMetrics.of(destination);
    Consumer<Sample> note =
        sample -> {
          samples.add(sample);
          local.ifPresent(open -> open.post(sample));
        };
    note.accept(Metric.COMMIT_FAILURES.of(0));
    long start = System.nanoTime();
    local.ifPresent(LocalMetrics::commitBegan);
    Pulse.commitBegan();
    try {
      Committer.Outcome outcome =
          committer.commit(pending, () -> note.accept(Metric.COMMIT_FAILURES.of(1)));
      CommitMetrics.counts(outcome, destination, Duration.ofNanos(System.nanoTime() - start))
          .forEach(note);
      if (measuresTables) {
        CommitMetrics.tables(outcome).forEach(note);
      }
      samples.addAll(ProgressGauges.of(outcome.view(), pending.progress()));
      local.ifPresent(open -> open.saw(destination.pipelineId(), outcome.view()));
      return outcome;
    } finally {
      local.ifPresent(LocalMetrics::commitEnded);
      Pulse.commitEnded();
    }
  }

  private Round round(Committer.Outcome outcome, boolean last, List<Sample> samples) {
    Set<String> tables =
        new LinkedHashSet<>(
            List.of(destination.anchor(), destination.rejectsTable(), destination.archiveTable()));
    tables.addAll(
        RoutedTables.read(outcome.view().anchor(), destination.pipelineId()).uuids().keySet());
    Stream<String> changed =
        outcome.commits().stream()
            .flatMap(
                commit ->
                    commit.rejected() > 0
                        ? Stream.of(commit.table(), destination.rejectsTable())
                        : Stream.of(commit.table()));
    return new Round(List.copyOf(tables), changed.distinct().toList(), last, samples);
  }

  @Teardown
  public void tearDown() {
    if (listener != null) {
      listener.close();
    }
    committer.close();
    catalog.close();
  }
}
