package dev.calve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.calve.internal.config.LibraryErrors;
import dev.calve.internal.config.Retry;
import dev.calve.internal.pipeline.InputFacts;
import dev.calve.internal.pipeline.Launch;
import dev.calve.internal.pipeline.SinkSettings;
import dev.calve.internal.pipeline.Stages;
import dev.calve.internal.pipeline.mirror.MirrorTables;
import dev.calve.internal.pipeline.runner.RunnerProfile;
import dev.calve.internal.source.BatchSource;
import dev.calve.internal.source.Chunk;
import dev.calve.internal.source.ChunkSource;
import dev.calve.internal.source.ChunkingFn;
import dev.calve.internal.source.Connector;
import dev.calve.internal.source.DatabaseConnector;
import dev.calve.internal.source.Feed;
import dev.calve.internal.source.FollowedLedger;
import dev.calve.internal.source.RawRecords;
import dev.calve.internal.source.SourceSettings;
import dev.calve.option.Format;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.io.Read;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PInput;
import org.apache.beam.sdk.values.POutput;
import org.apache.beam.sdk.values.PValue;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Records that are yet to be decoded, on their way to {@link WriteEvents}. They come from {@link
 * ReadFiles}, from {@code ReadKafka} or {@code ReadPubsub}, or from any collection through {@link
 * #fromText} and {@link #fromBytes}.
 */
public final class Events implements PInput, POutput {
  private static final TupleTag<Chunk> TAG = new TupleTag<>("events");

  private final PCollection<Chunk> chunks;
  private final Schema metadata;
  private final boolean readsTopics;
  private final @Nullable Replayable source;
  private final @Nullable Feed feed;
  private Class<?> reader = Events.class;

  private record Replayable(Connector connector, ChunkSource source) {
    Connector connectorFor(SinkSettings settings) {
      Connector own =
          connector
              .withFormat(settings.format())
              .writingTo(settings.destination(), settings.commitInterval());
      return own instanceof DatabaseConnector database
          ? database.mirroringTo(MirrorTables.of(settings.decode(), Retry.OUTAGE))
          : own;
    }
  }

  private Events(
      PCollection<Chunk> chunks,
      Schema metadata,
      boolean readsTopics,
      @Nullable Replayable source,
      @Nullable Feed feed) {
    this.readsTopics = readsTopics;
    this.chunks = chunks;
    this.metadata = metadata;
    this.source = source;
    this.feed = feed;
  }

  /** Takes each string as one record. It is written once as long as the runner's state survives. */
  public static PTransform<PCollection<String>, Events> fromText() {
    return adapt(new Payloads<>(text -> text.getBytes(UTF_8)));
  }

  /** Takes each array as one record. It is written once as long as the runner's state survives. */
  public static PTransform<PCollection<byte[]>, Events> fromBytes() {
    return adapt(new Payloads<>(bytes -> bytes));
  }

  /**
   * Expands a source, so that its errors and those of the write name the source's methods. For
   * Calve's own connectors, and not promised to stay.
   */
  @Internal
  public static Events readBy(PTransform<?, Events> reader, Supplier<Events> expansion) {
    Events events = LibraryErrors.namingMethods(expansion, reader.getClass(), WriteEvents.class);
    events.reader = reader.getClass();
    return events;
  }

  /** For Calve's own connectors, and not promised to stay. */
  @Internal
  public static Events read(PBegin begin, Connector connector) {
    if (connector.isBounded()
        && RunnerProfile.of(begin.getPipeline().getOptions()).runsBatchesOnly()) {
      Read.Bounded<Chunk> batch = Read.from(new BatchSource(new ChunkSource()));
      return read(
          begin.apply("Source", batch), connector, ((BatchSource) batch.getSource()).source());
    }
    Read.Unbounded<Chunk> read = Read.from(new ChunkSource());
    return read(begin.apply("Source", read), connector, (ChunkSource) read.getSource());
  }

  /**
   * Beam keeps a copy of the source, and it is that {@code copy} which must learn of the ledger.
   */
  private static Events read(PCollection<Chunk> chunks, Connector connector, ChunkSource copy) {
    return new Events(
        chunks,
        connector.metadata(),
        connector.readsTopics(),
        new Replayable(connector, copy),
        null);
  }

  /** For Calve's own connectors, and not promised to stay. */
  @Internal
  public static <T> Events adapt(PCollection<T> input, ChunkingFn.Adapter<T> adapter) {
    return adapt(input, adapter, null);
  }

  /** For Calve's own connectors, and not promised to stay. */
  @Internal
  public static <T> Events adapt(
      PCollection<T> input, ChunkingFn.Adapter<T> adapter, @Nullable Feed feed) {
    PCollection<Chunk> chunks =
        Stages.inGlobalWindow(input)
            .apply("Chunk", ParDo.of(new ChunkingFn<>(adapter)))
            .setCoder(Chunk.coder());
    return new Events(chunks, adapter.metadata(), adapter.readsTopics(), null, feed);
  }

  private static <T> PTransform<PCollection<T>, Events> adapt(ChunkingFn.Adapter<T> adapter) {
    return new PTransform<>("ToEvents") {
      private static final long serialVersionUID = 1L;

      @Override
      public Events expand(PCollection<T> input) {
        return adapt(input, adapter);
      }
    };
  }

  public <T extends POutput> T apply(PTransform<Events, T> transform) {
    return Pipeline.applyTransform(this, transform);
  }

  public <T extends POutput> T apply(String name, PTransform<Events, T> transform) {
    return Pipeline.applyTransform(name, this, transform);
  }

  @Override
  public Pipeline getPipeline() {
    return chunks.getPipeline();
  }

  @Override
  public Map<TupleTag<?>, PValue> expand() {
    return Map.of(TAG, chunks);
  }

  @Override
  public void finishSpecifyingOutput(String name, PInput input, PTransform<?, ?> transform) {}

  /** For Calve's own commands, and not promised to stay. */
  @Internal
  public Optional<Feed> feed() {
    return Optional.ofNullable(feed);
  }

  PCollection<Chunk> chunks() {
    return chunks;
  }

  /** The transform that read these events, whose methods the write's errors may name. */
  Class<?> reader() {
    return reader;
  }

  Events readAgain() {
    return read(getPipeline().begin(), requireNonNull(source).connector().forAnotherRead());
  }

  boolean followsALedger() {
    return source != null && source.source().isConfigured();
  }

  /** Makes the source, if it has positions, read from where this ledger has them. */
  void follow(FollowedLedger ledger, SinkSettings settings) {
    if (source != null) {
      Connector connector = source.connectorFor(settings);
      boolean isKeyed = connector.readsTopics() && Launch.hasKeys(settings);
      SourceSettings reading =
          new SourceSettings(isKeyed ? connector.intoKeyedTable() : connector, ledger);
      source.source().configure(chunks, reading);
      if (!RunnerProfile.of(getPipeline().getOptions()).deliversOptions()) {
        source.source().sendAlong(chunks, reading);
      }
    }
  }

  /** The only format that the records can have, if there is one. */
  @Nullable Format onlyFormat() {
    return source == null ? null : source.connector().onlyFormat();
  }

  InputFacts facts(SinkSettings settings) {
    return InputFacts.ofRecords(
        source == null ? null : source.connectorFor(settings), metadata.asStruct(), readsTopics);
  }

  private record Payloads<T>(SerializableFunction<T, byte[]> toBytes)
      implements ChunkingFn.Adapter<T> {
    @Override
    public Schema metadata() {
      return RawRecords.NO_METADATA;
    }

    @Override
    public String source(T element) {
      return "events";
    }

    @Override
    public void add(T element, RawRecords to) {
      to.values().add(toBytes.apply(element));
      to.endRecord(-1, null);
    }
  }
}
