package dev.calve.internal.source;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.ledger.SourceProgress;
import java.io.IOException;
import java.util.List;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.io.BoundedSource;
import org.apache.beam.sdk.io.UnboundedSource.UnboundedReader;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;

/**
 * Reads a source that ends as one batch, from where the ledger has it. A reader that is run again
 * starts from the ledger again, so it needs no state, and does not wait for its commit.
 */
public final class BatchSource extends BoundedSource<Chunk> {
  private static final long serialVersionUID = 1L;
  private static final int MOST_READERS = 1_024;

  /** The true size is unknown. A runner divides this one by the readers that it wants. */
  private static final long NOMINAL_BYTES = MOST_READERS * (64L << 20);

  private final ChunkSource source;

  public BatchSource(ChunkSource source) {
    this.source = source;
  }

  public ChunkSource source() {
    return source;
  }

  @Override
  public long getEstimatedSizeBytes(PipelineOptions options) {
    return NOMINAL_BYTES;
  }

  @Override
  public List<BatchSource> split(long desiredBytes, PipelineOptions options) {
    int readers = (int) Math.min(MOST_READERS, NOMINAL_BYTES / Math.max(1, desiredBytes));
    return source.split(readers, options).stream().map(BatchSource::new).toList();
  }

  @Override
  public BoundedReader<Chunk> createReader(PipelineOptions options) {
    // With a clock that stands still, the reader never takes its uncommitted records for lost.
    return new ToEnd(source.createReader(options, null, () -> 0));
  }

  @Override
  public Coder<Chunk> getOutputCoder() {
    return Chunk.coder();
  }

  private final class ToEnd extends BoundedReader<Chunk> {
    private final UnboundedReader<Chunk> reader;
    private boolean isRead;

    ToEnd(UnboundedReader<Chunk> reader) {
      this.reader = reader;
    }

    @Override
    public boolean start() throws IOException {
      return advance();
    }

    @Override
    public boolean advance() throws IOException {
      while (!isRead && reader.getWatermark().isBefore(BoundedWindow.TIMESTAMP_MAX_VALUE)) {
        if (reader.advance()) {
          SourceProgress report = requireNonNull(reader.getCurrent().span()).progress();
          isRead = report != null && report.pause() == SourceProgress.Pause.END;
          return true;
        }
      }
      return false;
    }

    @Override
    public Chunk getCurrent() {
      return reader.getCurrent();
    }

    @Override
    public BatchSource getCurrentSource() {
      return BatchSource.this;
    }

    @Override
    public void close() throws IOException {
      reader.close();
    }
  }
}
