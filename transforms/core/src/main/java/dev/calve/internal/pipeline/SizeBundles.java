package dev.calve.internal.pipeline;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.decode.BeamRows;
import dev.calve.internal.source.Chunk;
import java.time.Duration;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.GroupIntoBatches;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.SerializableComparator;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.transforms.Values;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/**
 * Makes bundles of a useful size on runners whose own are tiny. Each group reaches the writer in
 * one of the runner's bundles, and so becomes one set of files.
 */
final class SizeBundles<T> extends PTransform<PCollection<T>, PCollection<T>> {
  private static final long serialVersionUID = 1L;

  /** Dataflow refuses elements of more than 80 MB. */
  private static final long MOST_BYTES = 48L << 20;

  private final long bytes;
  private final Duration time;
  private final SerializableFunction<T, Long> weigher;
  private final @Nullable SerializableFunction<T, Integer> lane;
  private final @Nullable SerializableComparator<T> order;

  private SizeBundles(
      long commitBytes,
      Duration time,
      SerializableFunction<T, Long> weigher,
      @Nullable SerializableFunction<T, Integer> lane,
      @Nullable SerializableComparator<T> order) {
    this.bytes = Math.min(MOST_BYTES, commitBytes);
    this.time = time;
    this.weigher = weigher;
    this.lane = lane;
    this.order = order;
  }

  /** Chunks with positions are grouped by their reader, so that many small files share one file. */
  static SizeBundles<Chunk> ofChunks(long commitBytes, Duration time, boolean hasPositions) {
    SerializableFunction<Chunk, Integer> lane = chunk -> requireNonNull(chunk.span()).lane();
    return new SizeBundles<>(
        commitBytes, time, SizeBundles::weigh, hasPositions ? lane : null, Chunk::compare);
  }

  static SizeBundles<Row> ofRows(long commitBytes, Duration time) {
    return new SizeBundles<>(commitBytes, time, BeamRows::weigh, null, null);
  }

  /** As the runner stores it. Short records and small files take far more than their own bytes. */
  private static long weigh(Chunk chunk) {
    try {
      return Coder.getEncodedElementByteSizeUsingCoder(Chunk.coder(), chunk);
    } catch (Exception e) {
      throw new IllegalStateException("Cannot measure a chunk of " + chunk.source() + ".", e);
    }
  }

  @Override
  public PCollection<T> expand(PCollection<T> input) {
    GroupIntoBatches<Integer, T> group =
        GroupIntoBatches.<Integer, T>ofByteSize(bytes, weigher)
            .withMaxBufferingDuration(org.joda.time.Duration.millis(time.toMillis()));
    PCollection<KV<Integer, T>> keyed =
        input
            .apply("Key", WithKeys.<Integer, T>of(lane != null ? lane : any -> 0))
            .setCoder(KvCoder.of(VarIntCoder.of(), input.getCoder()));
    PCollection<Iterable<T>> groups =
        lane != null
            ? keyed.apply("Group", group).apply("Unkey", Values.create())
            : keyed.apply("Group", group.withShardedKey()).apply("Unkey", Values.create());
    return groups.apply("Ungroup", ParDo.of(new UngroupFn<>(order))).setCoder(input.getCoder());
  }

  private static final class UngroupFn<T> extends DoFn<Iterable<T>, T> {
    private static final long serialVersionUID = 1L;

    private final @Nullable SerializableComparator<T> order;

    UngroupFn(@Nullable SerializableComparator<T> order) {
      this.order = order;
    }

    @ProcessElement
    public void process(@Element Iterable<T> group, OutputReceiver<T> out) {
      Stream<T> elements = StreamSupport.stream(group.spliterator(), false);
      (order == null ? elements : elements.sorted(order)).forEach(out::output);
    }
  }
}
