package dev.calve.internal.source;

import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.DoFn;

/**
 * Puts a source's settings in a worker's options. Runners fuse it with the source, so it is set up
 * before the first reader; a reader that finds no settings fails. Unlike the source, a DoFn is
 * never restored from a savepoint.
 */
final class StoreSettingsFn extends DoFn<Chunk, Void> {
  private static final long serialVersionUID = 1L;

  private final SourceSettings settings;
  private final String step;
  private final String id;

  StoreSettingsFn(SourceSettings settings, String step, String id) {
    this.settings = settings;
    this.step = step;
    this.id = id;
  }

  @Setup
  public void setUp(PipelineOptions options) {
    // All steps of a worker share its options.
    synchronized (StoreSettingsFn.class) {
      settings.store(options, step, id);
    }
  }

  @ProcessElement
  public void process() {}
}
