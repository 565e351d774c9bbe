package dev.calve;

import dev.calve.internal.source.Start;
import java.time.Instant;
import org.apache.beam.sdk.annotations.Internal;

/**
 * Where a pipeline begins on its first start. It is resolved once and kept in the table; partitions
 * that appear later are read from their beginning.
 */
public final class StartFrom {
  private final Start start;

  private StartFrom(Start start) {
    this.start = start;
  }

  /** All that the source has. Of an Iceberg table, that is its current rows. */
  public static StartFrom earliest() {
    return new StartFrom(new Start(null, null, null));
  }

  public static StartFrom latest() {
    return new StartFrom(new Start(Long.MAX_VALUE, null, null));
  }

  /** The first record in each partition, or the first snapshot, whose time is at least this. */
  public static StartFrom time(Instant time) {
    return new StartFrom(new Start(Math.max(0, time.toEpochMilli()), null, null));
  }

  /** A Kafka consumer group's committed offsets, as when taking over from another sink. */
  public static StartFrom group(String group) {
    return new StartFrom(new Start(null, group, null));
  }

  /** The changes that this snapshot of an Iceberg table made, and all later ones. */
  public static StartFrom snapshot(long id) {
    return new StartFrom(new Start(null, null, id));
  }

  /** For Calve's own connectors, and not promised to stay. */
  @Internal
  public Start start() {
    return start;
  }
}
