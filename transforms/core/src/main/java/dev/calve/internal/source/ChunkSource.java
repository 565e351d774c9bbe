package dev.calve.internal.source;

import dev.calve.internal.config.Pulse;
import dev.calve.internal.config.StoredJsonCoder;
import dev.calve.internal.ledger.LedgerReader;
import dev.calve.internal.ledger.Origin;
import dev.calve.internal.table.SharedCatalog;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.io.UnboundedSource;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.values.PCollection;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Reads a connector's streams from where the ledger has them. It is unbounded even where the input
 * ends, so that a long load commits as it goes; it then ends by moving its watermark to the end.
 */
public final class ChunkSource extends UnboundedSource<Chunk, Mark> {
  private static final long serialVersionUID = 1L;
  private static final long IDLE_MILLIS = 10;

  /** Counts the chunks of all readers in this process. */
  private static final AtomicLong CHUNKS = new AtomicLong();

  private final Lane.Share share;
  private final String id;
  private String step;

  /** See {@link #sendAlong}. Null in a source that has been read, which a savepoint may hold. */
  private @Nullable SourceSettings carried;

  public ChunkSource() {
    this(new Lane.Share(0, 1), UUID.randomUUID().toString(), "", null);
  }

  private ChunkSource(Lane.Share share, String id, String step, @Nullable SourceSettings carried) {
    this.share = share;
    this.id = id;
    this.step = step;
    this.carried = carried;
  }

  /**
   * Says what to read. A pipeline applies its source before its sink, and the sink knows the
   * ledger, so this cannot be in the constructor.
   */
  public void configure(PCollection<Chunk> output, SourceSettings settings) {
    step = output.getName();
    settings.store(output.getPipeline().getOptions(), step, id);
  }

  /**
   * Sends the settings in the graph, for a job whose options are another process's. The source has
   * a copy at first, as Beam opens readers to size its splits in a stage of their own.
   */
  public void sendAlong(PCollection<Chunk> output, SourceSettings settings) {
    carried = settings;
    output.apply("SourceSettings", ParDo.of(new StoreSettingsFn(settings, step, id)));
  }

  public boolean isConfigured() {
    return !step.isEmpty();
  }

  @Override
  public List<ChunkSource> split(int desired, PipelineOptions options) {
    int count = Math.max(1, desired);
    // A runner may split a split again. Lanes l, l + n, l + 2n and so on of kn are lane l of n.
    return IntStream.range(0, count)
        .mapToObj(i -> new Lane.Share(share.lane() + i * share.lanes(), count * share.lanes()))
        .map(part -> new ChunkSource(part, id, step, carried))
        .toList();
  }

  @Override
  public UnboundedReader<Chunk> createReader(PipelineOptions options, @Nullable Mark mark) {
    return createReader(options, mark, () -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime()));
  }

  UnboundedReader<Chunk> createReader(
      PipelineOptions options, @Nullable Mark mark, LongSupplier millis) {
    return new LaneReader(
        carried != null ? carried : SourceSettings.load(options, step, id), mark, millis);
  }

  @Override
  public Coder<Mark> getCheckpointMarkCoder() {
    return new StoredJsonCoder<>(Mark.class);
  }

  @Override
  public Coder<Chunk> getOutputCoder() {
    return Chunk.coder();
  }

  private final class LaneReader extends UnboundedReader<Chunk> {
    private final SharedCatalog catalog;
    private final Cursor cursor;
    private final Lane lane;
    private @Nullable Chunk current;
    private long chunksSeen;
    private Instant time = Instant.now();

    // Flink asks for it from its metrics thread.
    private volatile long backlog = BACKLOG_UNKNOWN;

    LaneReader(SourceSettings settings, @Nullable Mark mark, LongSupplier millis) {
      Connector connector = settings.connector();
      FollowedLedger ledger = settings.ledger();
      cursor = connector.open(Origin.parse(ledger.originJson()));
      catalog = new SharedCatalog(ledger.destination().catalog());
      lane =
          new Lane(
              share,
              connector.isBounded(),
              ledger,
              cursor,
              new LedgerReader(catalog::get, ledger.destination()),
              millis);
      if (mark != null) {
        lane.restore(mark);
      }
    }

    @Override
    public boolean start() throws IOException {
      return advance();
    }

    @Override
    public boolean advance() throws IOException {
      current = lane.next();
      backlog = cursor.backlogBytes();
      time = Collections.max(List.of(time, Instant.now()));
      long before = chunksSeen;
      chunksSeen = current == null ? CHUNKS.get() : CHUNKS.incrementAndGet();
      if (chunksSeen == before && !lane.hasEnded()) {
        // The direct runner would ask again at once. On Flink, a busy reader may share the thread.
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(IDLE_MILLIS));
      }
      return current != null;
    }

    @Override
    public Chunk getCurrent() {
      if (current == null) {
        throw new NoSuchElementException();
      }
      return current;
    }

    @Override
    public Instant getCurrentTimestamp() {
      return time;
    }

    @Override
    public Instant getWatermark() {
      return current == null && lane.hasEnded() ? BoundedWindow.TIMESTAMP_MAX_VALUE : time;
    }

    @Override
    public Mark getCheckpointMark() {
      // Flink begins a checkpoint only when the last one has passed through every step.
      Pulse.beat();
      return lane.mark();
    }

    @Override
    public long getSplitBacklogBytes() {
      return backlog;
    }

    @Override
    public ChunkSource getCurrentSource() {
      return carried == null ? ChunkSource.this : new ChunkSource(share, id, step, null);
    }

    @Override
    public void close() throws IOException {
      try (catalog) {
        cursor.close();
      }
    }
  }
}
