package dev.calve.internal.format.debezium;

import org.jspecify.annotations.Nullable;

/** Reads keys, or values, in some encoding. Not thread-safe. */
interface KeyOrValueReader {
  /**
   * Null if the message says that it is null.
   *
   * @throws dev.calve.internal.schema.convert.BadRecord if it is damaged, or not a struct
   */
  @Nullable Struct read(byte[] data, int start, int end);

  /** Gives the subject under which a registry has the next messages' schemas. */
  default void useSubject(@Nullable String subject) {}
}
