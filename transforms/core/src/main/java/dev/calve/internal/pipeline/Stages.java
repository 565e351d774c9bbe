package dev.calve.internal.pipeline;

import dev.calve.internal.batch.ColumnBatch;
import dev.calve.internal.commit.CommitFn;
import dev.calve.internal.config.Problems;
import dev.calve.internal.config.StoredJsonCoder;
import dev.calve.internal.decode.DecodeFn;
import dev.calve.internal.format.SchemaSettings;
import dev.calve.internal.ledger.Bundle;
import dev.calve.internal.ledger.LoadEnd;
import dev.calve.internal.ledger.Origin;
import dev.calve.internal.ledger.Pending;
import dev.calve.internal.pipeline.runner.RunnerProfile;
import dev.calve.internal.pipeline.runner.WorkerSettings;
import dev.calve.internal.sequence.Handover;
import dev.calve.internal.sequence.Sequence;
import dev.calve.internal.sequence.SequenceSettings;
import dev.calve.internal.source.Chunk;
import dev.calve.internal.source.Connector;
import dev.calve.internal.source.FollowedLedger;
import dev.calve.internal.table.CatalogSpec;
import dev.calve.internal.write.WriteFilesFn;
import dev.calve.option.Maintenance;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.Filter;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Redistribute;
import org.apache.beam.sdk.transforms.Values;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.transforms.windowing.DefaultTrigger;
import org.apache.beam.sdk.transforms.windowing.GlobalWindows;
import org.apache.beam.sdk.transforms.windowing.TimestampCombiner;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.beam.sdk.values.PCollectionTuple;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TupleTagList;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.types.Types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Applies the stages of a write. Their names are the ids of their state in savepoints and updates,
 * so they must never change.
 *
 * @param connector null if the input has no positions
 */
public record Stages(SinkSettings settings, RunnerProfile profile, @Nullable Connector connector) {
  /** How much a reader may have on its way to the table, where the runner has to store that. */
  private static final long MOST_STORED_BYTES = 1L << 30;

  /** What a write gives back. */
  public record Outputs(PCollection<Row> rejects, PCollection<Row> commits) {
    public static Outputs together(List<Outputs> all) {
      return all.size() == 1
          ? all.get(0)
          : new Outputs(
              PCollectionList.of(all.stream().map(Outputs::rejects).toList())
                  .apply("AllRejects", Flatten.pCollections()),
              PCollectionList.of(all.stream().map(Outputs::commits).toList())
                  .apply("AllCommits", Flatten.pCollections()));
    }
  }

  /** Suits the runner to the input, and refuses what the two cannot do safely. */
  public void check(PCollection<?> input) {
    PipelineOptions options = input.getPipeline().getOptions();
    Problems problems = new Problems();
    if (!isBounded(input)) {
      profile.configureStreaming(options, settings.commitInterval());
      profile.check(options, settings.commitInterval(), problems);
    } else {
      profile.checkBatch(options, problems);
    }
    if (profile.runsBatchesOnly() && connector != null && connector.waitsForCommits()) {
      problems.add(
          ("Cannot read this source on %s: it holds records back until earlier ones are committed,"
               + " and a batch commits only when all are read. Use FlinkRunner or DataflowRunner.")
              .formatted(options.getRunner().getSimpleName()));
    }
    if (settings.commitBytes() != null
        && (isBounded(input) || (connector == null && profile.endsBundlesAtCheckpoints()))) {
      problems.add(
          "Cannot commit by size: "
              + (connector == null ? "input with no positions commits " : "a batch commits ")
              + (isBounded(input) ? "once, when it ends" : "only with a checkpoint")
              + ". Leave out --commitBytes.");
    }
    if (settings.commit().eventTime() != null && connector != null && !connector.tellsExtent()) {
      problems.add(
          "Cannot use --eventTime with this source: it cannot tell what it has yet to send, so the"
              + " table could pass for complete too soon. Leave it out.");
    }
    if (!profile.canShareFolders()) {
      SharedStorageCheck.checkInput(connector, problems);
    }
    checkCatalog(settings.destination().catalog(), profile, options, problems);
    SchemaSettings schemas = settings.format().schemas();
    problems.check(() -> WorkerSettings.check(options, "schemaRegistryUrl", schemas.registryUrl()));
    problems.check(
        () ->
            WorkerSettings.check(
                options, "schemaRegistryProperties", schemas.registryProperties()));
    problems.throwIfAny();
  }

  public static void checkCatalog(
      CatalogSpec catalog, RunnerProfile profile, PipelineOptions options, Problems problems) {
    problems.check(() -> checkSettings(catalog, "catalog", options));
    if (catalog.sqliteFile().isPresent() && !profile.isInProcess(options)) {
      problems.add(
          "Cannot use a SQLite catalog from a cluster: only one machine can open it. Use"
              + " --catalogUri.");
    } else if (!profile.canShareFolders()) {
      SharedStorageCheck.checkWarehouse(catalog, problems);
    }
  }

  /** {@code prefix} is what the names of the catalog's options start with. */
  public static void checkSettings(CatalogSpec catalog, String prefix, PipelineOptions options) {
    Map<String, String> properties = new HashMap<>(catalog.properties());
    catalog.hadoop().forEach((key, value) -> properties.put("hadoop." + key, value));
    WorkerSettings.check(options, prefix + "Uri", properties.remove(CatalogProperties.URI));
    WorkerSettings.check(options, prefix + "Properties", properties);
  }

  /** What readers need to know, if the input has positions. */
  public FollowedLedger followedLedger(Origin origin, boolean inOrder) {
    return new FollowedLedger(
        settings.destination(),
        origin.toJson(),
        settings.commitInterval(),
        settings.commit().heartbeatInterval(),
        inOrder,
        hasLargeBundles() ? Long.MAX_VALUE : MOST_STORED_BYTES,
        LoadEnd.ofNewJob());
  }

  public Outputs writeChunks(PCollection<Chunk> chunks, Handover handover, LoadEnd loadEnd) {
    return write(
        chunks,
        SizeBundles.ofChunks(settings.bundleBytes(), settings.commitInterval(), connector != null),
        DecodeFn.chunks(settings.decode()),
        handover,
        connector != null && connector.isBounded() ? loadEnd : null);
  }

  public Outputs writeRows(PCollection<Row> rows, StructType type) {
    return write(
        inGlobalWindow(rows),
        SizeBundles.ofRows(settings.bundleBytes(), settings.commitInterval()),
        DecodeFn.rows(settings.decode(), type),
        Handover.NONE,
        null);
  }

  /** Windows and triggers mean nothing to a table, and would keep the stages from their state. */
  public static <T> PCollection<T> inGlobalWindow(PCollection<T> input) {
    return input.apply(
        "Rewindow",
        Window.<T>into(new GlobalWindows())
            .triggering(DefaultTrigger.of())
            .withAllowedLateness(org.joda.time.Duration.ZERO)
            .withTimestampCombiner(TimestampCombiner.END_OF_WINDOW)
            .discardingFiredPanes());
  }

  private <T> Outputs write(
      PCollection<T> input,
      SizeBundles<T> sizing,
      DecodeFn<T> decode,
      Handover handover,
      @Nullable LoadEnd loadEnd) {
    if (!profile.canShareFolders()) {
      SharedStorageCheck.checkTable(settings.destination());
    }
    boolean checkpoints = profile.endsBundlesAtCheckpoints();
    boolean isSized = checkpoints || (isBounded(input) && profile.hasLargeBoundedBundles());
    PCollectionTuple decoded =
        (isSized ? input : input.apply("SizeBundles", sizing))
            .apply(
                "Decode",
                ParDo.of(decode)
                    .withOutputTags(DecodeFn.BATCHES, TupleTagList.of(DecodeFn.REJECTS)));
    PCollection<Row> rejects = decoded.get(DecodeFn.REJECTS).setRowSchema(DecodeFn.REJECT_SCHEMA);
    SequenceSettings sequence =
        new SequenceSettings(
            settings.commitInterval(),
            settings.bundleBytes(),
            settings.commit().maxPendingAge(),
            connector == null || connector.isBounded(),
            handover,
            loadEnd);
    PCollection<ColumnBatch> batches = decoded.get(DecodeFn.BATCHES).setCoder(ColumnBatch.coder());
    PCollection<Pending> pending =
        (profile.mixesInUnusedOutputs() ? only(ColumnBatch.class, batches) : batches)
            .apply("WriteFiles", ParDo.of(new WriteFilesFn(settings.write())))
            .setCoder(new StoredJsonCoder<>(Bundle.class))
            .apply("Sequence", new Sequence(settings.destination(), sequence, checkpoints));

    boolean unmaintained = settings.maintenance().mode() == Maintenance.OFF;
    // Numbers that the sequencer issued must be durable before the table shows them. Positions need
    // not be, as a restored reader follows the ledger, so they do not wait for the checkpoint.
    CommitFn commit =
        checkpoints && connector == null && !isBounded(input)
            ? new CommitFn.AfterCheckpoint(settings.destination(), settings.commit(), unmaintained)
            : new CommitFn(
                settings.destination(),
                settings.commit(),
                connector == null ? null : connector.positionListener(),
                unmaintained);
    PCollection<Pending> durable = checkpoints ? pending : shuffle(pending);
    PCollectionTuple committed =
        durable.apply(
            "Commit",
            ParDo.of(commit).withOutputTags(CommitFn.COMMITS, TupleTagList.of(CommitFn.ROUNDS)));
    PCollection<Row> commits = committed.get(CommitFn.COMMITS).setRowSchema(CommitFn.SCHEMA);
    // The steps of maintenance exist also when it is off, so that a savepoint fits whichever way it
    // is set.
    Coder<CommitFn.Round> rounds = new StoredJsonCoder<>(CommitFn.Round.class);
    committed
        .get(CommitFn.ROUNDS)
        .setCoder(rounds)
        .apply("Report", ParDo.of(new ReportFn()))
        .setCoder(rounds)
        .apply("DealMaintenance", ParDo.of(new MaintainFn.Deal()))
        .setCoder(KvCoder.of(VarIntCoder.of(), rounds))
        .apply(
            "Maintain",
            ParDo.of(
                new MaintainFn(
                    settings.destination(),
                    settings.maintenance(),
                    connector == null ? isBounded(input) : connector.isBounded(),
                    checkpoints ? null : MaintainFn.leaseTerm(settings.maintenance()))));
    return new Outputs(rejects, commits);
  }

  /** Generic, so that nothing casts an element before it is tested. */
  private static <T> PCollection<T> only(Class<T> type, PCollection<T> mixed) {
    return mixed.apply("Unmix", Filter.by((T element) -> type.isInstance(element)));
  }

  /** If not, the runner has to store the input while it is grouped. */
  private boolean hasLargeBundles() {
    return profile.endsBundlesAtCheckpoints() || profile.runsBatchesOnly();
  }

  // One key, so that commits do not race each other. On the direct runner they still can.
  private static PCollection<Pending> shuffle(PCollection<Pending> pending) {
    return pending
        .apply("OneKey", WithKeys.of(0))
        .apply("MakeDurable", Redistribute.byKey())
        .apply("Unkey", Values.create());
  }

  private static boolean isBounded(PCollection<?> input) {
    return input.isBounded() == PCollection.IsBounded.BOUNDED;
  }
}
