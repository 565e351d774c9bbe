package dev.calve.internal.format;

import org.jspecify.annotations.Nullable;

/** Decodes a format whose records are changes to rows. Not thread-safe. */
public interface ChangeCodec {
  /**
   * Takes a message apart. An insert, an update and a snapshot's row always have an after image.
   *
   * @return null if it changes no row, and so is skipped
   * @throws Misfit if it is damaged, or its operation is unknown
   */
  @Nullable Change read(byte @Nullable [] key, byte @Nullable [] value);
}
