package dev.calve.internal.commit;

import dev.calve.internal.catalog.Destination;
import dev.calve.internal.catalog.Retry;
import dev.calve.internal.catalog.SharedCatalog;
import dev.calve.internal.config.Causes;
import dev.calve.internal.ledger.Mirror;
import dev.calve.internal.ledger.Pending;
import dev.calve.internal.ledger.RoutedTables;
import java.time.Clock;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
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

  public static final org.apache.beam.sdk.schemas.Schema SCHEMA =
      org.apache.beam.sdk.schemas.Schema.builder()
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
   * One call of the committer.
   *
   * @param tables all of the job's
   * @param last whether the input has ended
   */
  public record Round(List<String> tables, List<String> changed, boolean last) {}

  private final Destination destination;
  private final CommitSettings settings;
  private final @Nullable Mirror mirror;
  private transient SharedCatalog catalog;
  private transient Committer committer;

  public CommitFn(Destination destination, CommitSettings settings, @Nullable Mirror mirror) {
    this.destination = destination;
    this.settings = settings;
    this.mirror = mirror;
  }

  /** A committer that the runner calls only once a checkpoint holds its input. */
  public static final class AfterCheckpoint extends CommitFn {
    private static final long serialVersionUID = 1L;

    public AfterCheckpoint(Destination destination, CommitSettings settings) {
      super(destination, settings, null);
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
    Committer.Outcome outcome = committer.commit(pending);
    if (mirror != null) {
      try {
        mirror.publish(outcome.positions());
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
    out.get(ROUNDS).output(round(outcome, pending.last()));
  }

  private Round round(Committer.Outcome outcome, boolean last) {
    Set<String> tables =
        new LinkedHashSet<>(
            List.of(destination.anchor(), destination.rejectsTable(), destination.archiveTable()));
    tables.addAll(RoutedTables.read(outcome.anchor(), destination.pipelineId()).uuids().keySet());
    Stream<String> changed =
        outcome.commits().stream()
            .flatMap(
                commit ->
                    commit.rejected() > 0
                        ? Stream.of(commit.table(), destination.rejectsTable())
                        : Stream.of(commit.table()));
    return new Round(List.copyOf(tables), changed.distinct().toList(), last);
  }

  @Teardown
  public void tearDown() {
    if (mirror != null) {
      mirror.close();
    }
    committer.close();
    catalog.close();
  }
}
