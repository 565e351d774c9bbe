package dev.calve.internal.source.cdc.mysql;

import org.jspecify.annotations.Nullable;

/** Events in their order. */
interface BinlogEvents extends AutoCloseable {
  /** Null if nothing has arrived. It waits only briefly. */
  @Nullable BinlogEvent next();

  @Override
  default void close() {}
}
